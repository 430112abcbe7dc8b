core_sources += files(
  'demangle.c',
  'event_kind.c',
  'filter.c',
  'finding.c',
  'keys.c',
  'metric.c',
  'note.c',
  'reliability.c',
  'runtime_info.c',
  'site_sort.c',
  'step_marker.c',
  'summary.c',
)
