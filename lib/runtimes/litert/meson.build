profile_sources += files(
  'backend.c',
  'events.c',
  'reader.c',
  'rows.c',
  'runtime.c',
)
