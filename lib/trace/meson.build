profile_sources += files(
  'readers.c',
  'trace.c',
)

subdir('chrome')
subdir('csv')
subdir('recorder')
