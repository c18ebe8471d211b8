# Stored and deflated members only, so that it needs zlib and no library of ciphers.
project('libzip', 'c', version: '1.11.3', license: 'BSD-3-Clause')
notice = files('LICENSE')

cc = meson.get_compiler('c')
features = ['-D_XOPEN_SOURCE=700', '-D_DEFAULT_SOURCE', '-D_DARWIN_C_SOURCE', '-D_FILE_OFFSET_BITS=64']

# What every POSIX system has, in place of the probes in libzip's own build.
config = configuration_data({'SIZEOF_OFF_T': 8, 'SIZEOF_SIZE_T': cc.sizeof('size_t')})
foreach name : [
  'FCHMOD',
  'FILENO',
  'FSEEKO',
  'FTELLO',
  'LOCALTIME_R',
  'SNPRINTF',
  'STDBOOL_H',
  'STRCASECMP',
  'STRDUP',
  'STRINGS_H',
  'STRTOLL',
  'STRTOULL',
  'UNISTD_H',
]
  config.set('HAVE_' + name, 1)
endforeach

release = meson.project_version().split('.')
types = configuration_data(
  {
    'libzip_VERSION': meson.project_version(),
    'libzip_VERSION_MAJOR': release[0],
    'libzip_VERSION_MINOR': release[1],
    'libzip_VERSION_PATCH': release[2],
    'LIBZIP_TYPES_INCLUDE': '#include <inttypes.h>',
    'ZIP_STATIC': true,
  },
)
foreach bits : ['8', '16', '32', '64']
  types.set('ZIP_INT' + bits + '_T', 'int' + bits + '_t')
  types.set('ZIP_UINT' + bits + '_T', 'uint' + bits + '_t')
endforeach
configure_file(output: 'config.h', configuration: config)
configure_file(input: 'zipconf.h.in', output: 'zipconf.h', format: 'cmake', configuration: types)

generate = find_program('generate.py')
headers = include_directories('.', 'lib', is_system: true)
zip = static_library(
  'zip',
  run_command(generate, 'sources', check: true).stdout().split(),
  configure_file(output: 'zip_err_str.c', command: [generate, 'errors'], capture: true),
  c_args: features,
  include_directories: headers,
  dependencies: dependency('zlib'),
  gnu_symbol_visibility: 'hidden',
)
meson.override_dependency('libzip', declare_dependency(link_with: zip, include_directories: headers))
