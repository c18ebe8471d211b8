profile_sources += files(
  'etdump.c',
  'etdump_clock.c',
  'etdump_console.c',
  'etrecord.c',
  'exported_graph.c',
  'exported_values.c',
  'join.c',
  'merge.c',
  'nested_handles.c',
  'nested_modules.c',
  'provenance.c',
  'pte.c',
  'pte_flow.c',
  'pte_layout.c',
  'pte_memory.c',
  'pte_origins.c',
  'pte_stores.c',
  'pte_tensor.c',
  'pte_walk.c',
  'runtime.c',
)

subdir('control_flow')
subdir('delegates')
subdir('tensors')
subdir('vulkan')
subdir('xnnpack')
