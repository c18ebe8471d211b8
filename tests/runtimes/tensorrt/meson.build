python_tests += 'runtimes/tensorrt/test_tensorrt'
