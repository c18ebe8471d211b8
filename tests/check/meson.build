c_tests += ['check/test_check', 'check/test_compose']
python_tests += [
  'check/test_check_command',
  'check/test_compose_command',
  'check/test_delegation',
  'check/test_lookup',
]

if cc.has_link_argument('-Wl,--wrap=nothing')
  test(
    'check/test_no_memory',
    executable(
      'test_no_memory',
      'test_no_memory.c',
      include_directories: '../support',
      dependencies: [internal_dep, cmocka_dep],
      link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc',
    ),
  )
endif
