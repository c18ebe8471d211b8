profile_sources += files(
  'real.c',
  'safetensors.c',
  'safetensors_names.c',
  'side.c',
  'source_ops.c',
  'tensor.c',
)
