profile_sources += files(
  'backend.c',
  'claims.c',
  'graph.c',
  'infer.c',
  'names.c',
  'origin.c',
  'overhead.c',
  'plan.c',
  'rewrite.c',
  'runtimes.c',
  'source.c',
  'weigh.c',
)
