python_tests += ['runtimes/kineto/test_kineto']
