profile_sources += files(
  'chrome.c',
  'dialect.c',
  'pairs.c',
  'record.c',
  'runs.c',
  'spans.c',
)
