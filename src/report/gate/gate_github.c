/* The result of a gate as workflow commands, which GitHub Actions shows as annotations. */
#include <inttypes.h>

#include "report/gate/gate_messages.h"
#include "report/gate/gate_report.h"
#include "util/message.h"

enum { MAX_ERROR_ANNOTATIONS = 10 }; /* that GitHub shows for one step of a workflow */

/* The characters to escape in each part of a command. Text from a log has no line breaks. */
static const char PROPERTY_ESCAPES[] = "%:,";
static const char MESSAGE_ESCAPES[] = "%";

/* Writes `text` with each character that is in `escapes` percent-encoded. */
static void write_percent_encoded(FILE *out, const char *text, const char *escapes)
{
    for (; *text; text++) {
        if (strchr(escapes, *text))
            fprintf(out, "%%%02X", (unsigned)*text);
        else
            fputc(*text, out);
    }
}

/* Writes an error annotation that lists all sites of `check`. It is attached to the source
 * location of `occurrence`, if that is not NULL and has one. */
static void write_annotation(FILE *out, const struct gate_result *result,
                             const struct check_result *check, const struct occurrence *occurrence)
{
    fputs("::error ", out);
    if (occurrence && occurrence->file) {
        fputs("file=", out);
        write_percent_encoded(out, map_repository_path(result->input->config, occurrence->file),
                              PROPERTY_ESCAPES);
        if (has_annotatable_line(occurrence))
            fprintf(out, ",line=%" PRIu64, occurrence->line);
        fputc(',', out);
    }
    fputs("title=", out);
    write_percent_encoded(
        out, format_message("offlog %s %s", check->name, check_status_infos[check->status].key),
        PROPERTY_ESCAPES);
    fputs("::", out);
    write_percent_encoded(out, format_message("%s: %s", check->name, check->message),
                          MESSAGE_ESCAPES);
    for (size_t i = 0; i < check->site_count; i++) {
        fputs("%0A", out);
        write_percent_encoded(out, format_violation_site(result, &check->sites[i]),
                              MESSAGE_ESCAPES);
    }
    fputc('\n', out);
}

/* Returns whether site `index` of `check` has a file, and a location that no earlier site has. */
static bool has_new_location(const struct check_result *check, size_t index)
{
    const struct occurrence *occurrence = &check->sites[index].occurrence;
    for (size_t i = 0; i < index; i++) {
        const struct occurrence *earlier = &check->sites[i].occurrence;
        if (earlier->file == occurrence->file && earlier->line == occurrence->line)
            return false;
    }
    return occurrence->file;
}

void write_gate_github(FILE *out, const struct gate_result *result,
                       const struct render_options *options)
{
    (void)options;
    /* Every check that has not passed gets one annotation before any check gets a second. */
    size_t annotation_count = 0;
    for (size_t i = 0; i < result->checks.count; i++) {
        const struct check_result *check = &result->checks.items[i];
        if (check->status == CHECK_STATUS_PASSED)
            continue;
        write_annotation(out, result, check,
                         check->site_count ? &check->sites[0].occurrence : NULL);
        annotation_count++;
    }
    for (size_t site_index = 1; site_index < MAX_VIOLATION_SITES; site_index++) {
        for (size_t i = 0; i < result->checks.count && annotation_count < MAX_ERROR_ANNOTATIONS;
             i++) {
            const struct check_result *check = &result->checks.items[i];
            if (site_index >= check->site_count || !has_new_location(check, site_index))
                continue;
            write_annotation(out, result, check, &check->sites[site_index].occurrence);
            annotation_count++;
        }
    }
    /* The verdict is a command too, because the runner would execute a legacy "##[" command
     * anywhere in a plain line. */
    fputs("::notice title=offlog gate::", out);
    write_percent_encoded(out, format_gate_verdict(result), MESSAGE_ESCAPES);
    fputc('\n', out);
}
