/* The tables of kernel and transfer sites. They sort copies of the summary's lists. */
#include "messages/labels.h"
#include "report/summary_sections.h"
#include "util/format_number.h"
#include "util/message.h"

static const char *const order_titles[] = {
    [SORT_BY_BYTES] = "bytes", [SORT_BY_COUNT] = "count",       [SORT_BY_TIME] = "time",
    [SORT_BY_NAME] = "name",   [SORT_BY_LOCATION] = "location",
};

/* Adds "128" or "128-256". The cell sorts by the maximum. */
static void add_range_cell(struct table *table, struct range range)
{
    if (range.min == range.max || range.min == UNKNOWN)
        table_add_count(table, range.min);
    else
        table_add_number(
            table,
            format_message("%s-%s", format_count(range.min).text, format_count(range.max).text),
            range.max);
}

/* Adds `text`, the formatted `value`, with a leading "~" if a profiler rounded it. */
static void add_rounded_cell(struct table *table, const char *text, uint64_t value, bool is_rounded)
{
    table_add_number(table, is_rounded && value != UNKNOWN ? format_message("~%s", text) : text,
                     value);
}

/* Adds the count of `site`. A count of 0 is shown as unknown: other rows include its operations. */
static void add_count_cell(struct table *table, const struct site *site)
{
    uint64_t count = site->count ? site->count : UNKNOWN;
    add_rounded_cell(table, format_count(count).text, count, site->rounded & ROUNDED_COUNT);
}

static void add_time_cells(struct table *table, const struct site *site)
{
    table_add_duration(table, site->time_ns[TIME_DEVICE]);
    table_add_duration(table, site->time_ns[TIME_HOST]);
}

static bool has_timed_site(const struct site_list *sites)
{
    for (size_t i = 0; i < sites->count; i++) {
        const uint64_t *time_ns = sites->items[i].time_ns;
        if (time_ns[TIME_DEVICE] != UNKNOWN || time_ns[TIME_HOST] != UNKNOWN)
            return true;
    }
    return false;
}

/* Writes "`title` by `order`", and returns how many of `site_count` sites to show. */
static size_t write_site_heading(struct document *document, const char *title,
                                 enum site_order order, size_t site_count)
{
    return document_write_list_heading(
        document, STYLE_BOLD, format_message("%s by %s", title, order_titles[order]), site_count);
}

/* Adds the "Function", "Location" and "Kernel" cells. */
static void add_kernel_name_cells(struct table *table, const struct site *kernel)
{
    table_add_cell(table, kernel->function);
    table_add_cell(table, format_location(kernel->file, kernel->line));
    table_add_cell(table,
                   get_kernel_name_unless_located(kernel->name, kernel->function, kernel->line));
}

static bool has_known_resource(const struct resources *resources)
{
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        if (resources->values[resource] != UNKNOWN)
            return true;
    }
    return false;
}

static void write_resource_table(struct document *document, const struct site *kernels,
                                 size_t kernel_count)
{
    static const struct column columns[] = {
        {"Function", COLUMN_NAME},
        {"Location", COLUMN_PATH},
        {"Kernel", COLUMN_PATH},
        {"Registers", COLUMN_NUMBER},
        {"Scalar", COLUMN_NUMBER},
        {"Shared", COLUMN_NUMBER},
        {"Scratch", COLUMN_NUMBER},
        {"Spills", COLUMN_NUMBER},
        {"Spilled", COLUMN_NUMBER},
        {"Occupancy %", COLUMN_NUMBER},
        {0},
    };
    struct table table = {columns};
    for (const struct site *kernel = kernels; kernel < kernels + kernel_count; kernel++) {
        const uint64_t *values = kernel->resources.values;
        if (!has_known_resource(&kernel->resources))
            continue;
        add_kernel_name_cells(&table, kernel);
        table_add_count(&table, values[RESOURCE_REGISTERS]);
        table_add_count(&table, values[RESOURCE_SCALAR_REGISTERS]);
        table_add_bytes(&table, values[RESOURCE_SHARED_BYTES]);
        table_add_bytes(&table, values[RESOURCE_SCRATCH_BYTES]);
        table_add_count(&table, values[RESOURCE_SPILLED_REGISTERS]); /* includes vector spills */
        table_add_bytes(&table, values[RESOURCE_SPILLED_BYTES]);
        table_add_count(&table, values[RESOURCE_OCCUPANCY_PERCENT]);
    }
    if (table.cells.count == 0)
        return;
    document_write_heading(document, STYLE_BOLD, "Kernel resources");
    document_write_table(document, &table);
}

/* Returns the order from --sort, or else by time or count. Kernels have no bytes to sort by. */
static enum site_order select_kernel_order(const struct render_options *options,
                                           const struct site_list *kernels)
{
    if (options->has_sort_order && options->order != SORT_BY_BYTES)
        return options->order;
    return has_timed_site(kernels) ? SORT_BY_TIME : SORT_BY_COUNT;
}

void write_kernel_section(struct document *document, const struct summary *summary)
{
    static const struct column columns[] = {
        {"Launches", COLUMN_NUMBER, BAR_PRIMARY},
        {"Device time", COLUMN_NUMBER, BAR_PRIMARY},
        {"Host time", COLUMN_NUMBER, BAR_PRIMARY},
        {"Function", COLUMN_NAME},
        {"Location", COLUMN_PATH},
        {"Kernel", COLUMN_PATH},
        {"Grid", COLUMN_NUMBER},
        {"Block", COLUMN_NUMBER},
        {0},
    };
    if (summary->kernels.count == 0)
        return;
    struct site_list kernels = {0};
    VECTOR_RESERVE(&kernels, summary->kernels.count);
    kernels.count = summary->kernels.count;
    memcpy(kernels.items, summary->kernels.items, kernels.count * sizeof *kernels.items);
    enum site_order order = select_kernel_order(document->options, &kernels);
    sort_sites(&kernels, order);
    size_t shown_count = write_site_heading(document, "Kernels", order, kernels.count);

    struct table table = {columns};
    for (size_t i = 0; i < shown_count; i++) {
        const struct site *kernel = &kernels.items[i];
        add_count_cell(&table, kernel);
        add_time_cells(&table, kernel);
        add_kernel_name_cells(&table, kernel);
        add_range_cell(&table, kernel->grid);
        add_range_cell(&table, kernel->block);
    }
    document_write_table(document, &table);
    for (size_t i = 0; i < summary->runtime_kernels.count; i++) {
        const struct site *kernel = &summary->runtime_kernels.items[i];
        document_write_paragraph(
            document, STYLE_DIM, "Not counted: %s of the runtime-internal kernel%s.",
            format_count_noun(kernel->count, "launch"), format_optional(" ", kernel->name));
    }
    write_resource_table(document, kernels.items, shown_count);
    VECTOR_RELEASE(&kernels);
}

/* Sorts `sites` by `order`, and writes them. */
static void write_transfer_table(struct document *document, const char *title,
                                 struct site_list *sites, enum site_order order)
{
    static const struct column columns[] = {
        {"Bytes", COLUMN_NUMBER, BAR_PRIMARY},
        {"Count", COLUMN_NUMBER},
        {"Device time", COLUMN_NUMBER, BAR_PRIMARY},
        {"Host time", COLUMN_NUMBER, BAR_PRIMARY},
        {"Direction", COLUMN_WORD},
        {"Variable", COLUMN_NAME},
        {"Location", COLUMN_PATH},
        {"Kind", COLUMN_WORD},
        {0},
    };
    if (sites->count == 0)
        return;
    sort_sites(sites, order);
    size_t shown_count = write_site_heading(document, title, order, sites->count);

    struct table table = {columns};
    for (size_t i = 0; i < shown_count; i++) {
        const struct site *site = &sites->items[i];
        uint64_t bytes = site->count || site->bytes ? site->bytes : UNKNOWN;
        const char *location = format_location(site->file, site->line);
        add_rounded_cell(&table, format_bytes(bytes).text, bytes, site->rounded & ROUNDED_BYTES);
        add_count_cell(&table, site);
        add_time_cells(&table, site);
        table_add_cell(&table, get_short_kind_noun(site->kind));
        table_add_cell(&table, site->name);
        table_add_cell(&table, location ? location : site->function);
        table_add_cell(&table, site->role == ROLE_DATA ? NULL : role_keys[site->role]);
    }
    document_write_table(document, &table);
}

void write_transfer_section(struct document *document, const struct summary *summary)
{
    struct site_list data_sites = {0};
    struct site_list internal_sites = {0};
    bool has_bytes = false;
    bool has_counts = false;
    for (size_t i = 0; i < summary->transfers.count; i++) {
        const struct site *site = &summary->transfers.items[i];
        struct site_list *sites = site->role == ROLE_DATA ? &data_sites : &internal_sites;
        *VECTOR_APPEND(sites) = *site;
        has_bytes |= site->bytes != UNKNOWN;
        has_counts |= site->count != UNKNOWN;
    }

    /* Without --sort, there is one table for each order that the log supports. */
    const struct render_options *options = document->options;
    const struct {
        bool is_enabled;
        enum site_order order;
    } tables[] = {
        {options->has_sort_order, options->order},
        {!options->has_sort_order && has_bytes, SORT_BY_BYTES},
        {!options->has_sort_order && has_timed_site(&data_sites), SORT_BY_TIME},
        {!options->has_sort_order && has_counts, SORT_BY_COUNT},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!tables[i].is_enabled)
            continue;
        write_transfer_table(document, "Transfers", &data_sites, tables[i].order);
        if (data_sites.count <= options->max_rows) /* another order would repeat the same rows */
            break;
    }
    write_transfer_table(document, "Runtime-internal transfers", &internal_sites,
                         options->has_sort_order ? options->order : SORT_BY_COUNT);
    VECTOR_RELEASE(&data_sites);
    VECTOR_RELEASE(&internal_sites);
}
