profile_sources += files(
  'cells.c',
  'columns.c',
  'dialect.c',
  'layout.c',
  'reader.c',
  'totals.c',
)
