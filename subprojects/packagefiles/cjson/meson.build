project('cjson', 'c', version: '1.7.19', license: 'MIT')
notice = files('LICENSE')

math = meson.get_compiler('c').find_library('m', required: false)
cjson = static_library(
  'cjson',
  'cJSON.c',
  c_args: '-DENABLE_LOCALES',
  dependencies: math,
  gnu_symbol_visibility: 'hidden',
)
meson.override_dependency(
  'libcjson',
  declare_dependency(link_with: cjson, include_directories: include_directories('.', is_system: true)),
)
