core_sources += files(
  'diagnosis.c',
  'failure_table.c',
  'secondary_failures.c',
)
