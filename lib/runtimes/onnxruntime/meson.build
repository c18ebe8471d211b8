profile_sources += files(
  'anchor.c',
  'backend.c',
  'dialect.c',
  'fusions.c',
  'model.c',
  'node_names.c',
  'order.c',
  'rules.c',
  'runtime.c',
)
