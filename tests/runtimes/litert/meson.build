python_tests += ['runtimes/litert/test_litert']
