#include <stdlib.h>

#include "cli/arguments.h"
#include "history/acceptance.h"
#include "project/maintenance.h"
#include "store/catalog.h"
#include "util/error.h"
#include "util/table.h"
#include "util/text.h"

struct accept_options {
    struct strlist jobs;
    char *reason;
    bool list, undo;
};

struct accept {
    const struct accept_options *options;
    struct project *project;
    struct commit commit;
    struct acceptance_list found;
};

/* Of acceptances that exist, --job chooses by their own glob, read as text. */
static bool is_chosen(const struct acceptance *acceptance, const struct accept_options *options)
{
    return options->list ? acceptance_bears_on(acceptance, &options->jobs)
                         : job_is_selected(&options->jobs, acceptance->job_glob);
}

static int read_commit(struct accept *accept, const char *word)
{
    struct object_id id;
    if (text_equal(word, PROFILE_WORK))
        return error_set("only a commit can be accepted; commit the work with a line "
                         "'Perf-Accept: JOB' in its message, or run 'perf accept' afterwards");
    if (strstr(word, "..") && !text_after(word, ":/"))
        return error_set("'%s' is a range; name the commit that made the change", word);
    const int result = repo_resolve(&id, &accept->project->repo, word);
    if (result < 0)
        return result;
    return commit_read(&accept->commit, &accept->project->repo, &id);
}

/* A job is one that the config names, or that the commit has a profile of, as after an import. */
static int check_glob(const struct accept *accept, const char *glob)
{
    const struct project *project = accept->project;
    struct strlist names = {0};
    struct catalog catalog;
    bool matches = false;
    int result = 0;
    catalog_read(&catalog, project->store, accept->commit.id.hex);
    for (size_t i = 0; i < project->jobs.count + catalog.count; i++) {
        const char *name = i < catalog.count ? catalog.items[i].profile.header.job
                                             : project->jobs.items[i - catalog.count].full_name;
        matches |= job_name_matches(glob, name);
        if (!strlist_has(&names, name))
            strlist_add(&names, name);
    }
    if (!matches) {
        char *hint = names.count ? text_suggest(glob, strlist_array(&names))
                                 : xstrdup("none is configured, or stored for that commit");
        result = error_set("no job matches '%s'; %s", glob, hint);
        free(hint);
    }
    strlist_free(&names);
    catalog_free(&catalog);
    return result;
}

/* Accepting the same jobs again replaces the reason, if there is a new one. */
static int record_glob(struct accept *accept, const char *glob)
{
    struct store *store = accept->project->store;
    const char *reason = accept->options->reason;
    int result = 0;
    for (size_t i = 0; i < accept->found.count && !result; i++) {
        const struct acceptance *earlier = &accept->found.items[i];
        if (!*earlier->record || !text_equal(earlier->job_glob, glob))
            continue;
        if (!reason || text_equal(reason, earlier->reason))
            return 0;
        result = acceptance_undo(store, &accept->commit, earlier);
    }
    if (result < 0)
        return result;
    return acceptance_put(store, &accept->commit, glob, reason);
}

static int record(struct accept *accept)
{
    const struct strlist *globs = &accept->options->jobs;
    for (size_t i = 0; i < globs->count; i++)
        if (record_glob(accept, globs->items[i]) < 0)
            return ERROR_FAILED;
    return globs->count ? 0 : record_glob(accept, ACCEPTANCE_EVERY_JOB);
}

static int undo(struct accept *accept)
{
    const char *commit = accept->commit.id.hex;
    const struct acceptance *trailer = NULL;
    size_t undone = 0;
    for (size_t i = 0; i < accept->found.count; i++) {
        const struct acceptance *acceptance = &accept->found.items[i];
        if (!is_chosen(acceptance, accept->options))
            continue;
        trailer = *acceptance->record ? trailer : acceptance;
        undone += *acceptance->record != '\0';
        if (*acceptance->record &&
            acceptance_undo(accept->project->store, &accept->commit, acceptance) < 0)
            return ERROR_FAILED;
    }
    if (undone)
        return 0;
    if (trailer)
        return error_set("%.*s accepts '%s' in its message; reword the commit to take that back",
                         SHORT_ID_LENGTH, commit, trailer->job_glob);
    if (accept->found.count)
        return error_set("%.*s has no acceptance of %s, but one of '%s'; give that to --job",
                         SHORT_ID_LENGTH, commit,
                         strlist_quote_choices(&accept->options->jobs).text,
                         accept->found.items[0].job_glob);
    return error_set("%.*s has no acceptance to undo; 'perf accept --list' shows those that do",
                     SHORT_ID_LENGTH, commit);
}

/* Leaves what stands afterwards in `found`. */
static int change_store(struct accept *accept)
{
    const struct accept_options *options = accept->options;
    struct store *store = accept->project->store;
    for (size_t i = 0; i < options->jobs.count && !options->undo; i++)
        if (check_glob(accept, options->jobs.items[i]) < 0)
            return ERROR_FAILED;
    if (store_begin(store) < 0)
        return ERROR_FAILED;
    acceptance_read(&accept->found, store, &accept->commit);
    if (store_end(store, (options->undo ? undo : record)(accept)) < 0)
        return ERROR_FAILED;
    acceptance_list_free(&accept->found);
    acceptance_read(&accept->found, store, &accept->commit);
    return 0;
}

static int find_listed(struct accept *accept, const char *word)
{
    struct project *project = accept->project;
    if (!word || strstr(word, ".."))
        return acceptance_read_range(&accept->found, project->store, &project->repo,
                                     GIT_ARGS(word));
    const int result = read_commit(accept, word);
    if (result == 0)
        acceptance_read(&accept->found, project->store, &accept->commit);
    return result;
}

static void add_json(struct json *json, const struct accept *accept)
{
    json_open_object(json, NULL);
    json_open_array(json, "acceptances");
    for (size_t i = 0; i < accept->found.count; i++) {
        const struct acceptance *acceptance = &accept->found.items[i];
        if (accept->options->list && !is_chosen(acceptance, accept->options))
            continue;
        json_open_object(json, NULL);
        json_text(json, "commit", acceptance->commit.hex);
        json_text(json, "job", acceptance->job_glob);
        json_text(json, "reason", *acceptance->reason ? acceptance->reason : NULL);
        json_text(json, "source", *acceptance->record ? "record" : "trailer");
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void add_text(struct output *output, const struct accept *accept)
{
    struct table table = {.alignment = "l", .use_colour = output_wants_colour(output)};
    if (accept->options->undo)
        buffer_printf(&output->text, "Took back the acceptance at %.*s%s\n", SHORT_ID_LENGTH,
                      accept->commit.id.hex, accept->found.count ? "; these still stand:" : "");
    for (size_t i = 0; i < accept->found.count; i++) {
        const struct acceptance *acceptance = &accept->found.items[i];
        if (accept->options->list && !is_chosen(acceptance, accept->options))
            continue;
        const bool is_of_all = text_equal(acceptance->job_glob, ACCEPTANCE_EVERY_JOB);
        table_addf(&table, STYLE_YELLOW, "%.*s", SHORT_ID_LENGTH, acceptance->commit.hex);
        table_addf(&table, STYLE_PLAIN, "accepted for %s",
                   is_of_all ? "every job" : acceptance->job_glob);
        table_add(&table, STYLE_FAINT, *acceptance->record ? "" : "(trailer)");
        table_add(&table, STYLE_PLAIN, acceptance->reason);
        table_end_row(&table);
    }
    table_render(&output->text, &table);
    if (!output->text.length)
        buffer_add_text(&output->text, "Nothing is accepted\n");
}

static int run_accept(struct invocation *invocation)
{
    const struct accept_options *options = invocation->options.values;
    struct accept accept = {.options = options, .project = &invocation->project};
    if (options->list + options->undo + (options->reason != NULL) > 1)
        return error_set("--list, --undo and --reason do not go together; give one");
    if (project_find(accept.project, &plugin_registry) < 0 ||
        project_open_history(accept.project) < 0)
        return ERROR_FAILED;
    int result = ERROR_FAILED;
    if (options->list)
        result = find_listed(&accept, invocation_word(invocation, 0, NULL));
    else if (read_commit(&accept, invocation_word(invocation, 0, "HEAD")) == 0 &&
             project_prepare_store(accept.project) == 0)
        result = change_store(&accept);
    if (!result && invocation->output.is_json)
        add_json(&invocation->output.json, &accept);
    else if (!result)
        add_text(&invocation->output, &accept);

    acceptance_list_free(&accept.found);
    commit_free(&accept.commit);
    maintenance_start_if_due(accept.project);
    return result;
}

static const struct option_spec specs[] = {
    JOB_OPTION(struct accept_options),
    {"reason", OPTION_TEXT, offsetof(struct accept_options, reason), 'm', .value_name = "TEXT",
     .help = "why the change is intended"},
    {"list", OPTION_FLAG, offsetof(struct accept_options, list),
     .help = "list the acceptances of REV, of RANGE, or of the whole history"},
    {"undo", OPTION_FLAG, offsetof(struct accept_options, undo),
     .help = "take back what was accepted at REV"},
};
static const struct option_table table = OPTION_TABLE(specs, struct accept_options);

const struct command accept_command = {
    .name = "accept",
    .usage = "[REV] [OPTIONS]\n--list [REV|RANGE]",
    .summary = "record that a commit's change is intended",
    .description =
        "'perf check' then passes what REV changed in those jobs (all, without --job). The\n"
        "commits before and after it are judged as usual. REV is HEAD by default, and the\n"
        "record is kept in the store.\n"
        "\n"
        "A line in a commit message does the same, and survives a rebase or a fork:\n"
        "\n"
        "    Perf-Accept: sort* -- the new index makes lookups faster\n",
    .options = &table,
    .most_words = 1,
    .run = run_accept,
};
