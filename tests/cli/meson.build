python_tests += [
  'cli/test_captures',
  'cli/test_commands',
  'cli/test_correlation',
  'cli/test_many_methods',
  'cli/test_nested_modules',
  'cli/test_progress',
  'cli/test_sidecar',
]
