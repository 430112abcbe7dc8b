core_sources += files(
  'intel.c',
)
