python_tests += [
  'cli/test_captures',
  'cli/test_commands',
  'cli/test_correlation',
  'cli/test_evidence',
  'cli/test_folders',
  'cli/test_many_methods',
  'cli/test_nested_modules',
  'cli/test_output',
  'cli/test_progress',
  'cli/test_runs',
  'cli/test_sidecar',
]
