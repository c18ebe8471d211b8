profile_sources += files(
  'database.c',
  'estimates.c',
  'join.c',
  'per_layer.c',
  'runtime.c',
  'tosa.c',
)
