c_tests += ['exports/test_output']
python_tests += [
  'exports/test_events',
  'exports/test_html',
  'exports/test_page',
  'exports/test_perfetto',
  'exports/test_pprof',
]
