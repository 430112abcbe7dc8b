core_sources += files(
  'diff.c',
  'divergence.c',
  'site_changes.c',
  'site_matching.c',
  'totals.c',
  'unmatched_items.c',
)
