profile_sources += files(
  'backend.c',
  'dot.c',
  'json.c',
  'layers.c',
  'log.c',
  'runtime.c',
  'sites.c',
  'tree.c',
)
