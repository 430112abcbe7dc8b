/* What the later stages know about Cray CCE: its settings, advice and capabilities. */
#include "grammars/common/clang_kernel_name.h"
#include "pattern/grammar.h"

/* Decodes a `name` of the form ROUTINE_$ck_L<line>_<n> or ROUTINE$MODULE_$ck_L<line>_<n> (Fortran),
 * FUNCTION$ck_L<line>_<n> (C before the Clang front end), or Clang's form. */
static struct kernel_origin decode_kernel_name(struct string_view name)
{
    const char *marker = view_find(name, "$ck_L");
    if (!marker)
        return decode_clang_kernel_name(name);

    struct kernel_origin origin = {.function = {name.start, marker}, .line = UNKNOWN};
    if (view_ends_with(origin.function, "_"))
        origin.function.end--;
    const char *separator = view_find(origin.function, "$");
    if (separator) {
        origin.module = (struct string_view){separator + 1, origin.function.end};
        origin.function.end = separator;
    }
    struct string_view line_text = {marker + strlen("$ck_L"), name.end};
    origin.line = consume_number(&line_text);
    return origin;
}

static const char *validate_debug_file(const char *value)
{
    return strcmp(value, "stderr") != 0 ? "redirects Cray's log away from stderr" : NULL;
}

static const struct env_variable env_variables[] = {
    {{"CRAY_ACC_DEBUG"},
     {"1", "2", "3"},
     "Cray: 1 logs launches and bytes, 2 adds variables, and 3 adds addresses"},
    {{"CRAY_ACC_PRESENT_DUMP_SAVE_NAMES"},
     {[DETAIL_HIGH] = "1"},
     "Cray: names the variables in a dump of the present table"},
    {{"CRAY_ACC_FORCE_EARLY_INIT"},
     {[DETAIL_HIGH] = "1"},
     "Cray: initializes the GPU at program start, so that a failure is reported immediately"},
    {{"CRAY_ACC_DEBUG_FILE"}, .purpose = ENV_NEVER, .validate = validate_debug_file},
    {{NULL}},
};

static const struct fix_suggestion fix_suggestions[] = {
    {"requires unified_shared_memory", "On an AMD GPU, set HSA_XNACK=1."},
    {"non contiguous transfer",
     "A strided section cannot be transferred. Map the whole array, or pack the section into a buffer."},
    {"INVALID_VALUE",
     "A transfer had an invalid pointer or size. Check the bounds in the clause, and that the data is allocated."},
    {"Large args",
     "The kernel has too many arguments. Map large private arrays and structs instead."},
    {"Assertion",
     "The runtime encountered an unsupported case, often a map modifier. Simplify the directive, and report it to HPE."},
    {0},
};

const struct runtime_info cray_runtime_info = {
    .name = "cray",
    .title = "Cray CCE",
    .launch_setting = "CRAY_ACC_DEBUG=1",
    .transfer_setting = "CRAY_ACC_DEBUG=2",
    .allocation_setting = "CRAY_ACC_DEBUG=2",
    .full_setting = "CRAY_ACC_DEBUG=2",
    .logs_waits = true,
    .synchronize_advice = "build with -h acc_model=auto_async_none",
    .architecture_advice = "the craype-accel module for it",
    .history_advice = "host addresses need CRAY_ACC_DEBUG=3",
    .env_variables = env_variables,
    .fix_suggestions = fix_suggestions,
    .decode_kernel_name = decode_kernel_name,
};
