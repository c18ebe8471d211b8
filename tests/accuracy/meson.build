c_tests += ['accuracy/test_library']
python_tests += [
  'accuracy/test_bad_input',
  'accuracy/test_blame',
  'accuracy/test_captures',
  'accuracy/test_runs',
]

# The page is driven by the browser of the time report's tests.
python_tests += ['exports/test_accuracy_page']
