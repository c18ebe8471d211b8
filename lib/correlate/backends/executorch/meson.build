profile_sources += files(
  'device.c',
  'vulkan.c',
  'qnn.c',
  'coreml.c',
  'nxp.c',
  'ethos_u.c',
  'shader.c',
  'vgf.c',
)
