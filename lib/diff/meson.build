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

profile_sources += custom_target(
  'diff-page',
  input: files(
    'page/diff.html',
    '../report/html/page/page.css',
    '../report/html/page/util.js',
    'page/diff.js',
  ),
  output: 'diff_page.c',
  command: [
    find_program('python3'),
    files('../report/html/embed.py'),
    '--name=dhi_diff_page',
    '@OUTPUT@',
    '@INPUT@',
  ],
)
