core_sources += files(
  'clang_kernel_name.c',
  'error_details.c',
  'line_prefixes.c',
  'profiler_dedup.c',
  'timestamps.c',
  'unrecognized_lines.c',
)
