profile_sources += files(
  'anchor.c',
  'backend.c',
  'fusions.c',
  'model.c',
  'node_names.c',
  'order.c',
  'rules.c',
)
