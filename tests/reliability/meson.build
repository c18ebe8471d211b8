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

wrap_allocators = '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc'
if cc.has_link_argument('-Wl,--wrap=nothing')
  allocation = executable(
    'test_allocation',
    'test_allocation.c',
    dependencies: [exercise_dep, cmocka_dep],
    link_args: wrap_allocators,
  )
  test('reliability/test_allocation', allocation, env: test_env, timeout: 600)
endif

# Only fuzz.sh's build can link the fuzzer. The others still compile it, so that it cannot rot.
fuzz_entry = static_library('fuzz_entry', 'fuzz.c', dependencies: exercise_dep)
if get_option('c_args').contains('-fsanitize=fuzzer-no-link')
  executable('fuzz', link_whole: fuzz_entry, link_args: '-fsanitize=fuzzer')
endif
