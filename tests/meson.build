cmocka = dependency('cmocka', required: false, disabler: true)

subdir('fuzz')
subdir('unit')
