foreach name : [
  'test_containers',
  'test_events',
  'test_gate_checks',
  'test_gate_config',
  'test_hash_map',
  'test_loop_detection',
  'test_pattern',
  'test_scanners',
  'test_site_matching',
]
  program = executable(name, name + '.c', dependencies: [core, cmocka])
  test(name, program, workdir: meson.project_source_root(), timeout: 300)
endforeach
