core_sources += files(
  'registry.c',
)

subdir('apex')
subdir('common')
subdir('cray')
subdir('gomp')
subdir('intel')
subdir('llvm')
subdir('nvhpc')
subdir('system')
