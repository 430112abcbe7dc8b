core_sources += files(
  'schema_reader.c',
  'schema_writer.c',
  'summary_fields.c',
  'summary_reader.c',
  'summary_writer.c',
)
