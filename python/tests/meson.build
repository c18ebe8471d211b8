# A sanitized module loads only into an interpreter that has the sanitizer's runtime preloaded.
if get_option('b_sanitize') != 'none'
  message('Sanitized build: leaving out the tests of the Python package')
  subdir_done()
endif

package_env = environment()
package_env.set('DHMAP', dhmap.full_path())
package_env.set('PYTHONDONTWRITEBYTECODE', '1')
package_env.set(
  'PYTHONPATH',
  meson.project_build_root() / 'python',
  meson.project_source_root() / 'tests/support',
)

package_tests = [
  'test_accuracy',
  'test_bad_input',
  'test_builder',
  'test_commands',
  'test_notebook',
  'test_pack_and_report',
]
foreach name : package_tests
  test(
    'python/' + name,
    cpython,
    args: [files(name + '.py'), '-v'],
    env: package_env,
    depends: [dhmap, python_package],
    timeout: 600,
  )
endforeach
