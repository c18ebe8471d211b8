project('uthash', 'c', version: '2.4.0', license: 'BSD-1-Clause')
notice = files('LICENSE')

meson.override_dependency(
  'uthash',
  declare_dependency(include_directories: include_directories('src', is_system: true)),
)
