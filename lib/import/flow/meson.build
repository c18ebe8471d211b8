profile_sources += files(
  'candidates.c',
  'flow.c',
  'lineage.c',
  'match.c',
  'matcher.c',
  'moves.c',
  'regions.c',
  'source.c',
)
