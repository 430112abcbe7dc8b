core_sources += files(
  'aggregator.c',
  'occurrence_map.c',
  'operation_log.c',
  'operation_log_cursor.c',
  'operation_log_writer.c',
  'profile_matcher.c',
  'rank_state.c',
  'site_table.c',
  'summarizer.c',
  'summary_merge.c',
  'variable_history.c',
)

subdir('failures')
subdir('findings')
subdir('memory')
subdir('steps')
