profile_sources += files(
  'call_check.c',
  'evidence.c',
  'open.c',
  'traceback.c',
)

subdir('flow')
