/* The two revisions that a command's words name: [BASE [REV]], BASE..REV or BASE...REV. */
#ifndef PERF_CLI_REVISION_PAIR_H
#define PERF_CLI_REVISION_PAIR_H

#include "cli/arguments.h"

struct revision_pair {
    struct target old, new; /* the old one has no name if there is nothing before the new */
};

/* With `is_stored`, WORK is only a name, and no snapshot of it is taken. */
int revision_pair_find(struct revision_pair *out, struct invocation *invocation, bool is_stored);

/* One revision, which may be WORK. */
int revision_find(struct target *out, struct invocation *invocation, const char *word);

#endif
