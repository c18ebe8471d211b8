python_tests += [
  'runtimes/executorch/test_clocks',
  'runtimes/executorch/test_control_flow',
  'runtimes/executorch/test_device_backends',
  'runtimes/executorch/test_dumps',
  'runtimes/executorch/test_large_dumps',
  'runtimes/executorch/test_late_passes',
  'runtimes/executorch/test_other_backends',
  'runtimes/executorch/test_records',
  'runtimes/executorch/test_stale_records',
  'runtimes/executorch/test_vulkan',
]

subdir('xnnpack')
