profile_sources += files(
  'columns.c',
  'events.c',
  'fields.c',
  'findings.c',
  'grid.c',
  'json_parts.c',
  'metadata.c',
  'render_csv.c',
  'render_json.c',
  'render_perfetto.c',
  'render_table.c',
  'report.c',
  'shorten.c',
  'spell_work.c',
  'timeline.c',
  'timeline_lanes.c',
)

subdir('bytes')
subdir('html')
subdir('pprof')
