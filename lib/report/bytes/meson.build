profile_sources += files(
  'memory_json.c',
  'memory_table.c',
  'page.c',
  'panes.c',
  'print.c',
  'size_findings.c',
  'size_json.c',
  'size_pprof.c',
  'size_table.c',
)

# Any page that has these after util.js and chart.js can show the panes.
bytes_pane_scripts = files('page/panes.js', 'page/size.js', 'page/memory.js')

profile_sources += custom_target(
  'bytes-page',
  input: [
    files('page/page.html', '../html/page/page.css', '../html/page/util.js', '../html/page/chart.js'),
    bytes_pane_scripts,
    files('page/main.js'),
  ],
  output: 'bytes_page.c',
  command: [find_program('python3'), files('../html/embed.py'), '--name=dhi_bytes_page', '@OUTPUT@', '@INPUT@'],
)
