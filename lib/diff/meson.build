profile_sources += files(
  'diff.c',
  'group.c',
  'judge.c',
  'label.c',
  'print.c',
  'print_json.c',
  'print_markdown.c',
  'print_table.c',
  'ranks.c',
  'read_report.c',
  'report_v1.c',
  'timings.c',
)
