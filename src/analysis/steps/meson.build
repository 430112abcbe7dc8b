core_sources += files(
  'launch_stats.c',
  'loop_detection.c',
  'phase_totals.c',
  'step_iterator.c',
  'step_min_max.c',
  'step_ranges.c',
  'step_splitter.c',
)
