profile_sources += files(
  'parallel.c',
  'readers.c',
  'threads.c',
  'trace.c',
)

subdir('chrome')
subdir('csv')
subdir('recorder')
