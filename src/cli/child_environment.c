#include "cli/child_environment.h"

#include <stdlib.h>

#include "cli/job_files.h"
#include "model/runtime_info.h"
#include "offlog/error.h"
#include "util/checked_math.h"
#include "util/intern.h"
#include "util/string_buffer.h"

enum offload_mode { OFFLOAD_MANDATORY, OFFLOAD_DISABLED };

static const char *const offload_modes[] = {
    [OFFLOAD_MANDATORY] = "mandatory",
    [OFFLOAD_DISABLED] = "disabled",
};

static const char *const detail_levels[DETAIL_LEVEL_COUNT] = {
    [DETAIL_LOW] = "low",
    [DETAIL_NORMAL] = "normal",
    [DETAIL_HIGH] = "high",
};

static struct {
    const char *detail, *times, *profile, *offload;
    size_t detail_level; /* enum detail_level */
    size_t offload_mode; /* enum offload_mode, if `offload` is not NULL */
} options = {.detail_level = DETAIL_NORMAL};

const struct option_spec logging_option_specs[] = {
    {.help = "Logging"},
    {"detail", 0, "LEVEL", "{choices} (default: normal)", &options.detail,
     .choices = KEY_LIST_INIT(detail_levels), .choice_index = &options.detail_level},
    {"times", 0, NULL, "log device times, if the runtime can", &options.times},
    {"profile", 0, "FILE", "write a profile with times, if the runtime can", &options.profile,
     .value_kind = VALUE_PATH},
    {"offload", 0, "MODE", "make offloading {choices}", &options.offload,
     .choices = KEY_LIST_INIT(offload_modes), .choice_index = &options.offload_mode},
    {0},
};

const char *get_profile_pattern(void)
{
    return options.profile;
}

/* Assigns `value` to each name of `variable`, or to none if it is NULL. If the user has set any of
 * the names, appends the user's assignments instead. */
static void append_variable(struct env_assignment_list *list, const struct env_variable *variable,
                            const char *value)
{
    bool is_user_set = false;
    for (const char *const *name = variable->names; *name; name++)
        is_user_set |= getenv(*name) != NULL;
    const char *description = variable->description;
    for (const char *const *name = variable->names; *name; name++) {
        const char *effective_value = is_user_set ? getenv(*name) : value;
        if (!effective_value)
            continue;
        *VECTOR_APPEND(list) =
            (struct env_assignment){*name, effective_value, description, is_user_set};
        description = NULL;
    }
}

static bool is_purpose_selected(enum env_purpose purpose)
{
    return purpose == ENV_LOGGING || (purpose == ENV_TIMES && options.times) ||
           (purpose == ENV_PROFILE && options.profile);
}

/* Returns the value that the options select for `variable` in `rank`, or NULL. */
static const char *select_value(const struct env_variable *variable, uint64_t rank)
{
    const char *value = variable->values[options.detail_level];
    bool is_path = !value && variable->purpose == ENV_PROFILE;
    return is_path ? expand_rank_placeholder(options.profile, rank) : value;
}

/* Warns if the user has given `variable` a value that disables the log or makes it incomplete. */
static void validate_user_value(const struct env_variable *variable)
{
    const char *value = getenv(variable->names[0]);
    const char *message = value && variable->validate ? variable->validate(value) : NULL;
    bool enables_log = variable->purpose == ENV_LOGGING && variable->values[DETAIL_LOW];
    if (value && enables_log && strcmp(value, "0") == 0)
        message = "disables that runtime's log";
    if (message)
        report_error("warning: %s=%s %s", variable->names[0], value, message);
}

static void append_offload_variables(struct env_assignment_list *list)
{
    *VECTOR_APPEND(list) =
        (struct env_assignment){"OMP_TARGET_OFFLOAD", offload_modes[options.offload_mode],
                                "OpenMP: whether running on the host is an error or is forced"};
    if (options.offload_mode == OFFLOAD_DISABLED)
        *VECTOR_APPEND(list) =
            (struct env_assignment){"ACC_DEVICE_TYPE", "host", "OpenACC: runs on the host"};
}

struct env_assignment_list list_logging_assignments(uint64_t rank)
{
    struct env_assignment_list list = {0};
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        const struct env_variable *variable = runtime_infos[runtime]->env_variables;
        for (; variable && variable->names[0]; variable++) {
            if (is_purpose_selected(variable->purpose))
                append_variable(&list, variable, select_value(variable, rank));
            if (rank == UNKNOWN || rank == 0)
                validate_user_value(variable);
        }
    }
    if (options.offload)
        append_offload_variables(&list);
    return list;
}

const char *enable_logging(uint64_t rank)
{
    struct env_assignment_list list = list_logging_assignments(rank);
    struct string_buffer words = {0};
    for (size_t i = 0; i < list.count; i++) {
        const struct env_assignment *assignment = &list.items[i];
        if (!assignment->is_user_set)
            setenv(assignment->name, assignment->value, true);
        /* The value is truncated at a blank, after which it would read as another assignment. */
        buffer_printf(&words, "%s%s=%.*s", i ? " " : "", assignment->name,
                      (int)strcspn(assignment->value, " \t"), assignment->value);
    }
    const char *text = intern_name(buffer_get_view(&words));
    buffer_release(&words);
    VECTOR_RELEASE(&list);
    return text ? text : "";
}
