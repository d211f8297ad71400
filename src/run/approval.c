#include "run/approval.h"

#include <stdlib.h>

#include "plugin/collector.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/names.h"
#include "vcs/provenance.h"

#define APPROVED "approved" /* a line with the digest of each statement */

enum { APPROVED_BYTES_MAX = 1 << 28 };

/* A statement is "KIND:TEXT". */
struct listing {
    struct names *statements;
    struct buffer job;
};

static void add_value(struct listing *listing, const char *kind, const char *name,
                      const char *value)
{
    if (!value)
        return;
    struct strlist lines = {0};
    buffer_printf(&listing->job, "%s %s %zu %s\n", kind, name, strlen(value), value);
    strlist_split(&lines, value, strlen(value), '\n');
    for (size_t i = 0; i < lines.count; i++) {
        char *statement = xformat("%s:%s", kind, lines.items[i]);
        names_intern(listing->statements, statement);
        free(statement);
    }
    strlist_free(&lines);
}

static void add_values(struct listing *listing, const char *kind, const char *name,
                       const struct strlist *values)
{
    for (size_t i = 0; i < values->count; i++)
        add_value(listing, kind, name, values->items[i]);
}

/* Numbers, flags and choices name no program or file. */
static bool takes_free_text(const struct plugin *collector, const char *key)
{
    const struct option_spec *spec = options_find(&repeat_settings_table, key);
    if (!spec && collector)
        spec = options_find(collector->options, key);
    return !spec || (!spec->choices && (spec->type == OPTION_TEXT || spec->type == OPTION_LIST ||
                                        spec->type == OPTION_TEXTS));
}

static void add_options(struct listing *listing, const struct config_plugin *named,
                        const struct registry *registry)
{
    const struct plugin *collector = plugin_find(registry, PLUGIN_COLLECTOR, named->name);
    for (size_t i = 0; i < named->option_count; i++) {
        if (!takes_free_text(collector, named->options[i].key))
            continue;
        char *name = xformat("%s.%s", named->name, named->options[i].key);
        add_values(listing, "option", name, &named->options[i].values);
        free(name);
    }
}

static void list_statements(struct names *out, const struct config *config,
                            const struct registry *registry, bool is_for_hook)
{
    for (size_t i = 0; i < config->job_count; i++) {
        const struct config_job *job = &config->jobs[i];
        if (is_for_hook && !job->runs_in_hook)
            continue;
        struct listing listing = {.statements = out};
        buffer_add_text(&listing.job, "job:\n");
        add_value(&listing, "command", "", job->command);
        add_value(&listing, "build", "", job->build);
        add_value(&listing, "setup", "", job->setup);
        add_value(&listing, "input", "", job->input);
        add_values(&listing, "env", "", &job->env);
        add_values(&listing, "overlay", "", &config->overlay);
        for (size_t j = 0; j < job->variable_count; j++)
            add_values(&listing, "matrix", job->variables[j].name, &job->variables[j].values);
        for (size_t j = 0; j < job->collectors.count; j++)
            add_options(&listing, &job->collectors.items[j], registry);
        names_intern(out, buffer_text(&listing.job));
        buffer_free(&listing.job);
    }
}

struct review {
    const struct approval_request *request;
    struct strlist unapproved;
    struct buffer record; /* the text of APPROVED, with the digests of `unapproved` added */
    bool has_foreign;
};

static int start_review(struct review *review, const struct approval_request *request,
                        bool is_for_hook)
{
    *review = (struct review){.request = request};
    struct names statements = {0};
    struct names approved = {0};
    struct strlist lines = {0};
    folder_read(&review->record, request->state, APPROVED, APPROVED_BYTES_MAX);
    strlist_split(&lines, buffer_text(&review->record), review->record.length, '\n');
    for (size_t i = 0; i < lines.count; i++)
        names_intern(&approved, lines.items[i]);
    list_statements(&statements, request->config, request->registry, is_for_hook);
    struct object_id *digests = xcalloc(statements.list.count, sizeof(*digests));
    const int result = provenance_digest(digests, request->path, &statements.list);
    for (size_t i = 0; i < statements.list.count && !result; i++) {
        if (names_has(&approved, digests[i].hex))
            continue;
        strlist_add(&review->unapproved, statements.list.items[i]);
        buffer_printf(&review->record, "%s\n", digests[i].hex);
    }
    free(digests);
    strlist_free(&lines);
    names_free(&approved);
    names_free(&statements);
    return result;
}

static int end_review(struct review *review, bool approves)
{
    int result = 0;
    if (approves && review->unapproved.count)
        result = folder_create_file(review->request->state, APPROVED, "%s",
                                    buffer_text(&review->record));
    buffer_free(&review->record);
    strlist_free(&review->unapproved);
    return result;
}

int approval_grant(const struct approval_request *request)
{
    struct review review;
    const int result = start_review(&review, request, false);
    const int saved = end_review(&review, !result);
    return result < 0 ? result : saved;
}

/* Of a broken version only the text can be searched, and an env's name stands apart in that. */
static bool is_in_text(const char *statement, const char *text, size_t length)
{
    const char *value = strchr(statement, strncmp(statement, "env:", strlen("env:")) ? ':' : '=');
    return value && value[1] && memmem(text, length, value + 1, strlen(value + 1));
}

static void search_version(void *context, const char *text, size_t length)
{
    struct review *review = context;
    struct config config;
    struct names statements = {0};
    const bool is_sound = config_parse(&config, text, length, review->request->path) == 0;
    list_statements(&statements, &config, review->request->registry, false);
    for (size_t i = 0; i < review->unapproved.count; i++) {
        const char *statement = review->unapproved.items[i];
        review->has_foreign |=
            is_sound ? names_has(&statements, statement) : is_in_text(statement, text, length);
    }
    names_free(&statements);
    config_free(&config);
}

int approval_check(bool *out, const struct approval_request *request)
{
    struct review review;
    int result = start_review(&review, request, true);
    if (review.unapproved.count && request->is_linked)
        review.has_foreign = true;
    else if (!result && review.unapproved.count)
        result = provenance_visit_foreign_versions(request->repo, request->path, search_version,
                                                   &review);
    *out = !result && !review.has_foreign;
    const int saved = end_review(&review, *out);
    return result < 0 ? result : saved;
}
