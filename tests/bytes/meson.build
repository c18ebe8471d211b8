c_tests += ['bytes/test_library']
python_tests += ['bytes/test_size', 'bytes/test_onnx', 'bytes/test_memory', 'bytes/test_exports']
