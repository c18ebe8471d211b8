c_tests += ['correlate/test_align']
