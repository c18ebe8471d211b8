tool_sources = files(
  'accuracy.c',
  'check.c',
  'compose.c',
  'diff.c',
  'events.c',
  'explain.c',
  'io.c',
  'lookup.c',
  'main.c',
  'memory.c',
  'options.c',
  'output.c',
  'pack.c',
  'program.c',
  'progress.c',
  'report.c',
  'selection.c',
  'show.c',
  'size.c',
  'traces.c',
)
subdir('capture')
subdir('ops')

command_dep = declare_dependency(
  link_with: static_library('command', tool_sources, dependencies: [profile_static_dep, threads_dep]),
  include_directories: '.',
  dependencies: [profile_static_dep, threads_dep],
)

# Linked statically, so that the command works wherever it is copied to.
dhmap = executable(
  'dhmap',
  'entry.c',
  dependencies: command_dep,
  install: true,
)

if not wheel and meson.can_run_host_binaries()
  custom_target(
    'man',
    output: 'dhmap.1',
    command: [find_program('python3'), '-B', files('man_page.py'), dhmap],
    depend_files: 'help_text.py',
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
    install_tag: 'man',
  )
endif
