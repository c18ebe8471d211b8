profile_sources += files(
  'accuracy.c',
  'blame.c',
  'open.c',
  'pair.c',
  'points.c',
  'print.c',
  'print_json.c',
  'print_safetensors.c',
  'print_table.c',
  'sums.c',
)

# The page shares its style and helpers with the time report. The scripts are joined in this order.
profile_sources += custom_target(
  'accuracy-page',
  input: files(
    'page/page.html',
    '../report/html/page/page.css',
    '../report/html/page/util.js',
    'page/plot.js',
    'page/panes.js',
    'page/main.js',
  ),
  output: 'page.c',
  command: [
    find_program('python3'),
    files('../report/html/embed.py'),
    '--name=dhi_accuracy_page',
    '@OUTPUT@',
    '@INPUT@',
  ],
)
