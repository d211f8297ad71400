#include "run/outside_files.h"

#include <fts.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "config/template.h"
#include "profile/conditions.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/text.h"

struct search {
    /* Gets the path that a word of the job stands for, and the name of its condition. */
    void (*visit)(const struct search *search, char *path, const char *name, bool is_input);
    struct strlist *found;
    const struct job *job;
    const struct run_context *context;
    const char *folder;
    const struct workspace *built; /* or NULL */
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

static void add_condition(const struct search *search, char *path, const char *name, bool is_input)
{
    if (!strlist_lookup(search->found, name) && is_outside(search, path, is_input))
        strlist_take(search->found, xformat("%s=%016" PRIx64, name, hash_files(path)));
}

/* Elsewhere only a program counts, since a build may well fetch data or write a log. */
static void add_if_built(const struct search *search, char *path, const char *name, bool is_input)
{
    struct stat status;
    (void)name;
    (void)is_input;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        clock_ns_of(status.st_ctim) >= search->built->begun_ns &&
        !path_is_within(path, search->built->checkout) &&
        (status.st_mode & S_IXUSR || path_is_within(path, search->context->state)))
        strlist_add(search->found, path_base(path));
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
    search->visit(search, path, name.data, is_input);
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

static void visit_job(const struct search *search)
{
    const struct config_job *definition = search->job->definition;
    if (definition->input && !definition->part_count)
        add_word(search, definition->input, true);
    for (size_t i = 0; i < definition->part_count; i++)
        if (definition->parts[i].is_file)
            add_word(search, definition->parts[i].text, true);
    add_words(search, definition->command);
    add_words(search, definition->setup);
    for (size_t i = 0; i < definition->env.count; i++)
        add_words(search, strchr(definition->env.items[i], '='));
}

void outside_files_digest(struct strlist *conditions, const struct job *job,
                          const struct run_context *context, const char *folder)
{
    visit_job(&(struct search){add_condition, conditions, job, context, folder});
}

char *outside_files_find_built(const struct job *job, const struct run_context *context,
                               const struct workspace *built)
{
    struct strlist found = {0};
    if (built->checkout && built->begun_ns && built->outcome.kind == OUTCOME_OK)
        visit_job(&(struct search){add_if_built, &found, job, context, built->folder, built});
    char *reason = found.count ? xformat("the build writes %s outside its checkout, where one "
                                         "commit's replaces another's; build within the checkout",
                                         found.items[0])
                               : NULL;
    strlist_free(&found);
    return reason;
}
