python_tests += [
  'runtimes/executorch/xnnpack/test_doubt',
  'runtimes/executorch/xnnpack/test_origins',
  'runtimes/executorch/xnnpack/test_payload',
  'runtimes/executorch/xnnpack/test_real_runs',
  'runtimes/executorch/xnnpack/test_rewrites',
]
