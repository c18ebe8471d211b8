profile_sources += files(
  'columns.c',
  'layout.c',
  'reader.c',
  'wrong_file.c',
)
