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
    HOOK_MANAGED,   /* a hook manager owns the file, or git tracks it; we leave it alone */
    HOOK_IN_CONFIG, /* the user has set git's config to call us, so the file is not needed */
};

struct hook {
    const char *name;
    bool is_on_request; /* post-merge, which only --on-merge installs */
    char *path;
    char *program; /* the one that our lines call, or NULL */
    char *entry;   /* the NAME of hook.NAME.command in git's config, if that calls us; or NULL */
    enum hook_state state;
    const char *manager; /* its name, if the state is HOOK_MANAGED */
};

enum { HOOK_POST_COMMIT, HOOK_POST_REWRITE, HOOK_POST_MERGE, HOOK_COUNT };

struct hooks {
    struct hook items[HOOK_COUNT];
};

/* Looks where git does, which core.hooksPath may change. Free `out` whatever the result. */
int hooks_inspect(struct hooks *out, const struct repo *repo);
/* Whether git is known to call us. */
bool hook_is_active(enum hook_state state);
/* Whether it is one of the usual hooks, is there already, or is asked for. */
bool hook_is_wanted(const struct hook *hook, bool on_merge);
/* Installs or renews the wanted hooks that are ours to write, to call `program`. */
int hooks_install(struct hooks *hooks, const char *program, bool on_merge);
/* Does nothing unless it is installed. */
int hook_remove(struct hook *hook);
int hooks_remove(struct hooks *hooks);
void hooks_free(struct hooks *hooks);

/* The one line that makes a hook manager call us. A team shares it, so it avoids a path. */
char *hook_line(const struct hook *hook, const char *program);

#endif
