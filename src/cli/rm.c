#include "cli/arguments.h"
#include "project/maintenance.h"
#include "store/removal.h"
#include "util/error.h"
#include "util/table.h"
#include "util/text.h"
#include "vcs/commit_walk.h"

struct rm_options {
    struct strlist jobs;
    struct strlist machines;
    bool dry_run;
};

static int list_range(struct strlist *commits, const struct repo *repo, const char *range)
{
    struct commit_walk walk;
    int result = commit_walk_start(&walk, repo, &(struct walk_spec){GIT_ARGS(range), .limit = -1});
    if (result < 0)
        return result;
    while ((result = commit_walk_next(&walk)) > 0)
        strlist_add(commits, walk.id.hex);
    commit_walk_end(&walk);
    return result;
}

static int list_commits(struct strlist *commits, const struct repo *repo, const char *word)
{
    struct object_id id;
    if (text_equal(word, PROFILE_WORK)) {
        strlist_add(commits, word);
        return 0;
    }
    if (strstr(word, "..") && !text_after(word, ":/"))
        return list_range(commits, repo, word);
    const int result = repo_resolve(&id, repo, word);
    /* The store may know a commit that this clone lacks. */
    if (result < 0 && !(strlen(word) == OBJECT_ID_LENGTH && object_id_parse(&id, word)))
        return result;
    strlist_add(commits, id.hex);
    return 0;
}

static int remove_chosen(struct removal_list *found, struct project *project,
                         const struct removal_choice *choice)
{
    if (project_prepare_store(project) < 0 || store_begin(project->store) < 0)
        return ERROR_FAILED;
    if (removal_find(found, project->store, choice) < 0)
        return store_end(project->store, ERROR_FAILED);
    return store_end(project->store, removal_put(project->store, found));
}

static int refuse_nothing(const char *word, const struct rm_options *options)
{
    struct buffer what = {0};
    if (word)
        buffer_printf(&what, " of %s", word);
    if (options->jobs.count)
        buffer_printf(&what, " for the job %s", strlist_quote_choices(&options->jobs).text);
    if (options->machines.count)
        buffer_printf(&what, " from the machine %s",
                      strlist_quote_choices(&options->machines).text);
    error_record("the store has no profile%s; \"perf rm --dry-run --job '*'\" lists all it has",
                 buffer_text(&what));
    buffer_free(&what);
    return ERROR_FAILED;
}

static void add_json(struct json *json, const struct removal_list *found, bool is_dry_run)
{
    json_open_object(json, NULL);
    json_bool(json, "dry_run", is_dry_run);
    json_open_array(json, "removed");
    for (size_t i = 0; i < found->count; i++) {
        const struct removal *item = &found->items[i];
        json_open_object(json, NULL);
        json_text(json, "id", item->id);
        json_text(json, "commit", item->commit);
        json_text(json, "job", item->job);
        json_text(json, "collector", item->collector);
        json_text(json, "machine", item->machine);
        json_bool(json, "derived", item->is_derived);
        json_bool(json, "shared", item->is_shared);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static const char *describe(const struct removal *item)
{
    if (!item->job)
        return "(damaged)";
    if (item->is_derived)
        return "(derived)";
    return item->is_failure ? "(failure)" : "";
}

static void add_text(struct output *output, const struct removal_list *found, bool is_dry_run)
{
    struct table table = {.alignment = "l", .use_colour = output_wants_colour(output)};
    bool is_any_shared = false;
    for (size_t i = 0; i < found->count; i++) {
        const struct removal *item = &found->items[i];
        const char *const cells[] = {item->job, item->collector, item->machine};
        table_addf(&table, STYLE_YELLOW, "%.*s", SHORT_ID_LENGTH, item->commit);
        for (size_t j = 0; j < COUNT_OF(cells); j++)
            table_add(&table, STYLE_PLAIN, cells[j] ? cells[j] : "");
        table_add(&table, STYLE_FAINT, describe(item));
        table_end_row(&table);
        is_any_shared |= item->is_shared;
    }
    table_render(&output->text, &table);
    buffer_printf(&output->text, "%s %zu profile%s%s\n", is_dry_run ? "Would remove" : "Removed",
                  found->count, text_plural(found->count),
                  is_any_shared && !is_dry_run ? "; 'perf push' passes that on" : "");
}

static int run_rm(struct invocation *invocation)
{
    const struct rm_options *options = invocation->options.values;
    const char *word = invocation_word(invocation, 0, NULL);
    if (!word && !options->jobs.count && !options->machines.count)
        return error_set("say what to remove: a revision, a range, --job or --machine");
    struct project *project = &invocation->project;
    struct strlist commits = {0};
    struct removal_list found = {0};
    const struct removal_choice choice = {word ? &commits : NULL, &options->jobs,
                                          &options->machines};
    int result = project_find(project, &plugin_registry);
    if (!result && word)
        result = list_commits(&commits, &project->repo, word);
    if (result < 0)
        goto done;
    if (options->dry_run)
        result = project_open_store(project) < 0 ? ERROR_FAILED
                                                 : removal_find(&found, project->store, &choice);
    else
        result = remove_chosen(&found, project, &choice);
    if (!result && !found.count)
        result = refuse_nothing(word, options);
    if (!result && invocation->output.is_json)
        add_json(&invocation->output.json, &found, options->dry_run);
    else if (!result)
        add_text(&invocation->output, &found, options->dry_run);
done:
    removal_list_free(&found);
    strlist_free(&commits);
    maintenance_start_if_due(project);
    return result;
}

static const struct option_spec specs[] = {
    JOB_OPTION(struct rm_options),
    {"machine", OPTION_TEXTS, offsetof(struct rm_options, machines), .value_name = "GLOB",
     .help = "only the profiles made on these machines"},
    {"dry-run", OPTION_FLAG, offsetof(struct rm_options, dry_run),
     .help = "list the profiles, and remove none"},
};
static const struct option_table table = OPTION_TABLE(specs, struct rm_options);

const struct command rm_command = {
    .name = "rm",
    .usage = "[REV|RANGE] [OPTIONS]",
    .summary = "remove profiles by revision, job or machine",
    .description =
        "Removes the profiles that match all that is given. Without a revision, --job and\n"
        "--machine choose from the whole store. No pull brings them back, and 'perf push'\n"
        "removes them for everyone. There is no undoing it, so try --dry-run first.\n",
    .options = &table,
    .most_words = 1,
    .run = run_rm,
};
