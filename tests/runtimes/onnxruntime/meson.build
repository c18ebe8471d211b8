python_tests += [
  'runtimes/onnxruntime/test_live',
  'runtimes/onnxruntime/test_onnxruntime',
]
