c_tests += ['core/test_builder', 'core/test_graph', 'core/test_numbers', 'core/test_values']
c_tests += ['core/test_null', 'core/test_released_options']
python_tests += ['core/test_structure']

# The C examples of the docs, compiled as they stand there.
examples = []
foreach name, page : {'compiler': 'README.md', 'reader': 'docs/delegates/c-api.md'}
  source = custom_target(
    input: meson.project_source_root() / page,
    output: name + '_example.c',
    command: [python, files('extract_example.py'), '@INPUT@'],
    capture: true,
  )
  examples += executable(name + '_example', source, dependencies: profile_static_dep)
endforeach
test(
  'core/test_docs',
  python,
  args: [files('test_docs.py'), examples, '-v'],
  env: test_env,
  depends: dhmap,
  timeout: 600,
)
