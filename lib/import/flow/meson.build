profile_sources += files(
  'candidates.c',
  'flow.c',
  'match.c',
  'matcher.c',
  'moves.c',
  'regions.c',
  'source.c',
)
