python_tests += ['runtimes/litert/test_litert', 'runtimes/litert/test_models']
