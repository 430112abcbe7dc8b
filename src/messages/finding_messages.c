/* Defines format_NAME_message() for each row of model/findings.def. A missing one is a compile
 * error. */
#include "messages/finding_messages.h"

#include <inttypes.h>

#include "messages/labels.h"
#include "util/format_number.h"
#include "util/message.h"

/* A finding, and the fragments that most messages contain. */
struct finding_fragments {
    const struct summary *summary;
    const struct finding *finding;
    unsigned models;       /* a set of enum event_flag */
    uint64_t count;        /* of operations */
    const char *variable;  /* "u", or "(unnamed data)" */
    const char *locations; /* " at heat.c:13 and 2 other locations", or "" */
    const char *times;     /* `count` as "once" or "12 times" */
    const char *bytes;     /* "1.5 GiB" */
};

static struct finding_message format_host_fallback_message(const struct finding_fragments *parts)
{
    const char *log_text = parts->finding->occurrence.name;
    return (struct finding_message){
        log_text ? format_message("The work ran on the host instead of the GPU: %s", log_text)
                 : "Some constructs launched no kernel, or the runtime found no GPU, so they ran "
                   "on the host.",
        format_message("Check that the job has a GPU and can see it. %s makes this an error.",
                       select_by_model(parts->models, openacc_model_info.require_device_setting,
                                       openmp_model_info.require_device_setting))};
}

static struct finding_message format_zero_byte_map_message(const struct finding_fragments *parts)
{
    return (struct finding_message){
        format_message("%s is mapped with 0 bytes%s (%s), so a kernel that uses it gets no data.",
                       parts->variable, parts->locations, parts->times),
        format_message("If it is used, give it a length above 0, as in %s.",
                       select_by_model(parts->models, "`copy(p[0:n])`", "`map(tofrom: p[0:n])`"))};
}

static struct finding_message format_unmapped_update_message(const struct finding_fragments *parts)
{
    return (struct finding_message){
        format_message(
            "An update of %s%s transferred nothing (%s), as happens when the data is not mapped.",
            parts->variable, parts->locations, parts->times),
        "Map it first with `omp target enter data`. `update from(present: ...)` or "
        "`to(present: ...)` makes this an error."};
}

static struct finding_message format_memory_growth_message(const struct finding_fragments *parts)
{
    return (struct finding_message){
        format_message("Mappings of %s created%s accumulate from step to step: %s, %s total. This "
                       "is a leak.",
                       parts->variable, parts->locations,
                       format_count_noun(parts->count, "mapping"), parts->bytes),
        format_message("Remove each with %s before its host memory is freed.",
                       select_by_model(parts->models, "`acc exit data delete`",
                                       "`omp target exit data map(delete: ...)`"))};
}

static struct finding_message
format_repeated_transfer_message(const struct finding_fragments *parts)
{
    return (struct finding_message){
        format_message("%s is mapped and transferred again around successive kernels, %s%s. A data "
                       "region would save up to %s in %s.",
                       parts->variable, format_count_noun(parts->finding->mapping_count, "time"),
                       parts->locations, parts->bytes, format_count_noun(parts->count, "transfer")),
        format_message("Put %s around the loop, and update only what the host reads or changes.",
                       select_by_model(parts->models, "`acc data`", "`omp target data`"))};
}

static struct finding_message format_round_trip_message(const struct finding_fragments *parts)
{
    uint64_t round_trip_count = parts->count / 2;
    return (struct finding_message){
        format_message("%s is transferred to the host and back to the device%s with no kernel in "
                       "between: %s, %s total.",
                       parts->variable, parts->locations,
                       format_count_noun(round_trip_count, "time"), parts->bytes),
        format_message(
            "Move the host's work on it into a kernel, or give %s only the section that changes.",
            select_by_model(parts->models, "`acc update`", "`omp target update`"))};
}

static struct finding_message
format_repeated_allocation_message(const struct finding_fragments *parts)
{
    return (struct finding_message){
        format_message("%s is allocated and freed repeatedly: %s%s, %s total.", parts->variable,
                       parts->times, parts->locations, parts->bytes),
        format_message("Allocate it once, before the loop, with %s.",
                       select_by_model(parts->models, "`acc enter data create`",
                                       "`omp target enter data map(alloc: ...)`"))};
}

static struct finding_message format_unused_transfer_message(const struct finding_fragments *parts)
{
    return (struct finding_message){
        format_message("%s is transferred to the device%s, and is overwritten or removed before "
                       "any logged kernel runs: %s, %s total.",
                       parts->variable, parts->locations, parts->times, parts->bytes),
        format_message("Unless a library such as cuBLAS or MPI reads it on the device, remove the "
                       "transfer, or use %s.",
                       select_by_model(parts->models, "`create`", "`map(alloc: ...)`"))};
}

static struct finding_message
format_unused_allocation_message(const struct finding_fragments *parts)
{
    return (struct finding_message){
        format_message(
            "%s is allocated%s, and is freed before any logged kernel runs: %s, %s total.",
            parts->variable, parts->locations, parts->times, parts->bytes),
        format_message("Unless a library such as cuBLAS or MPI uses it, remove it from %s.",
                       select_by_model(parts->models, "its data clause", "its map clause"))};
}

/* The warning is about one variable. The informational finding is about the whole run. */
static struct finding_message format_tiny_transfers_message(const struct finding_fragments *parts)
{
    struct number_string count = format_count(parts->count);
    struct number_string mean_bytes = format_bytes(parts->finding->occurrence.bytes / parts->count);
    return (struct finding_message){
        parts->finding->is_warning
            ? format_message("%s is moved%s in %s transfers of %s on average, many per kernel.",
                             parts->variable, parts->locations, count.text, mean_bytes.text)
            : format_message("Most transfers are tiny: %s of them, of %s on average. The most "
                             "frequent is of %s%s.",
                             count.text, mean_bytes.text, parts->variable, parts->locations),
        format_message("Each transfer has a fixed cost. Pack the data into one buffer, or transfer "
                       "one section with a single %s.",
                       select_by_model(parts->models, "`acc update`", "`omp target update`"))};
}

static struct finding_message format_serial_kernel_message(const struct finding_fragments *parts)
{
    return (struct finding_message){
        format_message("Each launch of %s is %s, so nearly all of the GPU is idle (%s).",
                       format_kernel_label(&parts->finding->occurrence),
                       parts->finding->block == 1 ? "a single thread" : "a single block",
                       format_count_noun(parts->count, "launch")),
        format_message(
            "If it has a loop, parallelize it with %s, and read the compiler's remarks on it.",
            select_by_model(parts->models, "`acc parallel loop`",
                            "`omp target teams distribute parallel for`"))};
}

static struct finding_message format_register_spill_message(const struct finding_fragments *parts)
{
    const struct finding *finding = parts->finding;
    uint64_t register_count = finding->resources.values[RESOURCE_SPILLED_REGISTERS];
    uint64_t spilled_bytes = finding->resources.values[RESOURCE_SPILLED_BYTES];
    const char *spills =
        register_count == UNKNOWN
            ? format_message("%s per thread to memory", format_bytes(spilled_bytes).text)
            : format_count_noun(register_count,
                                finding->is_warning ? "register" : "scalar register");
    return (struct finding_message){
        format_message("The compiler spilled %s in %s (%s).", spills,
                       format_kernel_label(&finding->occurrence),
                       format_count_noun(parts->count, "launch")),
        format_message("Split the kernel, shrink its private arrays, or lower %s.",
                       select_by_model(parts->models, "`vector_length`", "`thread_limit`"))};
}

static struct finding_message format_still_mapped_message(const struct finding_fragments *parts)
{
    const char *location_suffix = format_location_suffix(&parts->finding->occurrence);
    bool has_steps = parts->summary->loop.step_count != UNKNOWN;
    return (struct finding_message){
        format_message("%s in %s %s still mapped at the end; the largest is %s, mapped%s.",
                       parts->bytes, format_count_noun(parts->count, "mapping"),
                       parts->count == 1 ? "is" : "are", parts->variable,
                       *location_suffix ? location_suffix : " at an unknown location"),
        format_message("Add %s, unless it is a global or a pool.%s",
                       select_by_model(parts->models, "`acc exit data`", "`omp target exit data`"),
                       has_steps ? " It does not grow from step to step." : "")};
}

static struct finding_message format_rank_outlier_message(const struct finding_fragments *parts)
{
    const struct finding *finding = parts->finding;
    bool is_launch_count = finding->occurrence.kind == EVENT_LAUNCH;
    struct number_string (*format_value)(uint64_t) = is_launch_count ? format_count : format_bytes;
    uint64_t outlier_count = finding->outlier_rank_count;
    return (struct finding_message){
        format_message("Rank %" PRIu64 " has %s %s, against a median of %s%s.",
                       finding->outlier.rank, format_value(finding->outlier.value).text,
                       is_launch_count ? "launches" : "of transfers",
                       format_value(finding->outlier.median).text,
                       outlier_count > 1 ? format_message("; %s are outliers",
                                                          format_count_noun(outlier_count, "rank"))
                                         : ""),
        format_message("Check its share of the work and its GPU; --rank %" PRIu64
                       " shows only this rank.",
                       finding->outlier.rank)};
}

static struct finding_message (*const formatters[FINDING_COUNT])(
    const struct finding_fragments *parts) = {
#define FINDING(id, name, key, flags) [id] = format_##name##_message,
#include "model/findings.def"
#undef FINDING
};

static const char *format_finding_locations(const struct finding *finding)
{
    const char *first = format_location_suffix(&finding->occurrence);
    if (finding->location_count <= 1 || !finding->occurrence.file)
        return first;
    return format_message("%s and %s", first,
                          format_count_noun(finding->location_count - 1, "other location"));
}

static struct finding_message format_stored_finding(const struct finding *finding)
{
    const char *text = finding->stored_message.text;
    if (finding->other_summary_count > 0)
        text = format_message("%s Also in %s.", text,
                              format_count_noun(finding->other_summary_count, "other summary"));
    return (struct finding_message){text, finding->stored_message.fix};
}

struct finding_message format_finding_message(const struct summary *summary,
                                              const struct finding *finding)
{
    if (finding->stored_message.text)
        return format_stored_finding(finding);
    const struct occurrence *occurrence = &finding->occurrence;
    return formatters[finding->id](&(struct finding_fragments){
        .summary = summary,
        .finding = finding,
        .models = finding->models,
        .count = occurrence->count,
        .variable = occurrence->name ? occurrence->name : "(unnamed data)",
        .locations = format_finding_locations(finding),
        .times = occurrence->count == 1 ? "once" : format_count_noun(occurrence->count, "time"),
        .bytes = format_message("%s", format_bytes(occurrence->bytes).text),
    });
}

const struct finding *find_host_fallback(const struct summary *summary)
{
    for (size_t i = 0; i < summary->findings.count; i++) {
        if (summary->findings.items[i].id == FINDING_HOST_FALLBACK)
            return &summary->findings.items[i];
    }
    return NULL;
}
