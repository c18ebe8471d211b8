profile_sources += files(
  'call_check.c',
  'evidence.c',
  'open.c',
  'refusals.c',
  'swaps.c',
  'traceback.c',
)

subdir('flow')
