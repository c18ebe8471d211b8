c_tests += ['csv/test_records']
python_tests += [
  'csv/test_corpus',
  'csv/test_csv',
  'csv/test_people',
]
