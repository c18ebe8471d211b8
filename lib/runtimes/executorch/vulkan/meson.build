profile_sources += files(
  'backend.c',
  'fusions.c',
  'payload.c',
  'payload_contents.c',
  'shader.c',
)
