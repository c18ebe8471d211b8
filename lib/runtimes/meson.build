profile_sources += files('registry.c')

subdir('armnn')
subdir('executorch')
subdir('kineto')
subdir('litert')
subdir('onnxruntime')
subdir('swan')
subdir('tvm')
