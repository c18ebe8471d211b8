profile_sources += files(
  'clock.c',
  'console.c',
  'etdump.c',
)
