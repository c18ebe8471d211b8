profile_sources += files(
  'columns.c',
  'dialect.c',
  'layout.c',
  'reader.c',
)
