#include "run/environment.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/scan.h"
#include "config/template.h"
#include "profile/conditions.h"
#include "util/hash.h"
#include "util/text.h"

/* Hiding a shorter value, such as 1 or yes, would garble messages and protect nothing. */
enum { HIDDEN_LENGTH_MIN = 4, SECRET_LENGTH_MIN = 6 };

/* The rest of a job's env is for its runs, and would only cost a build for each value. */
const char *const environment_build_variables[] = {
    "CC",
    "CXX",
    "CPP",
    "AR",
    "LD",
    "CFLAGS",
    "CXXFLAGS",
    "CPPFLAGS",
    "LDFLAGS",
    "LDLIBS",
    "CPATH",
    "PKG_CONFIG_PATH",
    "CMAKE_PREFIX_PATH",
    "CMAKE_BUILD_TYPE",
    "CCACHE_DISABLE",
    "PATH",
    NULL,
};

/* They change how any program runs, without being named by it. */
static const char *const run_variables[] = {"LD_PRELOAD", "GLIBC_TUNABLES", "OMP_NUM_THREADS",
                                            NULL};

/* These differ between a hook and a shell, or say only where things are. */
static const char *const incidental_variables[] = {"PATH",           "PWD", "HOME", "TMPDIR",
                                                   "CCACHE_DISABLE", NULL};

static void list_templates(struct strlist *templates, const struct config_job *definition)
{
    const char *const texts[] = {definition->command, definition->build, definition->setup,
                                 definition->input};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i])
            strlist_add(templates, texts[i]);
    strlist_add_list(templates, &definition->env);
}

static void add_unless_set(struct strlist *names, const char *const *candidates,
                           const struct strlist *own)
{
    for (; *candidates; candidates++)
        if (!strlist_lookup(own, *candidates) && !strlist_has(names, *candidates))
            strlist_add(names, *candidates);
}

static void list_inherited(struct strlist *names, const struct job *job)
{
    const struct config_job *definition = job->definition;
    struct strlist in_env = {0};
    struct strlist elsewhere = {0};
    struct strlist templates = {0};
    list_templates(&templates, definition);
    for (size_t i = 0; i < templates.count; i++)
        template_list_variables(i + definition->env.count < templates.count ? &elsewhere : &in_env,
                                templates.items[i]);
    /* Within `env`, a name stands for the inherited value even if the job sets its own. */
    add_unless_set(names, strlist_array(&in_env), &job->variables);
    add_unless_set(names, strlist_array(&elsewhere), &definition->env);
    add_unless_set(names, run_variables, &definition->env);
    if (definition->build)
        add_unless_set(names, environment_build_variables, &definition->env);
    strlist_free(&templates);
    strlist_free(&elsewhere);
    strlist_free(&in_env);
}

void environment_add_conditions(struct strlist *conditions, const struct job *job)
{
    struct strlist names = {0};
    list_inherited(&names, job);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *value = getenv(name);
        if (!value || !*value || !scan_is_environment_name(name) ||
            text_is_one_of(name, incidental_variables) || strlist_lookup(&job->variables, name))
            continue;
        /* Sixteen bits show a change, and are too few to find a password by. */
        const uint64_t hash = hash_text(HASH_START, value);
        strlist_take(conditions, xformat(CONDITION_VARIABLE "%s=%04x", name,
                                         (unsigned)((hash ^ hash >> 16 ^ hash >> 32) & 0xFFFF)));
    }
    strlist_free(&names);
}

static bool is_named_like_secret(const char *name)
{
    static const char *const globs[] = {"*TOKEN*", "*SECRET*", "*PASSW*", "*CREDENTIAL*", "*_KEY"};
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        if (text_matches(globs[i], name))
            return true;
    return false;
}

/* Also where the name is left to the shell, as in $$NAME or ${NAME:-x}. */
static bool is_mentioned(const struct strlist *templates, const char *name)
{
    for (size_t i = 0; i < templates->count; i++) {
        for (const char *at = templates->items[i]; (at = strchr(at, '$')); at++) {
            const char *rest = text_after(at + 1 + (at[1] == '{'), name);
            if (rest && *rest != '_' && !isalnum((unsigned char)*rest))
                return true;
        }
    }
    return false;
}

/* Adds NAME=VALUE for each variable to hide. */
static void list_hidden(struct strlist *pairs, const struct strlist *templates)
{
    for (char **entry = environ; *entry; entry++) {
        char *name = xstrndup(*entry, strcspn(*entry, "="));
        const char *value = scan_is_name(name) ? getenv(name) : NULL;
        const size_t length = value ? strlen(value) : 0;
        if ((length >= HIDDEN_LENGTH_MIN && is_mentioned(templates, name)) ||
            (length >= SECRET_LENGTH_MIN && is_named_like_secret(name)))
            strlist_add(pairs, *entry);
        free(name);
    }
}

/* Where one value is the start of another, the longer one is hidden. */
static void hide_in(char **text, const struct strlist *pairs)
{
    if (!*text)
        return;
    struct buffer out = {0};
    for (const char *at = *text; *at;) {
        const char *pair = NULL;
        const char *end = at + 1;
        for (size_t i = 0; i < pairs->count; i++) {
            const char *rest = text_after(at, strchr(pairs->items[i], '=') + 1);
            if (rest && rest > end) {
                pair = pairs->items[i];
                end = rest;
            }
        }
        if (pair)
            buffer_printf(&out, "${%.*s}", (int)strcspn(pair, "="), pair);
        else
            buffer_add_char(&out, *at);
        at = end;
    }
    free(*text);
    *text = buffer_detach(&out);
}

static void hide_in_profile(struct profile *profile, const struct job *job, bool with_names)
{
    struct strlist templates = {0};
    struct strlist pairs = {0};
    list_templates(&templates, job->definition);
    list_hidden(&pairs, &templates);
    hide_in(&profile->outcome.reason, &pairs);
    hide_in(&profile->outcome.output, &pairs);
    for (size_t i = 0; i < profile->warnings.count; i++)
        hide_in(&profile->warnings.items[i], &pairs);
    for (size_t i = 0; i < profile->series_count && with_names; i++)
        if (!text_equal(profile->series[i].name, job->definition->name))
            hide_in(&profile->series[i].name, &pairs);
    profile_reindex(profile);
    strlist_free(&pairs);
    strlist_free(&templates);
}

void environment_hide_values(struct profile *profile, const struct job *job)
{
    hide_in_profile(profile, job, true);
}

void environment_hide_in_messages(struct profile *profile, const struct job *job)
{
    hide_in_profile(profile, job, false);
}

void environment_hide_secrets(char **command)
{
    struct strlist pairs = {0};
    list_hidden(&pairs, &(struct strlist){0});
    hide_in(command, &pairs);
    strlist_free(&pairs);
}
