cmocka_dep = dependency('cmocka', default_options: as_part)
python = find_program('python3')

test_env = environment()
test_env.set('DHMAP', dhmap.full_path())
test_env.set('DHMAP_TESTS', meson.current_source_dir())
test_env.set('PYTHONPATH', meson.current_source_dir() / 'support')
test_env.set('PYTHONDONTWRITEBYTECODE', '1')
sanitized = get_option('b_sanitize') != 'none'
test_env.set('DHMAP_SANITIZED', sanitized ? '1' : '')

failing_allocator = files('support/allocator.c')
wrap_allocator = ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc']
can_wrap = cc.has_link_argument('-Wl,--wrap=nothing')

# Each folder adds its cmocka programs and its Python unittest files to these lists, as
# 'folder/test_name', or registers a test of its own.
c_tests = []
python_tests = []

subdir('core')
subdir('cli')
subdir('accuracy')
subdir('bench')
subdir('bytes')
subdir('capture')
subdir('check')
subdir('chrome')
subdir('correlate')
subdir('csv')
subdir('diff')
subdir('explain')
subdir('exports')
subdir('oplist')
subdir('recorder')
subdir('reliability')
subdir('runtimes')

foreach name : c_tests
  program = executable(
    name.underscorify(),
    name + '.c',
    include_directories: 'support',
    dependencies: [internal_dep, cmocka_dep],
  )
  test(name, program, env: test_env, timeout: 600)
endforeach

foreach name : python_tests
  test(name, python, args: [files(name + '.py'), '-v'], env: test_env, depends: dhmap, timeout: 600)
endforeach
