profile_sources += files(
  'readers.c',
  'relay.c',
  'threads.c',
  'trace.c',
)

subdir('chrome')
subdir('csv')
subdir('recorder')
