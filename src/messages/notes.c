/* Defines NAME_message for each row of model/notes.def. A missing one is a compile error. */
#include "messages/notes.h"

#include "messages/labels.h"
#include "util/format_number.h"
#include "util/message.h"

static const char host_fallback_message[] =
    "The runtime found no usable GPU, or ran some constructs on the host.";
static const char nonfatal_error_message[] =
    "The runtime printed an error that did not end the run.";
static const char truncated_line_message[] =
    "The last line has no newline and may be truncated, so a size or name at its end was not used "
    "and its operation may be missing. If the line is complete, add the newline.";
static const char interleaved_message[] =
    "Threads or unlabeled ranks interleave, or lines were removed. The totals shown are correct, "
    "but some operations cannot be attributed to a variable, source line or time. Label ranks with "
    "srun -l, mpirun --tag-output or mpiexec -prepend-rank.";
static const char size_mismatch_message[] =
    "The items of a transfer add up to more than the runtime's own total for it, so the bytes are "
    "reported as unknown.";
static const char transfer_without_direction_message[] =
    "Some transfers are logged without their direction, so they are in no total.";
static const char unsupported_trace_message[] =
    "The log contains a debug trace from which nothing is counted.";
static const char one_thread_profile_message[] =
    "The profile covers only the first thread, so it misses launches from other threads and nowait "
    "constructs.";
static const char warning_message[] = "The log has warnings.";
static const char wrapped_line_message[] =
    "Some operation lines are incomplete, as when a log is wrapped or truncated at a fixed width, "
    "so the totals are lower bounds. Use the unmodified log.";
static const char split_line_message[] =
    "Some operation lines were split by other output, as when a launcher interleaves ranks in "
    "mid-line, so the affected totals are lower bounds. Label the ranks, or write one file per rank.";
static const char uniq_counts_message[] =
    "Lines start with a count, as from uniq -c. Each is counted once, so the totals are lower "
    "bounds. Use the unmodified log.";
static const char line_numbers_message[] =
    "The numbers at the start of the lines only increase, so they are treated as line numbers, not "
    "as ranks.";
static const char unlogged_allocations_message[] =
    "Data was transferred to or from device memory outside every logged mapping, such as that of "
    "omp_target_alloc, a device global or a firstprivate array, so the device memory totals are "
    "lower bounds.";
static const char matched_profile_message[] =
    "A profile has the same launches as a log, so it is treated as the same run and adds only times.";
static const char binary_file_message[] = "Binary files in a directory were skipped.";
static const char duplicate_file_message[] = "Duplicate paths to an input file were skipped.";
static const char tool_attached_message[] = "An OMPT tool attached.";
static const char no_tool_message[] = "No OMPT tool attached.";
static const char overlong_line_message[] =
    "Lines with more than 1 MiB or 64 records, which were read only in part";
static const char embedded_summary_message[] = ""; /* never reported */

static const char *const note_messages[NOTE_COUNT] = {
#define NOTE(flag, name, key, attributes) [flag##_INDEX] = name##_message,
#include "model/notes.def"
#undef NOTE
};

/* Returns the sentences that the runtimes add to `note`, each after a space. */
static const char *format_runtime_advice(enum note_flag note)
{
    const char *text = "";
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        const struct note_advice *advice = runtime_infos[runtime]->note_advice;
        for (; advice && advice->note; advice++) {
            if (advice->note == note)
                text = format_message("%s %s", text, advice->text);
        }
    }
    return text;
}

/* Returns a sentence, after a space, that quotes `line`. */
static const char *format_first_line(const struct summary *summary, struct log_reference line)
{
    return format_message(" The first is %s: %s",
                          format_log_location(summary, line.input, line.log_line), line.text);
}

/* Returns the end of a note's message, which its enum note_attribute selects. */
static const char *format_note_details(const struct summary *summary, enum note_index index)
{
    unsigned attributes = note_infos[index].attributes;
    struct log_reference first_line = summary->note_lines[index];
    if (attributes & NOTE_SHOWS_FIRST_LINE && first_line.text)
        return format_first_line(summary, first_line);
    if (attributes & NOTE_SHOWS_FIRST_PATH)
        return format_optional(" The first is ", first_line.text);
    if (attributes & NOTE_SHOWS_OVERLONG_COUNT)
        return format_message(": %s.", summary->overlong_line_count == UNKNOWN
                                           ? "at least 1"
                                           : format_count(summary->overlong_line_count).text);
    return "";
}

static struct note make_unrecognized_lines_note(const struct summary *summary)
{
    const struct unrecognized_lines *lines = &summary->unrecognized;
    struct log_reference first_line = {lines->first_text, summary->unrecognized_input,
                                       lines->first_log_line};
    const char *message =
        format_message("%s %s not recognized, so any total that %s may add to is a lower bound.%s",
                       format_count_noun(lines->count, "runtime line"),
                       lines->count == 1 ? "was" : "were", lines->count == 1 ? "it" : "they",
                       first_line.text ? format_first_line(summary, first_line)
                                       : format_optional(" ", lines->stored_location));
    return (struct note){UNRECOGNIZED_LINES_NOTE_KEY, message, first_line};
}

struct note_list collect_notes(const struct summary *summary)
{
    struct note_list notes = {0};
    for (enum note_index index = 0; index < NOTE_COUNT; index++) {
        enum note_flag flag = 1U << index;
        if (!(summary->note_flags & flag) || !note_infos[index].key)
            continue;
        const char *message =
            format_message("%s%s%s", note_messages[index], format_runtime_advice(flag),
                           format_note_details(summary, index));
        notes.items[notes.count++] =
            (struct note){note_infos[index].key, message, summary->note_lines[index]};
    }
    if (summary->unrecognized.count > 0)
        notes.items[notes.count++] = make_unrecognized_lines_note(summary);
    return notes;
}
