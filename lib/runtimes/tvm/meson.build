profile_sources += files(
  'backend.c',
  'calls.c',
  'function_names.c',
  'graph.c',
  'lwp.c',
  'report_csv.c',
  'report_json.c',
)
