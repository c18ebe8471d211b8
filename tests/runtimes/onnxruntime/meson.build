c_tests += ['runtimes/onnxruntime/test_heavy_ops']
python_tests += [
  'runtimes/onnxruntime/test_fit',
  'runtimes/onnxruntime/test_live',
  'runtimes/onnxruntime/test_onnxruntime',
  'runtimes/onnxruntime/test_providers',
  'runtimes/onnxruntime/test_quantized',
]
