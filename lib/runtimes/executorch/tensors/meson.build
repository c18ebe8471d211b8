profile_sources += files('buffer.c', 'debug_events.c', 'delegate_call.c', 'log.c', 'placement.c')
