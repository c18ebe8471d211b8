profile_sources += files(
  'backend.c',
  'calls.c',
  'dialect.c',
  'function_names.c',
  'graph.c',
  'lwp.c',
  'report_csv.c',
  'report_json.c',
  'runtime.c',
)
