core_sources += files(
  'chrome_events.c',
  'chrome_process.c',
  'chrome_trace.c',
  'collapse_plan.c',
  'event_rows.c',
  'output_buffer.c',
  'site_prefix_cache.c',
)
