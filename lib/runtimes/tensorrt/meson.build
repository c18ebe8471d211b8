profile_sources += files('runtime.c')
