profile_sources += files(
  'conversion.c',
  'explain.c',
  'fallback.c',
  'finding.c',
  'rates.c',
)
