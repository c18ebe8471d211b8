c_tests += ['correlate/test_align', 'correlate/test_measure']
python_tests += ['correlate/test_steps', 'correlate/test_time']
