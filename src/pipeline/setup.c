/* Creates a pipeline: lists its inputs and compiles its options. */
#include "io/file_ranks.h"
#include "io/input_list.h"
#include "offlog/error.h"
#include "pipeline/pipeline_internal.h"
#include "util/alloc.h"
#include "util/path.h"

bool is_stdin_operand(const char *path)
{
    return is_stdin_path(path) || strcmp(path, "/dev/stdin") == 0;
}

const char *get_default_scanner_name(void)
{
    return scanner_get_name(scanner_find(NULL));
}

/* Fills `pipeline->inputs`. Reports an error and returns false if one of `paths` is a directory
 * without files. */
static bool list_inputs(struct pipeline *pipeline, char *const *paths, size_t path_count)
{
    struct input_list *inputs = &pipeline->inputs;
    bool is_valid = true;
    for (size_t i = 0; i < path_count; i++) {
        size_t previous_count = inputs->count;
        input_list_add(inputs, is_stdin_operand(paths[i]) ? STDIN_PATH : paths[i]);
        if (inputs->count == previous_count) {
            report_error("the directory '%s' contains no files", paths[i]);
            is_valid = false;
        }
    }
    input_list_remove_duplicates(inputs);
    pipeline->first_free_rank = input_list_find_ranks(inputs);
    pipeline->is_one_named_file =
        path_count == 1 && inputs->count == 1 && strcmp(inputs->items[0].path, paths[0]) == 0;
    if (path_count == 0)
        input_list_add(inputs, STDIN_PATH);
    return is_valid;
}

/* Sets `pipeline->scanner`. If `options.scanner_name` is invalid, reports an error, selects the
 * default scanner for pipeline_echo() and returns false. */
static bool select_scanner(struct pipeline *pipeline)
{
    const char *name = pipeline->options.scanner_name;
    pipeline->scanner = scanner_find(name);
    if (pipeline->scanner)
        return true;
    report_error("invalid value '%s' for OFFLOG_SIMD: expected one of avx2, sse2, neon or portable "
                 "that this CPU supports",
                 name);
    pipeline->scanner = scanner_find(NULL);
    return false;
}

/* Compiles --prefix, the filters and --step. Returns false if one is invalid. */
static bool compile_expressions(struct pipeline *pipeline)
{
    const struct pipeline_options *options = &pipeline->options;
    if (options->prefix_expression)
        pipeline->prefix = user_prefix_new(options->prefix_expression);
    pipeline->filter = filter_new(options->filter_expressions);
    if (options->step_expression)
        pipeline->step_marker = step_marker_new(options->step_expression);
    return pipeline->filter && (pipeline->prefix || !options->prefix_expression) &&
           (pipeline->step_marker || !options->step_expression);
}

struct pipeline *pipeline_new(char *const *paths, size_t path_count,
                              const struct pipeline_options *options, bool *is_valid)
{
    struct pipeline *pipeline = xcalloc(1, sizeof *pipeline);
    pipeline->options = *options;
    *is_valid &= list_inputs(pipeline, paths, path_count);
    *is_valid &= select_scanner(pipeline);
    *is_valid &= compile_expressions(pipeline);
    return pipeline;
}

void pipeline_free(struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    input_list_release(&pipeline->inputs);
    filter_free(pipeline->filter);
    step_marker_free(pipeline->step_marker);
    user_prefix_free(pipeline->prefix);
    free(pipeline);
}

const struct input_list *pipeline_get_inputs(const struct pipeline *pipeline)
{
    return &pipeline->inputs;
}
