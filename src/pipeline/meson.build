core_sources += files(
  'duplicate_inputs.c',
  'echo_pass.c',
  'input_pass.c',
  'pipeline.c',
  'rank_allocator.c',
  'setup.c',
)
