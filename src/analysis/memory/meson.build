core_sources += files(
  'device_memory.c',
  'leak_detection.c',
  'mapping_table.c',
  'memory_summary.c',
)
