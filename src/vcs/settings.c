#include "vcs/settings.h"

#include <stdlib.h>

#include "util/text.h"
#include "vcs/repo.h"

#define HOOK_PREFIX "hook."
#define COMMAND_SUFFIX ".command"

void settings_list_hooks(struct strlist *hooks, const char *git_dir)
{
    struct buffer listing = {0};
    struct strlist found = {0};
    /* It fails if there is none. A config that cannot be read fails the next git as well. */
    child_run(&listing, NULL,
              &(struct child_spec){.argv = GIT_ARGS("git", "--git-dir", git_dir, "config", "-z",
                                                    "--get-regexp", "^hook\\..*\\.command$")});
    strlist_split(&found, buffer_text(&listing), listing.length, '\0');
    for (size_t i = 0; i < found.count; i++) {
        const char *name = text_after(found.items[i], HOOK_PREFIX);
        const char *suffix = name ? strstr(name, COMMAND_SUFFIX "\n") : NULL;
        if (suffix)
            strlist_take(hooks, xformat("%.*s%s", (int)(suffix - name), name,
                                        suffix + strlen(COMMAND_SUFFIX)));
    }
    strlist_free(&found);
    buffer_free(&listing);
}

void settings_silence_hooks(struct strlist *settings, const char *git_dir)
{
    struct strlist hooks = {0};
    strlist_add(settings, "core.hooksPath\n/dev/null");
    /* Each is switched off by its name, as git 2.54 has no switch for a whole event. */
    settings_list_hooks(&hooks, git_dir);
    for (size_t i = 0; i < hooks.count; i++)
        strlist_take(settings, xformat(HOOK_PREFIX "%.*s.enabled\nfalse",
                                       (int)strcspn(hooks.items[i], "\n"), hooks.items[i]));
    strlist_free(&hooks);
}

/* Unlike -c, this keeps secrets off the command line, and allows a = in a key. */
void settings_export(struct strlist *env, const struct strlist *settings)
{
    const char *given = getenv("GIT_CONFIG_COUNT");
    size_t count = given ? strtoul(given, NULL, 10) : 0;
    for (size_t i = 0; i < settings->count; i++, count++) {
        const char *key = settings->items[i];
        const int length = (int)strcspn(key, "\n");
        strlist_take(env, xformat("GIT_CONFIG_KEY_%zu=%.*s", count, length, key));
        strlist_take(env, xformat("GIT_CONFIG_VALUE_%zu=%s", count,
                                  key[length] ? key + length + 1 : "true"));
    }
    strlist_take(env, xformat("GIT_CONFIG_COUNT=%zu", count));
}
