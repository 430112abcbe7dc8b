core_sources += files(
  'block_sequencer.c',
  'decoder_table.c',
  'dispatcher.c',
  'echo.c',
  'learned_prefix.c',
  'line_layout.c',
  'line_parser.c',
  'line_reassembler.c',
  'prefix_stripper.c',
  'reader.c',
  'record_splitter.c',
  'rule_index.c',
  'timestamp_cache.c',
  'unescape.c',
  'unrecognized_lines.c',
  'user_prefix.c',
)

subdir('cache')
