core_sources += files(
  'scanner.c',
  'simd_portable.c',
  'template.c',
  'template_cache.c',
  'template_index.c',
  'template_sequence.c',
)

core_sources += {
  'x86_64': files('simd_avx2.c', 'simd_sse2.c'),
  'aarch64': files('simd_neon.c'),
}.get(host_machine.cpu_family(), [])
