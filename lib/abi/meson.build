# The shared libraries, made of the static ones' objects, and their pkg-config files.
pkgconfig = import('pkgconfig')
release = meson.project_version()

# Raise this when a change breaks programs that are already linked.
soversion = '0'

is_darwin = host_machine.system() == 'darwin'
shared_options = {}
foreach name : ['dhmap', 'dhmap-profile', 'dhmap-recorder']
  script = meson.current_source_dir() / name + '.map'
  exports = '--version-script=' + script
  if is_darwin
    script = configure_file(
      input: script,
      output: name + '.exports',
      command: [find_program('python3'), files('exports.py'), '--darwin', name],
      capture: true,
    )
    exports = '-exported_symbols_list,' + meson.current_build_dir() / name + '.exports'
  endif
  shared_options += {
    name: {
      'link_args': '-Wl,' + exports,
      'link_depends': script,
      'version': release,
      'soversion': soversion,
      'install': true,
    },
  }
endforeach

core_shared = shared_library(
  'dhmap',
  objects: core_static.extract_all_objects(recursive: false),
  dependencies: core_deps,
  kwargs: shared_options['dhmap'],
)

# The core exports no internal function, so this library takes hidden copies of those that it calls
# from the static core. Both know the layout of a map, and so must come from one release.
profile_shared = shared_library(
  'dhmap-profile',
  objects: profile_static.extract_all_objects(recursive: false),
  link_with: [core_shared, core_static],
  dependencies: profile_deps,
  kwargs: shared_options['dhmap-profile'],
)

recorder_shared = shared_library(
  'dhmap-recorder',
  objects: recorder_static.extract_all_objects(recursive: false),
  kwargs: shared_options['dhmap-recorder'],
)

pkgconfig.generate(
  core_shared,
  description: 'Debug handle maps for delegate compilers',
  libraries_private: core_deps,
)
pkgconfig.generate(
  profile_shared,
  description: 'Attributes the profiles of delegated models to their source',
  requires: 'dhmap=' + release,
  libraries_private: profile_deps,
)
pkgconfig.generate(recorder_shared, description: 'Logs the events of a delegate on the device')
