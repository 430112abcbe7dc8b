core_sources += files(
  'decoder.c',
  'interleaving.c',
  'messages.c',
  'resources.c',
  'rules.c',
  'runtime_info.c',
)
