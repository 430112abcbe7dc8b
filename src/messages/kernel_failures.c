/* Identifies the kernel that failed, or the candidates for it. */
#include "messages/kernel_failures.h"

#include <inttypes.h>

#include "messages/finding_messages.h"
#include "messages/labels.h"
#include "util/message.h"

/* A faulting address below this is an offset from a null pointer. */
enum { NULL_OFFSET_LIMIT_BYTES = 1024 * 1024 };

static const char *format_kernel_site_label(const struct site *site)
{
    struct occurrence kernel = make_site_occurrence(site);
    return format_kernel_label(&kernel);
}

/* Returns the interned `name`, after its function and location if the summary has them. */
static const char *format_named_kernel(const struct summary *summary, const char *name)
{
    for (size_t i = 0; i < summary->kernels.count; i++) {
        const struct site *site = &summary->kernels.items[i];
        if (site->name == name && !get_kernel_name_unless_located(name, site->function, site->line))
            return format_message("%s (%s)", format_kernel_site_label(site), name);
    }
    return name;
}

/* Appends each kernel with a device time of 0, and returns whether there is one. A timing table
 * that is printed as the process exits has no time for a kernel that did not finish. */
static bool add_unfinished_kernels(const struct failure_context *context)
{
    const struct summary *summary = context->summary;
    bool has_unfinished_kernel = false;
    for (size_t i = 0; i < summary->kernels.count; i++) {
        const struct site *site = &summary->kernels.items[i];
        if (site->time_ns[TIME_DEVICE] != 0 || site->time_ns[TIME_HOST] != UNKNOWN)
            continue;
        explanation_add_line(context->explanation,
                             "The candidate kernel is %s: the timing table gives it no time (%s).",
                             format_kernel_site_label(site),
                             format_log_location(summary, site->input, site->log_line));
        has_unfinished_kernel = true;
    }
    return has_unfinished_kernel;
}

/* Appends `diagnosis->in_flight_kernels`, which must not be empty. */
static void add_in_flight_kernels(const struct failure_context *context)
{
    const struct diagnosis *diagnosis = context->diagnosis;
    const struct occurrence_list *kernels = &diagnosis->in_flight_kernels;
    if (kernels->count == 1 && kernels->items[0].count == 1 && !diagnosis->has_more_in_flight) {
        explanation_add_line(
            context->explanation,
            diagnosis->all_synchronized
                ? "Every logged kernel had completed; the last was %s (%s). The cause may be a "
                  "library's kernel or a transfer."
                : "The candidate kernel is %s (%s), the only one not known to have completed.",
            format_kernel_label(&kernels->items[0]),
            format_occurrence_log_location(context->summary, &kernels->items[0]));
        return;
    }
    explanation_add_line(context->explanation,
                         "Any kernel launched since the last completed wait may be the cause, and "
                         "the last one often is not. The %scandidate kernels, latest first:",
                         diagnosis->has_more_in_flight ? "most recent " : "");
    for (size_t i = 0; i < kernels->count; i++) {
        const struct occurrence *kernel = &kernels->items[i];
        const char *count = kernel->count > 1 ? format_count_noun(kernel->count, "launch") : NULL;
        explanation_add_list_item(context->explanation, "%s%s (%s)", format_kernel_label(kernel),
                                  format_optional(", ", count),
                                  format_occurrence_log_location(context->summary, kernel));
    }
}

/* Appends where the fault was reported, for a log that shows no candidate kernel. */
static void add_fault_location(const struct failure_context *context)
{
    const struct source_location *source = context->error->location;
    const char *location = source ? format_location(source->file, source->line) : NULL;
    if (location)
        explanation_add_line(context->explanation,
                             "The fault was reported at %s. The candidate is that construct's "
                             "kernel or, with asynchronous launches, an earlier one.",
                             location);
    else
        explanation_add_line(context->explanation,
                             "A kernel made an invalid memory access, and the log does not show "
                             "which. A fault is reported at the next wait or transfer, not where "
                             "it happened.");
    add_logging_advice(context, METRIC_LAUNCHES, "which kernels were running");
}

static void add_candidate_kernels(const struct failure_context *context)
{
    if (context->diagnosis->in_flight_kernels.count > 0)
        add_in_flight_kernels(context);
    else if (!add_unfinished_kernels(context))
        add_fault_location(context);
    if (context->summary->note_flags & NOTE_INTERLEAVED)
        explanation_add_line(context->explanation,
                             "Threads or unlabeled ranks interleave, so a kernel of another thread "
                             "or rank may have been running too.");
}

static void add_faulting_address(const struct failure_context *context)
{
    const struct diagnosis *diagnosis = context->diagnosis;
    uint64_t address = diagnosis->details.requested.address;
    if (address < NULL_OFFSET_LIMIT_BYTES)
        explanation_add_line(context->explanation,
                             "The address 0x%" PRIx64 " is a null pointer plus an index.", address);
    else if (diagnosis->match == MATCH_DEVICE_MEMORY)
        explanation_add_line(
            context->explanation, "The address was the device memory of %s, and removed%s on %s.",
            format_matched_mapping(context), format_location_suffix(&diagnosis->removal),
            format_occurrence_log_location(context->summary, &diagnosis->removal));
    else if (diagnosis->match != MATCH_NONE)
        explanation_add_line(context->explanation,
                             "The address is a host address, in %s: the kernel dereferenced a "
                             "pointer that was not attached.",
                             format_matched_mapping(context));
}

static const char *format_device_fault_fix(const struct failure_context *context)
{
    if (context->diagnosis->empty_maps.count > 0)
        return format_message(
            "Give each pointer a length above 0, as in %s.",
            select_by_model(context->models, "`copy(p[0:n])`", "`map(tofrom: p[0:n])`"));
    const char *advice = context->diagnosis->has_async_in_flight && context->runtime
                             ? context->runtime->synchronize_advice
                             : NULL;
    return format_message(
        "Check the kernel's indices, and that all the data that it points to is mapped.%s",
        advice ? format_message(" To isolate it, %s.", advice) : "");
}

void explain_device_fault(const struct failure_context *context)
{
    const struct diagnosis *diagnosis = context->diagnosis;
    const struct source_location *unlogged_launch = diagnosis->details.unlogged_launch;
    if (diagnosis->details.kernel)
        explanation_add_line(context->explanation, "The runtime names the kernel: %s.",
                             format_named_kernel(context->summary, diagnosis->details.kernel));
    else if (unlogged_launch)
        explanation_add_line(context->explanation,
                             "The candidate is the kernel at %s: its data was being set up, and "
                             "the runtime logs such a launch only after it completes.",
                             format_location(unlogged_launch->file, unlogged_launch->line));
    else
        add_candidate_kernels(context);
    for (size_t i = 0; i < diagnosis->empty_maps.count; i++) {
        const struct occurrence *map = &diagnosis->empty_maps.items[i];
        explanation_add_line(context->explanation,
                             "Just before, %s was mapped with 0 bytes%s (%s).",
                             map->name ? map->name : "unnamed data", format_location_suffix(map),
                             format_occurrence_log_location(context->summary, map));
    }
    add_faulting_address(context);
    context->explanation->fix = format_device_fault_fix(context);
}

void explain_rejected_launch(const struct failure_context *context)
{
    const char *kernel = context->diagnosis->details.kernel;
    explanation_add_line(
        context->explanation, "The launch%s was rejected, so the kernel did not run.",
        format_optional(" of ", kernel ? format_named_kernel(context->summary, kernel) : NULL));
    add_preceding_operation(context);
    context->explanation->fix = format_message(
        "It likely needs more threads, registers or shared memory than a block can have. "
        "Lower %s, or split the kernel.",
        select_by_model(context->models, "`vector_length` and `num_workers`", "`thread_limit`"));
}

void explain_unusable_device(const struct failure_context *context)
{
    struct explanation *explanation = context->explanation;
    bool is_device_missing = context->error->cause == CAUSE_NO_DEVICE;
    explanation_add_line(explanation, "%s: %s.",
                         context->diagnosis->launch_count ? "This construct did not run"
                                                          : "Nothing ran on the device",
                         is_device_missing ? "the requested GPU is not available"
                                           : "the program has no code that this GPU can load");
    const struct finding *fallback = find_host_fallback(context->summary);
    if (fallback && fallback->occurrence.name)
        explanation_add_line(
            explanation, "The reason is on %s: %s",
            format_occurrence_log_location(context->summary, &fallback->occurrence),
            fallback->occurrence.name);
    add_preceding_operation(context);
    if (is_device_missing)
        explanation->fix =
            format_message("Check that the job has a GPU, and that %s does not hide it.",
                           device_visibility_variables);
    else if (context->runtime && context->runtime->architecture_advice)
        explanation->fix = format_message("Check that a GPU is visible, and build for it with %s.",
                                          context->runtime->architecture_advice);
}
