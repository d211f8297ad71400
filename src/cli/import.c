#include <stdlib.h>

#include "cli/report_json.h"
#include "formats/perun.h"
#include "history/import_batch.h"
#include "project/maintenance.h"
#include "store/catalog.h"
#include "util/error.h"
#include "util/terminal.h"
#include "util/text.h"

struct import_options {
    char *rev;
    char *job;
    struct format_options file;
};

struct import {
    const struct import_options *options;
    struct project *project;
    struct import_target target;
    struct import_batch batch;
    struct strlist failed_files, errors;
};

static const char *const state_names[] = {[IMPORT_BATCH_NEW] = "stored",
                                          [IMPORT_BATCH_REPLACES] = "replaced",
                                          [IMPORT_BATCH_KNOWN] = "known"};

/* Only the name changes, so that the variants of a matrix stay apart. */
static int rename_jobs(struct profile_list *profiles, const char *job, const char *file)
{
    const char *first = profiles->items->header.job;
    const size_t length = strcspn(first, "[");
    bool has_variants = false;
    for (size_t i = 1; i < profiles->count; i++) {
        const char *other = profiles->items[i].header.job;
        if (strcspn(other, "[") != length || strncmp(other, first, length) != 0)
            return error_set(
                "%s holds the jobs %s and %s, which cannot both be %s; leave --job out", file,
                first, other, job);
        has_variants |= !text_equal(other, first);
    }
    for (size_t i = 0; i < profiles->count; i++) {
        char **name = &profiles->items[i].header.job;
        char *renamed = xformat("%s%s", job, has_variants ? *name + length : "");
        free(*name);
        *name = renamed;
    }
    return 0;
}

/* Each warning comes once, though the profiles of many commits may have it. */
static void warn_of_file(const char *file, const struct profile_list *profiles)
{
    struct names warnings = {0};
    for (size_t i = 0; i < profiles->count; i++)
        for (size_t j = 0; j < profiles->items[i].warnings.count; j++)
            names_intern(&warnings, profiles->items[i].warnings.items[j]);
    for (size_t i = 0; i < warnings.list.count; i++) {
        const char *warning = warnings.list.items[i];
        if (text_after(warning, file))
            warn_user("%s", warning);
        else
            warn_user("%s: %s", file, warning);
    }
    names_free(&warnings);
}

static int read_file(struct profile_list *profiles, struct import *import, const char *path)
{
    const char *file = text_equal(path, "-") ? "stdin" : path;
    struct format_options options = import->options->file;
    const struct format *format = NULL;
    options.job = import->options->job;
    options.found = &format;
    if (format_read_file(profiles, path, &options) < 0)
        return ERROR_FAILED;
    if (!import->options->rev && (format ? format->is_archive : perun_store_is_at(path)))
        import_drop_lost_commits(profiles, &import->project->repo, file);
    if (!profiles->count)
        return error_set("%s holds no results", file);
    if ((options.job && rename_jobs(profiles, options.job, file) < 0) ||
        import_assign_commits(profiles, &import->target, file) < 0)
        return ERROR_FAILED;
    for (size_t i = 0; i < profiles->count; i++)
        if (!profiles->items[i].header.machine)
            profiles->items[i].header.machine = xstrdup(import->project->machine);
    warn_of_file(file, profiles);
    return import_batch_add(&import->batch, profiles, file);
}

/* A file that cannot be read is noted, and does not stop the others. */
static void take_file(struct import *import, const char *path)
{
    struct profile_list profiles = {0};
    if (read_file(&profiles, import, path) < 0) {
        strlist_add(&import->failed_files, path);
        strlist_add(&import->errors, error_message());
        terminal_say("perf: %s", error_message());
    }
    profile_list_free(&profiles);
}

static bool has_job(const struct catalog *catalog, const char *job)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (text_equal(catalog->items[i].profile.header.job, job))
            return true;
    return false;
}

/* Files are often named by date or commit, and each would then start a history of its own. */
static void warn_of_new_name(struct import *import)
{
    const struct profile_header *header = &import->batch.items->profile.header;
    struct store *store = import->project->store;
    const struct commit *commit = &import->target.commit;
    struct catalog before = {0};
    struct catalog now = {0};
    if (!import->options->job && import->batch.items->state == IMPORT_BATCH_NEW &&
        text_equal(header->commit, commit->id.hex) && *commit->parent.hex) {
        catalog_read(&before, store, commit->parent.hex);
        catalog_read(&now, store, header->commit);
        const bool is_new = !has_job(&before, header->job);
        for (size_t i = 0; is_new && i < before.count; i++) {
            const struct profile_header *old = &before.items[i].profile.header;
            if (!text_equal(old->collector, "import") || has_job(&now, old->job))
                continue;
            warn_user("the job %s is new, and the commit before has %s; if they are the same "
                      "benchmarks, give them one name with --job",
                      header->job, old->job);
            break;
        }
    }
    catalog_free(&now);
    catalog_free(&before);
}

static int store_all(struct import *import)
{
    if (project_prepare_store(import->project) < 0)
        return ERROR_FAILED;
    struct pipeline fallback = {0};
    pipeline_init_default(&fallback, &plugin_registry);
    const int result = import_batch_store(&import->batch, &import->project->history, &fallback);
    if (!result)
        warn_of_new_name(import);
    pipeline_free(&fallback);
    return result;
}

static void print_item(struct buffer *out, const struct import_batch_item *item)
{
    static const char *const verbs[] = {[IMPORT_BATCH_NEW] = "stored",
                                        [IMPORT_BATCH_REPLACES] = "replaced",
                                        [IMPORT_BATCH_KNOWN] = "already stored"};
    const struct profile *profile = &item->profile;
    char *files = strlist_join(&item->files, ", ");
    terminal_addf(out, false, STYLE_PLAIN, "%.*s  %s: %s", SHORT_ID_LENGTH, profile->header.commit,
                  profile->header.job, verbs[item->state]);
    if (profile->series_count)
        buffer_printf(out, ", %zu series", profile->series_count);
    terminal_addf(out, false, STYLE_PLAIN, "%s%s, from %s",
                  profile->tree.count ? ", a call tree" : "",
                  profile->graph ? ", a task graph" : "", files);
    if (profile->outcome.kind != OUTCOME_OK)
        terminal_addf(out, false, STYLE_PLAIN, " (failed: %s)", profile->outcome.reason);
    buffer_add_char(out, '\n');
    free(files);
}

static void print_json(struct json *json, const struct import *import)
{
    const struct import_batch *batch = &import->batch;
    json_open_object(json, NULL);
    json_open_array(json, "profiles");
    for (size_t i = 0; i < batch->count; i++)
        report_profile_json(json, &batch->items[i].profile);
    json_close_array(json);
    for (enum import_batch_state state = 0; state < COUNT_OF(state_names); state++) {
        int64_t count = 0;
        for (size_t i = 0; i < batch->count; i++)
            count += batch->items[i].state == state;
        json_int(json, state_names[state], count);
    }
    json_open_array(json, "errors");
    for (size_t i = 0; i < import->errors.count; i++) {
        json_open_object(json, NULL);
        json_text(json, "file", import->failed_files.items[i]);
        json_text(json, "error", import->errors.items[i]);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static int check_invocation(const struct invocation *invocation)
{
    const struct import_options *options = invocation->options.values;
    if (!invocation->words.count)
        return error_set("name a file, or - for stdin, as in: perf import results.json");
    if (options->job && !*options->job)
        return error_set("--job needs a name");
    return options->file.format && !format_require(options->file.format) ? ERROR_FAILED : 0;
}

static int import_files(struct import *import, struct invocation *invocation)
{
    struct output *output = &invocation->output;
    if (check_invocation(invocation) < 0 || project_find(import->project, &plugin_registry) < 0 ||
        import_target_find(&import->target, &import->project->repo, import->options->rev) < 0 ||
        project_open_history(import->project) < 0)
        return ERROR_FAILED;
    for (size_t i = 0; i < invocation->words.count; i++)
        take_file(import, invocation->words.items[i]);
    if (import->batch.count && store_all(import) < 0)
        return ERROR_FAILED;
    if (output->is_json)
        print_json(&output->json, import);
    for (size_t i = 0; !output->is_json && i < import->batch.count; i++)
        print_item(&output->text, &import->batch.items[i]);
    return import->errors.count ? EXIT_ERROR : 0;
}

static int run_import(struct invocation *invocation)
{
    struct import import = {.options = invocation->options.values, .project = &invocation->project};
    const int result = import_files(&import, invocation);
    strlist_free(&import.failed_files);
    strlist_free(&import.errors);
    import_batch_free(&import.batch);
    maintenance_start_if_due(import.project);
    return result;
}

static const struct option_spec specs[] = {
    {"rev", OPTION_TEXT, offsetof(struct import_options, rev), .value_name = "REV",
     .help = "the commit that was measured; by default the one that the file names, or HEAD"},
    {"job", OPTION_TEXT, offsetof(struct import_options, job), .value_name = "NAME",
     .help = "the job's name; by default the one in the file, or the file's own"},
    FORMAT_OPTIONS(struct import_options, file),
};
static const struct option_table table = OPTION_TABLE(specs, struct import_options);

const struct command import_command = {
    .name = "import",
    .usage = "FILE... [OPTIONS]",
    .summary = "store the results of other tools under a commit",
    .description =
        "Finds each file's format by its content; - is stdin. Results with the same job\n"
        "name form one history, which log, compare, check, show and site work with.\n"
        "Files of one job that are named together are joined, and a later import of that\n"
        "job takes their place. What is stored already is not stored again.\n"
        "\n"
        "A broken file stores nothing and does not stop the others; the exit code is 2.\n",
    .options = &table,
    .most_words = SIZE_MAX,
    .run = run_import,
};
