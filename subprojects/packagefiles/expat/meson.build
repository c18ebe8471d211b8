project('expat', 'c', version: '2.8.3', license: 'MIT')
notice = files('expat/COPYING')

# Every Unix has /dev/urandom, which salts the parser's hash tables.
configure_file(
  output: 'expat_config.h',
  configuration: {
    'BYTEORDER': host_machine.endian() == 'little' ? 1234 : 4321,
    'XML_CONTEXT_BYTES': 1024,
    'XML_DEV_URANDOM': 1,
    'XML_DTD': 1,
    'XML_GE': 1,
    'XML_NS': 1,
  },
)

sources = []
foreach name : ['random_dev_urandom', 'xmlparse', 'xmlrole', 'xmltok']
  # Older releases read /dev/urandom in xmlparse.c.
  if import('fs').exists('expat/lib' / name + '.c')
    sources += 'expat/lib' / name + '.c'
  endif
endforeach

headers = include_directories('expat/lib', is_system: true)
expat = static_library(
  'expat',
  sources,
  c_args: '-D_DEFAULT_SOURCE',
  include_directories: headers,
  gnu_symbol_visibility: 'hidden',
)
meson.override_dependency(
  'expat',
  declare_dependency(link_with: expat, include_directories: headers),
)
