core_sources += files(
  'allocation_matcher.c',
  'decoder.c',
  'errors.c',
  'rules.c',
  'runtime_info.c',
  'timing_table.c',
)
