project('zlib', 'c', version: '1.3.2', license: 'Zlib')
notice = files('LICENSE')

# The functions on files (gzopen and the like) are left out: dhmap works on streams in memory.
sources = []
foreach name : [
  'adler32',
  'compress',
  'crc32',
  'deflate',
  'inffast',
  'inflate',
  'inftrees',
  'trees',
  'uncompr',
  'zutil',
]
  sources += name + '.c'
endforeach

meson.override_dependency(
  'zlib',
  declare_dependency(
    link_with: static_library('z', sources, gnu_symbol_visibility: 'hidden'),
    include_directories: include_directories('.', is_system: true),
  ),
)
