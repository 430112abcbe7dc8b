core_sources += files(
  'gate_github.c',
  'gate_gitlab.c',
  'gate_json.c',
  'gate_junit.c',
  'gate_messages.c',
  'gate_report.c',
)
