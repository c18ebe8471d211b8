python_tests += [
  'runtimes/armnn/test_armnn',
  'runtimes/armnn/test_corpus',
  'runtimes/armnn/test_live',
]
