generate_log = executable(
  'generate-log',
  files(
    '../../src/cli/options.c',
    'cray.c',
    'expected_totals.c',
    'gomp.c',
    'launcher.c',
    'llvm.c',
    'log_format.c',
    'main.c',
    'nvhpc.c',
    'program.c',
  ),
  dependencies: core,
)
