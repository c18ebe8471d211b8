profile_sources += files(
  'body_match.c',
  'infer.c',
  'jumps.c',
)
