python_tests += [
  'explain/test_explain',
  'explain/test_selection',
  'explain/test_work',
]
