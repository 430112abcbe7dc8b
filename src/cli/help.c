#include "cli/help.h"

#include "util/json.h"

void write_program_help(FILE *out, const struct command *const *commands)
{
    fputs("usage: offlog COMMAND [OPTION...] [INPUT...]\n"
          "       offlog --version\n"
          "\n"
          "Reads the debug logs of GPU offload runtimes: Cray, NVIDIA HPC SDK, LLVM and GCC.\n"
          "\n",
          out);
    for (; *commands; commands++)
        fprintf(out, "  %-12s%s\n", (*commands)->name, (*commands)->summary);
    fputs("\nSee offlog COMMAND --help for its options.\n", out);
}

void print_command_help(const struct command *command)
{
    for (size_t i = 0; command->usage[i]; i++)
        printf("%-7s%s\n", i == 0 ? "usage:" : "", command->usage[i]);
    printf("\n%s\n", command->description);
    print_options(command->options);
}

static void add_option_json(cJSON *array, const struct option_spec *option)
{
    cJSON *object = json_add(array, NULL, cJSON_CreateObject());
    json_add_string(object, "name", option->name);
    json_add_string(object, "short_name",
                    option->short_name ? (char[]){option->short_name, '\0'} : NULL);
    json_add_string(object, "value_name", option->value_name);
    json_add_string(object, "help", option_format_help(option));
    json_add(object, "takes_path", cJSON_CreateBool(option->value_kind == VALUE_PATH));
    cJSON *choices_array = json_add(object, "choices", cJSON_CreateArray());
    struct key_list choices = option_get_choices(option);
    for (size_t i = 0; i < choices.count; i++) {
        if (key_list_get(choices, i))
            json_add_string(choices_array, NULL, key_list_get(choices, i));
    }
}

static void add_command_json(cJSON *array, const struct command *command)
{
    cJSON *object = json_add(array, NULL, cJSON_CreateObject());
    json_add_string(object, "name", command->name);
    json_add_string(object, "summary", command->summary);
    cJSON *usage_array = json_add(object, "usage", cJSON_CreateArray());
    for (size_t i = 0; command->usage[i]; i++)
        json_add_string(usage_array, NULL, command->usage[i]);
    json_add_string(object, "description", command->description);

    cJSON *options_array = json_add(object, "options", cJSON_CreateArray());
    struct option_list options = {0};
    list_options(&options, command->options);
    for (size_t i = 0; i < options.count; i++) {
        if (options.items[i]->name)
            add_option_json(options_array, options.items[i]);
    }
    VECTOR_RELEASE(&options);
}

void print_commands_json(const struct command *const *commands)
{
    cJSON *array = check_allocation(cJSON_CreateArray());
    for (; *commands; commands++)
        add_command_json(array, *commands);
    json_write(stdout, array);
}
