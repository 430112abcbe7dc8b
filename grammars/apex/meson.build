core_sources += files(
  'apex.c',
)
