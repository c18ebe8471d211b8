project('libyaml', 'c', version: '0.2.5', license: 'MIT')
notice = files('License')

sources = []
foreach name : ['api', 'dumper', 'emitter', 'loader', 'parser', 'reader', 'scanner', 'writer']
  sources += 'src' / name + '.c'
endforeach

headers = include_directories('include', is_system: true)
yaml = static_library(
  'yaml',
  sources,
  c_args: [
    '-D_XOPEN_SOURCE=700',
    '-DYAML_VERSION_MAJOR=0',
    '-DYAML_VERSION_MINOR=2',
    '-DYAML_VERSION_PATCH=5',
    '-DYAML_VERSION_STRING="0.2.5"',
  ],
  include_directories: headers,
  gnu_symbol_visibility: 'hidden',
)
meson.override_dependency(
  'yaml-0.1',
  declare_dependency(link_with: yaml, include_directories: headers),
)
