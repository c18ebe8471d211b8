python_tests += 'runtimes/qnn/test_qnn'
