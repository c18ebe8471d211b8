package_files = [
  '__init__.py',
  '__main__.py',
  '_accuracy.py',
  '_accuracy_check.py',
  '_accuracy_eager.py',
  '_accuracy_files.py',
  '_accuracy_graph.py',
  '_builder.py',
  '_bytes.py',
  '_diff.py',
  '_errors.py',
  '_executorch.py',
  '_lowered_graph.py',
  '_maps.py',
  '_native.pyi',
  '_options.py',
  '_pack.py',
  '_profile.py',
  '_reasons.py',
  '_report.py',
  '_result.py',
  '_running.py',
  'ethos_u.py',
  'litert.py',
  'ops.py',
  'py.typed',
]

# The libraries are linked in statically, and stay out of the module's exports.
native_options = {
  'dependencies': [command_dep, cpython_dep.as_system()],
  'link_args': cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  'install': wheel,
  'subdir': 'dhmap',
}

# native.h keeps to the limited API by itself. This keyword also gives the file its abi3 name.
if meson.version().version_compare('>=1.3.0')
  native_options += {'limited_api': '3.10'}
endif
python_package = [cpython.extension_module('_native', native_sources, kwargs: native_options)]

if wheel
  cpython.install_sources(package_files, subdir: 'dhmap')
else
  foreach name : package_files
    python_package += import('fs').copyfile(name)
  endforeach
endif
