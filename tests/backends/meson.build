python_tests += [
  'backends/test_backends',
  'backends/test_clocks',
  'backends/test_control_flow',
  'backends/test_records',
]
