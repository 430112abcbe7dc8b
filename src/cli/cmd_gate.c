/* offlog gate: checks a run against rules, to pass or fail a CI job. */
#include "cli/child_environment.h"
#include "cli/commands.h"
#include "cli/input_set.h"
#include "cli/job_files.h"
#include "cli/output_file.h"
#include "cli/report_output.h"
#include "cli/terminal.h"
#include "offlog/gate.h"

static struct {
    const char *format, *baseline, *tolerance, *rules;
    struct option_values max, min, deny, allow, path_map;
    size_t format_index; /* in report_formats */
} options = {.format_index = DEFAULT_REPORT_FORMAT};

static struct key_list get_gate_format_keys(void)
{
    return report_get_format_keys(REPORT_GATE);
}

/* The gate configuration validates --deny and --allow, since a rule file has the same values. */
static const struct option_spec option_specs[] = {
    {.help = "Rules"},
    {"max", 0, "LIMIT", "fail above LIMIT; may be repeated", .values = &options.max},
    {"min", 0, "LIMIT", "fail below LIMIT; may be repeated", .values = &options.min},
    {"deny", 0, "FINDING", "fail on this finding, or on 'warnings'; may be repeated",
     .values = &options.deny, .choices = KEY_LIST_INIT(denial_keys)},
    {"allow", 0, "CHECK", "disable a check, such as no-launches; may be repeated",
     .values = &options.allow, .choices = KEY_LIST_INIT(check_infos)},
    {"baseline", 0, "INPUT", "fail on more cost or less work than in this run", &options.baseline,
     .value_kind = VALUE_PATH},
    {"tolerance", 0, "N%", "allowed deviation from the baseline's totals (default: 0)",
     &options.tolerance},
    {"rules", 0, "FILE", "read rules from a JSON file", &options.rules, .value_kind = VALUE_PATH},
    {.help = "Report"},
    {"format", 0, "FORMAT", "{choices} (default: text)", &options.format,
     .get_choices = get_gate_format_keys, .choice_index = &options.format_index},
    {"path-map", 0, "FROM=TO", "map a build directory to its path in the repository",
     .values = &options.path_map},
    {.include = report_option_specs},
    {.include = logging_option_specs},
    {.help = "Filters"},
    {.include = name_filter_option_specs},
    {.include = filter_option_specs},
    {.include = input_option_specs},
    {0},
};

struct gate_context {
    struct gate_config config;
    struct job job; /* `argv` is NULL if the gate reads logs */
    struct input_set inputs;
    struct input_set baseline; /* zeroed unless `config.baseline_path` is set */
    struct render_options render_options;
};

static bool add_maximum(struct gate_config *config, const char *argument)
{
    return gate_config_add_threshold_argument(config, true, argument);
}

static bool add_minimum(struct gate_config *config, const char *argument)
{
    return gate_config_add_threshold_argument(config, false, argument);
}

/* Calls `add_value` for each of `values`, and returns whether all are valid. */
static bool add_values(struct gate_config *config,
                       bool (*add_value)(struct gate_config *, const char *),
                       const struct option_values *values)
{
    bool is_valid = true;
    for (size_t i = 0; i < values->count; i++)
        is_valid &= add_value(config, values->items[i]);
    return is_valid;
}

/* Loads the rule file. The options then add to its lists, and replace its single values. */
static bool load_config(struct gate_config *config)
{
    bool is_valid = !options.rules || gate_config_load(config, options.rules);
    is_valid &= add_values(config, add_maximum, &options.max);
    is_valid &= add_values(config, add_minimum, &options.min);
    is_valid &= add_values(config, gate_config_deny, &options.deny);
    is_valid &= add_values(config, gate_config_allow, &options.allow);
    is_valid &= add_values(config, gate_config_add_path_mapping, &options.path_map);
    is_valid &= !options.tolerance || gate_config_set_tolerance(config, options.tolerance);
    if (options.baseline)
        config->baseline_path = options.baseline;
    if (common_options.step)
        config->step_expression = common_options.step;
    return is_valid && gate_config_validate(config);
}

/* Reports an error, clears `input_options->save` and returns false if -o or --save names the rule
 * file. */
static bool protect_rule_file(struct common_options *input_options)
{
    bool is_output = would_overwrite(get_output_path(), options.rules);
    if (!is_output && !would_overwrite(input_options->save, options.rules))
        return true;
    report_error("%s would overwrite the rule file '%s'", is_output ? "-o" : "--save",
                 options.rules);
    input_options->save = NULL;
    return false;
}

/* Reports an error and returns false if `job_argv` is empty, is combined with `operands`, or names
 * an output file. */
static bool check_job_arguments(char *const *job_argv, struct operands operands)
{
    if (!job_argv[0])
        report_error("no command follows the --");
    else if (operands.count > 0)
        report_error("give either the input '%s' or a command, not both", operands.items[0]);
    else
        return check_job_outputs(job_argv, detect_rank(false),
                                 (struct job_output){"-o", get_output_path()},
                                 (struct job_output){"--save", common_options.save});
    return false;
}

/* Reports an error and returns false if the baseline is standard input, or if -o or --save would
 * overwrite it. */
static bool check_baseline_path(struct gate_context *gate)
{
    if (!is_stdin_operand(gate->config.baseline_path))
        return input_set_protect_path(&gate->inputs, gate->config.baseline_path);
    report_error("the baseline cannot be standard input");
    return false;
}

/* Returns the part of the request that the run and its baseline share. */
static struct pipeline_request make_pipeline_request(const struct gate_config *config)
{
    return (struct pipeline_request){
        .allows_unrecognized_lines = gate_config_allows(config, CHECK_UNRECOGNIZED_LINES),
        .allows_truncated_line = gate_config_allows(config, CHECK_TRUNCATED_LINE),
    };
}

static bool read_baseline(struct gate_context *gate)
{
    const char *path = gate->config.baseline_path;
    struct pipeline_request request = make_pipeline_request(&gate->config);
    if (input_set_init_secondary(&gate->baseline, &gate->inputs, path) &&
        input_set_run(&gate->baseline, &request, NULL) && input_set_is_complete(&gate->baseline))
        return true;
    report_error("cannot use '%s' as the baseline", path);
    return false;
}

/* Reports an error and returns false if --profile names the rule file or a file of the baseline. */
static bool check_profile_path(const struct gate_context *gate, struct rank_info rank_info)
{
    const char *path = expand_rank_placeholder(get_profile_pattern(), rank_info.rank);
    const struct pipeline *baseline = gate->baseline.pipeline;
    if (would_overwrite(path, options.rules))
        report_error("--profile would overwrite the rule file '%s'", options.rules);
    else if (path && baseline && input_list_contains(pipeline_get_inputs(baseline), path))
        report_error("--profile would overwrite the input '%s'", path);
    else
        return true;
    return false;
}

/* Returns true in the analysis process, or false if the job cannot be started. */
static bool start_job(struct gate_context *gate)
{
    struct rank_info rank_info = detect_rank(false);
    if (!check_profile_path(gate, rank_info))
        return false;
    enable_logging(rank_info.rank);
    prepare_profile_file(rank_info);
    if (job_start(&gate->job, true) != 0)
        return false;
    input_set_supervise_job(&gate->inputs, NULL, NULL);
    return true;
}

static void write_gate_report(FILE *out, const struct report *report)
{
    report_write_gate(out, report->format, report->data, &report->options);
}

/* Writes the report of `result`, and returns the exit code. */
static enum exit_code output_result(const struct gate_context *gate,
                                    const struct gate_result *result)
{
    struct report report = {write_gate_report, result, &report_formats[options.format_index],
                            gate->render_options};
    if (!output_report(report, gate->inputs.reads_pipe))
        return EXIT_ERROR;
    /* A failure is repeated on stderr, so that it also appears in the CI job's log. */
    if (get_output_path() && result->exit_code != EXIT_OK)
        report_write_gate(stderr, &report_formats[DEFAULT_REPORT_FORMAT], result,
                          &(struct render_options){.width = get_terminal_width(stderr)});
    return result->exit_code;
}

/* Reads the run, evaluates the gate and writes the report. */
static enum exit_code evaluate_inputs(struct gate_context *gate)
{
    struct pipeline_request request = make_pipeline_request(&gate->config);
    request.missing_ranks = MISSING_RANKS_REJECTED;
    if (gate_config_needs_steps(&gate->config))
        request.operation_log = OPERATION_LOG_ALL_STEPS;
    if (!input_set_run(&gate->inputs, &request, NULL))
        return EXIT_ERROR;

    const struct pipeline_result *run = &gate->inputs.result;
    const struct gate_input input = {
        .config = &gate->config,
        .summary = &run->summary,
        .operation_log = run->operation_log,
        .last_step = run->steps.first ? run->steps.last : UNKNOWN,
        .baseline = gate->config.baseline_path ? &gate->baseline.result.summary : NULL,
        .command = gate->job.argv ? gate->job.argv[0] : NULL,
        .wait_status = gate->job.argv ? job_wait(&gate->job) : 0,
        .was_interrupted = input_set_was_interrupted(&gate->inputs),
        .has_write_error = !input_set_is_complete(&gate->inputs),
    };
    struct gate_result result;
    evaluate_gate(&input, &result);
    enum exit_code exit_code = output_result(gate, &result);
    gate_result_release(&result);
    return exit_code;
}

static int execute_gate(const struct command_line *command_line)
{
    struct gate_context gate = {.job.argv = command_line->job_argv};
    struct job *job = gate.job.argv ? &gate.job : NULL;
    struct common_options input_options = common_options;
    bool is_valid = command_line->is_valid;
    is_valid &= !job || check_job_arguments(job->argv, command_line->operands);
    is_valid &= load_config(&gate.config);
    is_valid &= protect_rule_file(&input_options);
    input_options.step = gate.config.step_expression;
    is_valid &= input_set_init(&gate.inputs, command_line->operands, &input_options, job);
    is_valid &= !gate.config.baseline_path || check_baseline_path(&gate);
    is_valid &= parse_row_limit(&gate.render_options);
    is_valid &= check_writable(get_output_path());

    /* An invalid baseline is found before the run, which may take hours. */
    is_valid = is_valid && (!gate.config.baseline_path || read_baseline(&gate));
    is_valid = is_valid && (!job || start_job(&gate));
    enum exit_code exit_code = is_valid ? evaluate_inputs(&gate) : EXIT_ERROR;

    input_set_release(&gate.baseline);
    input_set_release(&gate.inputs);
    gate_config_release(&gate.config);
    return exit_code;
}

const struct command gate_command = {
    .name = "gate",
    .summary = "pass or fail a CI job",
    .usage = {"offlog gate [OPTION...] -- COMMAND [ARGUMENT...]",
              "offlog gate [OPTION...] [INPUT...]"},
    .description =
        "Passes or fails a CI job. It fails on a runtime error, a crash, a log without kernel\n"
        "launches, a fallback to the host, the command's exit status, and any rule below. The exit\n"
        "status is 0 for a pass, 1 for a failure, and 2 if a rule cannot be evaluated, or a rule\n"
        "or filter matches nothing.\n"
        "\n"
        "A LIMIT is METRIC[/step][@REGEX]=VALUE, such as h2d_bytes=1.5GiB or launches@sweep=1.\n"
        "A METRIC is launches, h2d_count, h2d_bytes, d2h_count, d2h_bytes, alloc_count,\n"
        "alloc_bytes, free_count, peak_bytes or live_bytes.",
    .options = option_specs,
    .accepts_job = true,
    .execute = execute_gate,
};
