# tools/fuzz links these with libFuzzer. Other builds only compile them, to catch API changes.
foreach name : ['fuzz_log', 'fuzz_prefix', 'fuzz_summary', 'fuzz_rules']
  build_target(
    name,
    files(name + '.c', 'fuzz.c'),
    target_type: get_option('fuzz') ? 'executable' : 'static_library',
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer' : [],
    dependencies: [core, cmocka],
  )
endforeach
