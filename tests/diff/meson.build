c_tests += ['diff/test_library']
python_tests += ['diff/test_diff', 'diff/test_gate']
