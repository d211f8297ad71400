/*
 * Settings for the git processes that work in our own places: the store and the scratch checkouts.
 * A setting is written as `git config -z` prints it: the key, a line break and the value.
 */
#ifndef PERF_VCS_SETTINGS_H
#define PERF_VCS_SETTINGS_H

#include "util/strlist.h"

/* Adds NAME\nCOMMAND for each hook that the config defines, as git 2.54 and later allow. */
void settings_list_hooks(struct strlist *hooks, const char *git_dir);
/* Adds the settings under which a git that works on `git_dir` runs no hook of either kind. */
void settings_silence_hooks(struct strlist *settings, const char *git_dir);
/* Adds the variables that give git these settings, after any that our caller gave it that way. */
void settings_export(struct strlist *env, const struct strlist *settings);

#endif
