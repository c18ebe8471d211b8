profile_sources += files(
  'call_check.c',
  'evidence.c',
  'importers.c',
  'open.c',
  'traceback.c',
)

subdir('flow')
