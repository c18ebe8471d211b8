profile_sources += files(
  'coreml.c',
  'device.c',
  'ethos_u.c',
  'nxp.c',
  'origin.c',
  'qnn.c',
  'vgf.c',
)
