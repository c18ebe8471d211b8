# Any build makes an importable package in <build>/python; only a wheel's build installs it.
wanted = get_option('python')
has_python = false
if not wanted.disabled()
  cpython = import('python').find_installation(pure: false, required: wanted)
  if cpython.found() and cpython.language_version().version_compare('>=3.10')
    cpython_dep = cpython.dependency(required: wanted)
    has_python = cpython_dep.found() and cc.check_header('Python.h', dependencies: cpython_dep)
  endif
endif

if has_python
  native_sources = files(
    'native/accuracy.c',
    'native/arguments.c',
    'native/builder.c',
    'native/bytes.c',
    'native/diff.c',
    'native/errors.c',
    'native/held.c',
    'native/maps.c',
    'native/module.c',
    'native/oplist.c',
    'native/report.c',
    'native/traces.c',
  )
  subdir('dhmap')
elif wanted.enabled()
  error('The Python package needs Python 3.10 or later, with its headers')
else
  message('No headers of Python 3.10 or later: leaving out the Python package and its tests')
endif

if has_python and get_option('tests')
  subdir('tests')
endif
