core_sources += files(
  'allocations.c',
  'detector.c',
  'kernels.c',
  'merge.c',
  'rank_outlier.c',
  'registry.c',
  'transfers.c',
)
