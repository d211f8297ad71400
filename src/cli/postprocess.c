#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/report.h"
#include "project/maintenance.h"
#include "util/clock.h"
#include "util/error.h"

struct postprocess_options {
    struct strlist jobs;
    bool raw;
    struct format_options file;
};

/* Keeps in `profiles` those that the pipeline took. It is an error only if it took none. */
static int apply_to_all(struct profile_list *profiles, const struct pipeline *pipeline)
{
    struct strlist refusals = {0};
    const struct postprocessor *postprocessor = pipeline->steps[0].postprocessor;
    size_t kept = 0;
    for (size_t i = 0; i < profiles->count; i++) {
        struct profile *profile = &profiles->items[i];
        if (!postprocessor_fits(postprocessor, profile)) {
            profile_free(profile);
            continue;
        }
        const int result = pipeline_affects(pipeline, profile)
                               ? pipeline_apply(profile, pipeline)
                               : error_set("it has no samples, as %s", profile->outcome.reason);
        if (result == 0) {
            profiles->items[kept++] = *profile;
            continue;
        }
        strlist_take(&refusals, xformat("%s: %s", profile->header.job, error_message()));
        profile_free(profile);
    }
    profiles->count = kept;
    for (size_t i = kept ? 0 : 1; i < refusals.count; i++)
        warn_user("%s", refusals.items[i]);
    int result = 0;
    if (!kept && refusals.count)
        result = error_set("%s", refusals.items[0]);
    else if (!kept && postprocessor->needs)
        result = error_set("%s needs %s", postprocessor->about.name, postprocessor->needs);
    else if (!kept)
        result = error_set("there is no profile");
    strlist_free(&refusals);
    return result;
}

/* The parent is always the profile as collected, so that reading never follows a chain. */
static int put_trial(struct store *store, struct profile *profile)
{
    struct profile collected;
    struct profile_header *header = &profile->header;
    /* No step changes the graph. Sharing the parent's keeps a copy out of memory and store. */
    task_graph_release(profile->graph);
    int result = store_read(&collected, store, header->parent ? header->parent : header->id);
    profile->graph = task_graph_share(collected.graph);
    header->is_trial = true;
    header->time_ns = clock_epoch_ns();
    if (result == 0)
        result = store_put(store, profile, &collected);
    profile_free(&collected);
    return result;
}

static int store_trials(struct store *store, struct profile_list *profiles)
{
    int result = store_begin(store);
    if (result < 0)
        return result;
    for (size_t i = 0; i < profiles->count && !result; i++)
        result = put_trial(store, &profiles->items[i]);
    return store_end(store, result);
}

static int refuse_missing_plugin(const struct invocation *invocation)
{
    struct strlist names = {0};
    plugin_list_names(&names, &plugin_registry, PLUGIN_POSTPROCESSOR);
    char *list = strlist_join(&names, ", ");
    error_record("name a postprocessor (%s)", list);
    free(list);
    strlist_free(&names);
    return source_suggest_plugin(invocation, invocation_word(invocation, 0, ""));
}

static int run_postprocess(struct invocation *invocation)
{
    if (!invocation->plugin)
        return refuse_missing_plugin(invocation);
    const struct postprocess_options *options = invocation->options.values;
    const struct source_request request = {invocation_word(invocation, 0, "HEAD"),
                                           options->raw ? HISTORY_COLLECTED : HISTORY_NEWEST,
                                           &options->jobs,
                                           &options->file,
                                           .skips_pipeline = true,
                                           .prints_warnings = invocation->output.is_json};
    struct pipeline pipeline = {0};
    struct source source;
    options_override(pipeline_add(&pipeline, invocation->plugin), &invocation->plugin_options);
    int result = ERROR_FAILED;
    if (source_load(&source, &invocation->project, &request) == 0 &&
        apply_to_all(&source.profiles, &pipeline) == 0 &&
        (source.is_file || store_trials(invocation->project.store, &source.profiles) == 0))
        result = report_summary(&invocation->output, &source);
    source_free(&source);
    maintenance_start_if_due(&invocation->project);
    pipeline_free(&pipeline);
    return result;
}

static const struct option_spec specs[] = {
    JOB_OPTION(struct postprocess_options),
    {"raw", OPTION_FLAG, offsetof(struct postprocess_options, raw),
     .help = "start again from the samples as collected"},
    FORMAT_OPTIONS(struct postprocess_options, file),
};
static const struct option_table table = OPTION_TABLE(specs, struct postprocess_options);
static const struct command_plugin takes_postprocessor = {.kind = PLUGIN_POSTPROCESSOR};

const struct command postprocess_command = {
    .name = "postprocess",
    .usage = "[REV|FILE] POSTPROCESSOR [OPTIONS]",
    .summary = "fit models to samples, or transform them",
    .description =
        "Works on what 'perf show' shows, and stores the result, which show then uses.\n"
        "This is a trial: the history keeps to the postprocessors in the config, and the\n"
        "samples as collected are never changed.\n"
        "For a FILE, such as CSV, or - for stdin, it only prints, and needs no repository.\n",
    .options = &table,
    .plugin = &takes_postprocessor,
    .most_words = 1,
    .run = run_postprocess,
};
