project(
  'offlog',
  'c',
  version: '0.1.0',
  meson_version: '>= 0.56',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wvla',
    '-Wno-sign-conversion',
    # Table rows omit the members that are zero.
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

# Debian's libiberty-dev installs its headers in a subdirectory; binutils-devel (RPM) does not.
demangle_header = cc.has_header('libiberty/demangle.h') ? 'libiberty/demangle.h' : 'demangle.h'

libraries = [
  dependency('threads'),
  dependency('zlib'),
  dependency('libzstd'),
  dependency('libpcre2-8'),
  dependency('libcjson', include_type: 'system'),
  dependency('libxxhash').partial_dependency(compile_args: true), # header only
  cc.find_library('iberty', has_headers: demangle_header),
]

core_sources = []
subdir('grammars')
subdir('src')

headers = include_directories('include', 'src', '.')
core = declare_dependency(
  link_with: static_library(
    'offlog',
    core_sources,
    include_directories: headers,
    dependencies: libraries,
  ),
  include_directories: headers,
  dependencies: libraries,
)

# The directory of the tarball's shared libraries.
bundled_library_rpath = '$ORIGIN/../lib/offlog'

offlog = executable(
  'offlog',
  cli_sources,
  c_args: '-DOFFLOG_VERSION="@0@"'.format(meson.project_version()),
  link_args: '-Wl,-Map=offlog.map', # tools/package checks the statically linked objects
  dependencies: core,
  install: true,
  install_rpath: bundled_library_rpath,
  # Otherwise Meson reserves space with a relative path, which the loader would search.
  build_rpath: bundled_library_rpath,
)

install_data('README.md', 'CHANGELOG.md', install_dir: get_option('datadir') / 'doc/offlog')
install_subdir('docs', install_dir: get_option('datadir') / 'doc/offlog')
generated_files = []
if meson.can_run_host_binaries()
  foreach item : [
    ['man', 'offlog.1', get_option('mandir') / 'man1'],
    ['bash', 'offlog.bash', get_option('datadir') / 'bash-completion/completions'],
    ['zsh', '_offlog', get_option('datadir') / 'zsh/site-functions'],
    ['fish', 'offlog.fish', get_option('datadir') / 'fish/vendor_completions.d'],
  ]
    generated_files += custom_target(
      item[0],
      output: item[1],
      command: [find_program('tools/generate-manpage'), offlog.full_path(), item[0]],
      depends: offlog,
      capture: true,
      install: true,
      install_dir: item[2],
    )
  endforeach
endif

subdir('tools/generate')
subdir('tests')

if meson.can_run_host_binaries()
  test(
    'pytest',
    find_program('tools/run-pytest'),
    args: '--ignore=tests/unit', # tests/unit/meson.build registers the C unit tests
    env: {'OFFLOG_BUILD': meson.project_build_root()},
    depends: [offlog, generate_log, generated_files],
    is_parallel: false, # pytest itself uses all cores
    timeout: 1800,
  )
endif
