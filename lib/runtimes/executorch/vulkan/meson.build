profile_sources += files(
  'backend.c',
  'fusions.c',
  'payload.c',
  'shader.c',
)
