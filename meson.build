project(
  'dhmap',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=1.0.1',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_XOPEN_SOURCE=700',
  '-D_DEFAULT_SOURCE',
  '-D_DARWIN_C_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wconversion',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wformat=2',
    '-Wvla',
    '-Wno-missing-field-initializers',
    # Enumerations are our integer constants, and C allows arithmetic on them.
    '-Wno-enum-enum-conversion',
    '-Wno-enum-float-conversion',
  ),
  language: 'c',
)

# System packages come first; the wraps in subprojects/ are the fallback.
as_part = ['default_library=static', 'warning_level=0', 'werror=false']
cjson_dep = dependency('libcjson', version: '>=1.7.14', default_options: as_part)
yaml_dep = dependency('yaml-0.1', default_options: as_part)
xxhash_dep = dependency('libxxhash', version: '>=0.8.0', default_options: as_part)
zlib_dep = dependency('zlib', default_options: as_part)
libzip_dep = dependency('libzip', default_options: as_part)
expat_dep = dependency('expat', default_options: as_part)
iconv_dep = dependency('iconv')
threads_dep = dependency('threads')
math_dep = cc.find_library('m', required: false)

# Debian ships uthash without a pkg-config file.
has_system_uthash = get_option('wrap_mode') != 'forcefallback' and cc.has_header('uthash.h')
uthash_dep = has_system_uthash ? declare_dependency() : dependency('uthash')

public_include = include_directories('include')

# A wheel holds the Python package and the command, and nothing for C programs.
wheel = get_option('wheel')
if wheel
  add_project_arguments('-fvisibility=hidden', language: 'c')
else
  install_subdir('include/dhmap', install_dir: get_option('includedir'), install_tag: 'devel')
endif

subdir('lib')
subdir('tools/dhmap')
subdir('tools/completions')
subdir('python')
if wheel
  # The licences of the libraries that are compiled in ask for their notices to go with them.
  foreach name, library : {
    'cjson': cjson_dep,
    'expat': expat_dep,
    'libyaml': yaml_dep,
    'libzip': libzip_dep,
    'uthash': uthash_dep,
    'xxhash': xxhash_dep,
    'zlib': zlib_dep,
  }
    if library.type_name() == 'internal' and not (name == 'uthash' and has_system_uthash)
      cpython.install_sources(subproject(name).get_variable('notice'), subdir: 'dhmap/licenses' / name)
    endif
  endforeach
else
  install_subdir('docs/schemas', install_dir: get_option('datadir') / 'dhmap', install_tag: 'doc')
  subdir('examples')
endif
if get_option('tests')
  subdir('tests')
endif
