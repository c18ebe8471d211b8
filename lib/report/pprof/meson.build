profile_sources += files(
  'render.c',
  'wire.c',
  'writer.c',
)
