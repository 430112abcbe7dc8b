core_sources += files(
  'check_baseline.c',
  'check_findings.c',
  'check_result.c',
  'check_run_status.c',
  'check_thresholds.c',
  'config.c',
  'config_file.c',
  'evaluate.c',
  'path_mapping.c',
)
