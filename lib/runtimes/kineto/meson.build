profile_sources += files('launches.c', 'runtime.c')
