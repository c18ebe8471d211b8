project('xxhash', 'c', version: '0.8.3', license: 'BSD-2-Clause')
notice = files('LICENSE')

meson.override_dependency(
  'libxxhash',
  declare_dependency(
    link_with: static_library('xxhash', 'xxhash.c', gnu_symbol_visibility: 'hidden'),
    include_directories: include_directories('.', is_system: true),
  ),
)
