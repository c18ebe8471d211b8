profile_sources += files(
  'find.c',
  'role.c',
)
