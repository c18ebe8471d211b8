profile_sources += files('backend.c', 'counters.c', 'exec_graph.c', 'layers.c', 'runtime.c')
