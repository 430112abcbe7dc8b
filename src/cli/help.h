/* Describes the commands, to users and to tools/generate-manpage. */
#pragma once

#include <stdio.h>

#include "cli/commands.h"

/* Writes the output of `offlog --help` for the NULL-terminated `commands`. */
void write_program_help(FILE *out, const struct command *const *commands);

/* Prints the output of `offlog COMMAND --help`. */
void print_command_help(const struct command *command);

/* Prints the NULL-terminated `commands`, with their help and options, as a JSON array. The format
 * is private to tools/generate-manpage. */
void print_commands_json(const struct command *const *commands);
