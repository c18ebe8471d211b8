profile_sources += files(
  'coreml.c',
  'device.c',
  'ethos_u.c',
  'nxp.c',
  'qnn.c',
  'vgf.c',
)
