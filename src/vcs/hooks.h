/*
 * Installing our git hooks beside the user's own. Our lines (see hooks/) go at the top of a shell
 * script, where an `exit` further down cannot skip them. Any other kind of hook is moved to
 * NAME.before-perf and called from ours. Removing restores either one byte for byte.
 */
#ifndef PERF_VCS_HOOKS_H
#define PERF_VCS_HOOKS_H

#include "vcs/repo.h"

enum hook_state {
    HOOK_ABSENT,
    HOOK_INSTALLED,
    HOOK_MANAGED, /* a hook manager owns the file, or git tracks it; we leave it alone */
};

struct hook {
    const char *name;
    char *path;
    enum hook_state state;
    const char *manager; /* its name, if the state is HOOK_MANAGED */
};

enum { HOOK_COUNT = 2 };

struct hooks {
    struct hook items[HOOK_COUNT];
};

/* Looks where git does, which core.hooksPath may change. Free `out` whatever the result. */
int hooks_inspect(struct hooks *out, const struct repo *repo);
/* Installs or renews the hooks that are not managed, to call `program`. */
int hooks_install(struct hooks *hooks, const char *program);
int hooks_remove(struct hooks *hooks);
void hooks_free(struct hooks *hooks);

/* The one line that makes a hook manager call us. */
char *hook_line(const struct hook *hook, const char *program);

#endif
