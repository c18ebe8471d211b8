profile_sources += files(
  'duplicates.c',
  'findings.c',
  'memory.c',
  'memory_rows.c',
  'program.c',
  'size.c',
  'size_view.c',
  'tally.c',
)
