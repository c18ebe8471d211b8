profile_sources += files(
  'check_open.c',
  'check_print.c',
  'check_trace.c',
  'delegation.c',
  'lookup.c',
  'lookup_print.c',
  'oplist_diff.c',
  'show.c',
  'spell.c',
  'why.c',
)
