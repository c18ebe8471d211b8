profile_sources += files(
  'call_check.c',
  'evidence.c',
  'layout.c',
  'open.c',
  'refusals.c',
  'swaps.c',
  'traceback.c',
)

subdir('flow')
