python_tests += 'runtimes/openvino/test_openvino'
