core_sources += files(
  'codecs.c',
  'decompressor.c',
  'file_ranks.c',
  'file_writer.c',
  'format_detection.c',
  'input_list.c',
  'relay.c',
  'run_log_writer.c',
  'source.c',
  'spool.c',
  'stream.c',
  'tee_writer.c',
)
