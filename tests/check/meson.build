c_tests += ['check/test_check', 'check/test_compose']
python_tests += [
  'check/test_check_command',
  'check/test_compose_command',
  'check/test_delegation',
  'check/test_lookup',
]

if can_wrap
  test(
    'check/test_no_memory',
    executable(
      'test_no_memory',
      ['test_no_memory.c', failing_allocator],
      include_directories: '../support',
      dependencies: [internal_dep, cmocka_dep],
      link_args: wrap_allocator,
    ),
  )
endif
python_tests += ['check/test_own_backend']
