core_sources += files(
  'alloc.c',
  'blocking_io.c',
  'error.c',
  'format_number.c',
  'hash_map.c',
  'intern.c',
  'json_reader.c',
  'json_writer.c',
  'parse_number.c',
  'regex.c',
  'string_buffer.c',
)
