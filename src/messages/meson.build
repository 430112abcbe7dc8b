core_sources += files(
  'explanation.c',
  'failure_context.c',
  'failure_messages.c',
  'finding_messages.c',
  'kernel_failures.c',
  'labels.c',
  'last_operations.c',
  'mapping_failures.c',
  'notes.c',
  'unknown_reasons.c',
)
