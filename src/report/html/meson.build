# Converts each file to a list of bytes, which summary_html.c includes as an array initializer.
foreach name : ['report.html', 'report.css', 'report.js']
  core_sources += custom_target(
    name,
    input: name,
    output: name + '.h',
    command: ['sh', '-c', 'od -An -v -tu1 "$0" | sed "s/[0-9][0-9]*/&,/g"', '@INPUT@'],
    capture: true,
  )
endforeach
