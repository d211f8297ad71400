/*
 * Text with $variables, and the commands made from it.
 *
 * `$name` and `${name}` stand for a variable, also inside quotes, and `$$` for a dollar sign. Any
 * other `$`, as in `$1`, `$(nproc)` or `${CC:-cc}`, is left for the shell. `variables` is a list of
 * NAME=VALUE. A name without lower-case letters that is not among them is an environment variable.
 *
 * A command runs without a shell, split at blanks with a shell's rules for quotes and backslashes,
 * unless it uses a shell's operators, globs, assignments or built-ins. Either way, the value of a
 * variable stays within one argument and is never read as shell syntax.
 */
#ifndef PERF_CONFIG_TEMPLATE_H
#define PERF_CONFIG_TEMPLATE_H

#include <stdbool.h>

#include "util/strlist.h"

/* Adds the names of the variables that `text` refers to, each once. `text` may be NULL. */
void template_list_variables(struct strlist *names, const char *text);
/* Whether `text`, which may be NULL, refers to that variable. */
bool template_uses(const char *text, const char *name);

/* Puts in the values as they are, for a path or an environment value. Unknown names become "". */
NEVER_NULL char *template_expand(const char *text, const struct strlist *variables);

/*
 * Adds the arguments that run `command`: its words, or /bin/sh, -c and a script. In the script, a
 * pipeline fails when one of its stages does, as config/pipes.h describes.
 */
int template_build_argv(struct strlist *argv, const char *command, const struct strlist *variables);

/*
 * `command` with the given variables put in, quoted as needed, and all others left as they stand:
 * what to show for a command, and what identifies it. Never looks at the environment.
 */
NEVER_NULL char *template_bind(const char *command, const struct strlist *variables);

/*
 * The command whose arguments are exactly `words`, in which only the names in `kept` (ending in
 * NULL) act as variables. With NULL for `kept`, every `$name` does.
 */
NEVER_NULL char *template_from_words(const char *const *words, const char *const *kept);

#endif
