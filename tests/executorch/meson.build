python_tests += [
  'executorch/test_dumps',
  'executorch/test_late_passes',
  'executorch/test_other_backends',
  'executorch/test_vulkan',
]
