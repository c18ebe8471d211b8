private_include = include_directories('.')

core_sources = []
subdir('base')
subdir('map')

profile_sources = []
subdir('codec')
subdir('import')
subdir('trace')
subdir('files')
subdir('correlate')
subdir('tensors')
subdir('runtimes')
subdir('oplist')
subdir('view')
subdir('explain')
subdir('bytes')
subdir('report')
subdir('diff')
subdir('inspect')
subdir('accuracy')

subdir('recorder')

core_deps = [cjson_dep, yaml_dep, xxhash_dep, uthash_dep, iconv_dep, threads_dep]
profile_deps = core_deps + [expat_dep, libzip_dep, zlib_dep, math_dep]

core_static = static_library(
  'dhmap',
  core_sources,
  c_args: '-DDHMAP_VERSION="@0@"'.format(meson.project_version()),
  include_directories: [public_include, private_include],
  dependencies: core_deps,
  install: not wheel,
)
profile_static = static_library(
  'dhmap-profile',
  profile_sources,
  include_directories: [public_include, private_include],
  dependencies: profile_deps,
  install: not wheel,
)

core_static_dep = declare_dependency(link_with: core_static, include_directories: public_include)
profile_static_dep = declare_dependency(link_with: profile_static, dependencies: core_static_dep)

# For tests of what the public headers do not reach.
internal_dep = declare_dependency(
  include_directories: private_include,
  dependencies: [profile_static_dep] + profile_deps,
)

if not wheel
  subdir('abi')
endif
