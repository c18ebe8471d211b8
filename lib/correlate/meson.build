profile_sources += files(
  'account.c',
  'align.c',
  'attribute.c',
  'clocks.c',
  'describe.c',
  'grouping.c',
  'holders.c',
  'methods.c',
  'nest.c',
  'profile.c',
  'search.c',
  'shape.c',
  'shortlist.c',
  'site.c',
)
subdir('backends')
