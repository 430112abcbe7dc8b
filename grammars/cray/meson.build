core_sources += files(
  'decoder.c',
  'rules.c',
  'runtime_info.c',
  'transfer_blocks.c',
)
