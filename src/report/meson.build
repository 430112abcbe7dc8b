core_sources += files(
  'common_sections.c',
  'display_width.c',
  'document.c',
  'explain_report.c',
  'formats.c',
  'memory_section.c',
  'rank_section.c',
  'render_html.c',
  'render_markdown.c',
  'render_text.c',
  'site_sections.c',
  'step_section.c',
  'summary_csv.c',
  'summary_html.c',
  'summary_report.c',
  'table.c',
  'text_plot.c',
  'totals_section.c',
  'variable_section.c',
  'xml.c',
)

subdir('diff')
subdir('gate')
subdir('html')
