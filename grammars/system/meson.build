core_sources += files('rules.c')
