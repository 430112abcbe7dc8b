core_sources += files(
  'diff_json.c',
  'diff_messages.c',
  'diff_report.c',
  'exclusion_messages.c',
)
