core_sources += files(
  'amd.c',
  'arguments.c',
  'debug.c',
  'entries.c',
  'events.c',
  'failures.c',
  'launches.c',
  'lines.c',
  'profile.c',
)
