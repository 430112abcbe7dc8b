/* The result of a gate as JUnit XML. Each check is a test case: a failed check is a <failure>, and
 * an inconclusive one is an <error>. */
#include "report/gate/gate_messages.h"
#include "report/gate/gate_report.h"
#include "report/xml.h"

static void write_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    xml_write_escaped(out, value);
    fputc('"', out);
}

static void write_test_case(FILE *out, const struct gate_result *result,
                            const struct check_result *check)
{
    fputs("    <testcase classname=\"offlog\"", out);
    write_attribute(out, "name", check->name);
    const char *file = check->site_count > 0 ? check->sites[0].occurrence.file : NULL;
    if (file)
        write_attribute(out, "file", map_repository_path(result->input->config, file));
    if (check->status == CHECK_STATUS_PASSED) {
        fputs("/>\n", out);
        return;
    }
    const char *element = check->status == CHECK_STATUS_FAILED ? "failure" : "error";
    fprintf(out, ">\n      <%s", element);
    write_attribute(out, "message", check->message);
    fputc('>', out);
    xml_write_escaped(out, check->message);
    for (size_t i = 0; i < check->site_count; i++) {
        fputc('\n', out);
        xml_write_escaped(out, format_violation_site(result, &check->sites[i]));
    }
    fprintf(out, "</%s>\n    </testcase>\n", element);
}

void write_gate_junit(FILE *out, const struct gate_result *result,
                      const struct render_options *options)
{
    (void)options;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"offlog gate\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
            result->checks.count, result->check_counts[CHECK_STATUS_FAILED],
            result->check_counts[CHECK_STATUS_INCONCLUSIVE]);
    for (size_t i = 0; i < result->checks.count; i++)
        write_test_case(out, result, &result->checks.items[i]);
    fputs("  </testsuite>\n</testsuites>\n", out);
}
