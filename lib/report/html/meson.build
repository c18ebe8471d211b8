profile_sources += files(
  'data.c',
  'data_findings.c',
  'data_ops.c',
  'data_runs.c',
  'data_timeline.c',
  'render.c',
  'sources.c',
)

# The scripts are joined in this order.
profile_sources += custom_target(
  'html-page',
  input: files(
    'page/page.html',
    'page/page.css',
    'page/util.js',
    'page/report.js',
    'page/list.js',
    'page/chart.js',
    'page/summary.js',
    'page/findings.js',
    'page/rates.js',
    'page/ops.js',
    'page/modules.js',
    'page/timeline.js',
    'page/source.js',
    'page/details.js',
    'page/main.js',
  ) + bytes_pane_scripts,
  output: 'page.c',
  command: [find_program('python3'), files('embed.py'), '--name=dhi_page', '@OUTPUT@', '@INPUT@'],
)
