python_tests += 'reliability/test_limits'

exercise_dep = declare_dependency(
  sources: files('cases.c', 'exercise.c'),
  include_directories: include_directories('../support'),
  dependencies: internal_dep,
)

surroundings = executable(
  'test_surroundings',
  'test_surroundings.c',
  dependencies: [exercise_dep, cmocka_dep],
)
test('reliability/test_surroundings', surroundings, env: test_env, timeout: 600)

replaces_malloc = not sanitized and cc.has_function('__libc_malloc')
if replaces_malloc or can_wrap
  allocation = executable(
    'test_allocation',
    ['test_allocation.c', failing_allocator],
    dependencies: [exercise_dep, cmocka_dep],
    c_args: replaces_malloc ? ['-DREPLACE_MALLOC', '-fno-builtin'] : [],
    link_args: replaces_malloc ? [] : wrap_allocator,
  )
  test('reliability/test_allocation', allocation, env: test_env, timeout: 600)
endif

# Only fuzz.sh's build can link the fuzzer. The others still compile it, so that it cannot rot.
fuzz_entry = static_library('fuzz_entry', 'fuzz.c', dependencies: exercise_dep)
if get_option('c_args').contains('-fsanitize=fuzzer-no-link')
  executable('fuzz', link_whole: fuzz_entry, link_args: '-fsanitize=fuzzer')
endif
