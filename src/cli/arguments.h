/*
 * Parsing a command's arguments. Options may stand anywhere, also before the plug-in that they
 * belong to, as --name VALUE, --name=VALUE, -n VALUE or -nVALUE.
 */
#ifndef PERF_CLI_ARGUMENTS_H
#define PERF_CLI_ARGUMENTS_H

#include "cli/command.h"

/* `arguments` ends in NULL. Free `out` whatever the result. */
int arguments_parse(struct invocation *out, const struct command *command,
                    const char *const *arguments);
void invocation_free(struct invocation *invocation);

/* The option that an argument such as --name, --name=VALUE or -n stands for, or NULL. */
const struct option_spec *invocation_find_option(const struct invocation *invocation,
                                                 const char *argument);

/* The word at `index`, or `fallback`. */
const char *invocation_word(const struct invocation *invocation, size_t index,
                            const char *fallback);

#endif
