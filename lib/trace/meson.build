profile_sources += files(
  'readers.c',
  'trace.c',
)
subdir('recorder')
subdir('armnn')
subdir('tvm')
subdir('chrome')
subdir('etdump')
subdir('tables')
