#include "run/outside_files.h"

#include <fts.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "config/template.h"
#include "profile/conditions.h"
#include "run/workspace.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/text.h"

struct search {
    struct strlist *conditions;
    const struct job *job;
    const struct run_context *context;
    const char *folder;
};

/* Only as many bytes as its size says, which leaves out what /proc makes up at each reading. */
static uint64_t hash_file(uint64_t hash, const char *path, off_t size)
{
    char block[1 << 16];
    FILE *file = fopen(path, "re");
    for (size_t got = 1; file && size > 0 && got; size -= (off_t)got) {
        got = fread(block, 1, sizeof(block), file);
        hash = hash_bytes(hash, block, got);
    }
    if (file)
        fclose(file);
    return hash;
}

/* The sum does not depend on the order in which a folder lists its files. */
static uint64_t hash_files(char *path)
{
    char *const roots[] = {path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    uint64_t sum = 0;
    for (const FTSENT *entry = NULL; walk && (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F)
            sum += hash_file(hash_text(HASH_START, entry->fts_path + strlen(path)), entry->fts_path,
                             entry->fts_statp->st_size);
    if (walk)
        fts_close(walk);
    return sum;
}

static bool is_tracked(const struct run_context *context, const char *path)
{
    return context->repo && repo_git(NULL, context->repo, NULL,
                                     GIT_ARGS("ls-files", "--error-unmatch", "--", path)) == 0;
}

/* Of folders only those below the project's count: /tmp or the project itself are no input. */
static bool is_outside(const struct search *search, const char *path, bool is_input)
{
    const struct run_context *context = search->context;
    struct stat status;
    if (stat(path, &status) < 0 || (context->state && path_is_within(path, context->state)))
        return false;
    if (!workspace_is_scratch(context, search->folder) && path_is_within(path, context->root))
        return is_input &&
               !is_tracked(context, path); /* the rest is the commit's, or its build's */
    return S_ISREG(status.st_mode) ||
           (S_ISDIR(status.st_mode) && path_is_within(path, context->root) &&
            !path_is_within(context->root, path));
}

static void add_at_size(const struct search *search, const char *word, const int64_t *size,
                        bool is_input)
{
    struct strlist variables = {0};
    struct buffer name = {0};
    job_list_variables(&variables, search->job, search->context->root, size);
    char *expanded = template_expand(word, &variables);
    char *path = path_join(search->folder, expanded);
    buffer_printf(&name, CONDITION_FILE "%.*s", (int)strcspn(word, "=\n"), word);
    if (size)
        buffer_printf(&name, " at size %lld", (long long)*size);
    if (!strlist_lookup(search->conditions, name.data) && is_outside(search, path, is_input))
        strlist_take(search->conditions, xformat("%s=%016" PRIx64, name.data, hash_files(path)));
    free(path);
    free(expanded);
    buffer_free(&name);
    strlist_free(&variables);
}

static void add_word(const struct search *search, const char *word, bool is_input)
{
    const struct size_list *sizes = &search->job->definition->sizes;
    if (!template_uses(word, "size"))
        add_at_size(search, word, NULL, is_input);
    else
        for (size_t i = 0; i < sizes->count; i++)
            add_at_size(search, word, &sizes->items[i], is_input);
}

static void add_words(const struct search *search, const char *text)
{
    static const char separators[] = " \t\n\"'<>|;&()=:,";
    char *copy = xstrdup(text ? text : "");
    char *rest = NULL;
    for (const char *word = strtok_r(copy, separators, &rest); word;
         word = strtok_r(NULL, separators, &rest))
        add_word(search, word, false);
    free(copy);
}

void outside_files_digest(struct strlist *conditions, const struct job *job,
                          const struct run_context *context, const char *folder)
{
    const struct config_job *definition = job->definition;
    const struct search search = {conditions, job, context, folder};
    if (definition->input && !definition->part_count)
        add_word(&search, definition->input, true);
    for (size_t i = 0; i < definition->part_count; i++)
        if (definition->parts[i].is_file)
            add_word(&search, definition->parts[i].text, true);
    add_words(&search, definition->command);
    add_words(&search, definition->setup);
    for (size_t i = 0; i < definition->env.count; i++)
        add_words(&search, strchr(definition->env.items[i], '='));
}
