/*
 * hyperfine writes each command with its parameters filled in. This finds the command as it was
 * typed: `sleep 0.{n}1` from `sleep 0.11` and `sleep 0.21`. Start from a zeroed struct, note every
 * command of the file, and then ask for each.
 */
#ifndef PERF_FORMATS_HYPERFINE_COMMAND_H
#define PERF_FORMATS_HYPERFINE_COMMAND_H

#include "util/names.h"

/* The patterns that would explain some command, and how many commands each explains. */
struct command_patterns {
    struct names hashes;
    size_t *votes;
    size_t count, capacity;
};

struct filled_command {
    const char *text;
    const char *key, *value; /* of the parameter; the value is not empty */
};

void command_patterns_note(struct command_patterns *patterns, const struct filled_command *command);
NEVER_NULL char *command_patterns_best(const struct command_patterns *patterns,
                                       const struct filled_command *command);
void command_patterns_free(struct command_patterns *patterns);

#endif
