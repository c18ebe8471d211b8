python_tests += ['runtimes/tvm/test_tvm']
