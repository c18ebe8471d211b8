profile_sources += files(
  'fusions.c',
  'payload.c',
)
