# Made from the command's help, so a new command or option needs nothing here.
if not wheel and meson.can_run_host_binaries()
  foreach shell, place : {
    'bash': ['bash-completion/completions', 'dhmap'],
    'fish': ['fish/vendor_completions.d', 'dhmap.fish'],
    'zsh': ['zsh/site-functions', '_dhmap'],
  }
    custom_target(
      shell + '-completions',
      output: place[1],
      command: [find_program('python3'), '-B', files('../dhmap/completions.py'), dhmap, shell],
      depend_files: '../dhmap/help_text.py',
      capture: true,
      install: true,
      install_dir: get_option('datadir') / place[0],
      install_tag: 'runtime',
    )
  endforeach
endif
