/* Writes the sites of a summary as CSV. An unknown or approximate number is an empty field. */
#include <inttypes.h>

#include "report/summary_report.h"
#include "util/csv.h"

static void append_text_field(struct string_buffer *row, const char *text)
{
    buffer_append(row, view_from_cstr(","));
    csv_append_field(row, text);
}

static void append_number_field(struct string_buffer *row, uint64_t number)
{
    if (number == UNKNOWN)
        buffer_append(row, view_from_cstr(","));
    else
        buffer_printf(row, ",%" PRIu64, number);
}

static void write_site_rows(FILE *out, const struct site_list *sites)
{
    struct string_buffer row = {0};
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = &sites->items[i];
        bool has_exact_bytes = is_sized_kind(site->kind) && !(site->rounded & ROUNDED_BYTES);
        row.length = 0;
        buffer_printf(&row, "%s,%s,%s", event_kind_infos[site->kind].key,
                      runtime_infos[site->runtime]->name,
                      is_transfer_kind(site->kind) ? role_keys[site->role] : "");
        append_text_field(&row, site->name);
        append_text_field(&row, site->function);
        append_text_field(&row, site->file);
        append_number_field(&row, site->line);
        append_number_field(&row, site->rounded & ROUNDED_COUNT ? UNKNOWN : site->count);
        append_number_field(&row, has_exact_bytes ? site->bytes : UNKNOWN);
        append_number_field(&row, site->time_ns[TIME_DEVICE]);
        append_number_field(&row, site->time_ns[TIME_HOST]);
        fprintf(out, "%s\n", buffer_get_cstr(&row));
    }
    buffer_release(&row);
}

void write_summary_csv(FILE *out, const struct summary *summary,
                       const struct render_options *options)
{
    (void)options;
    fputs("kind,runtime,role,name,function,file,line,count,bytes,device_time_ns,host_time_ns\n",
          out);
    write_site_rows(out, &summary->kernels);
    write_site_rows(out, &summary->transfers);
    write_site_rows(out, &summary->allocations);
}
