/*
 * Makes a pipeline fail when one of its stages does, unless SIGPIPE ended that stage. A shell
 * reports only the last stage; dash has no pipefail, and pipefail would also fail `yes | head`.
 *
 * A pipeline whose status the script asks for stays as it is: in the condition of if, while or
 * until, after `!`, and before `||`. So does one in the background, and any that cannot be parsed.
 */
#ifndef PERF_CONFIG_PIPES_H
#define PERF_CONFIG_PIPES_H

#include "util/buffer.h"

/*
 * Returns the template `command` with its pipelines guarded, and adds to `prelude` the shell
 * functions that the guards call. A command without a pipeline needs none, and comes back as it is.
 */
NEVER_NULL char *pipes_guard(struct buffer *prelude, const char *command);

#endif
