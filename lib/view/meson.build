profile_sources += files(
  'group.c',
  'kinds.c',
  'measure.c',
  'modules.c',
  'noise.c',
  'sample.c',
  'selection.c',
  'spread.c',
  'view.c',
  'walk.c',
  'work.c',
)
