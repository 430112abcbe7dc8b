core_sources += files(
  'emitter.c',
  'pattern.c',
  'rule.c',
)
