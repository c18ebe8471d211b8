profile_sources += files('backend.c', 'reader.c', 'runtime.c')
