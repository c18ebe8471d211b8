python_tests += 'runtimes/ethos_u/test_ethos_u'
