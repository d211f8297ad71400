/* The macro-log collector: the call tree that PROFILE macros log, and each function's time. */
#include <stdlib.h>

#include "collectors/macro_log/foreign.h"
#include "collectors/macro_log/marking.h"
#include "collectors/macro_log/runs.h"
#include "util/error.h"
#include "util/file.h"

/* Where macro_profiler.h writes, when it is set. */
#define FOLDER_VARIABLE "PERF_MACRO_LOG"

enum { REPAIRS_SHOWN_MAX = 8 };

struct macro_log {
    char *folder; /* for the present run's logs */
    struct foreign_logs foreign;
    struct logged_runs runs;
    size_t silent_runs;
    bool has_told_repairs;
};

static int start(struct collection *collection)
{
    const struct macro_log_options *options = collection->options;
    struct macro_log *state = collection->state = xcalloc(1, sizeof(*state));
    state->folder = path_join(collection->scratch, "logs");
    state->foreign = (struct foreign_logs){.folder = collection->folder, .pattern = options->file};
    return 0;
}

static int read_logs(struct profile *out, struct macro_log *state)
{
    struct strlist names = {0};
    int result = folder_list(&names, state->folder);
    for (size_t i = 0; i < names.count && !result; i++) {
        char *path = path_join(state->folder, names.items[i]);
        result = log_file_read(out, path, names.items[i], 0);
        free(path);
    }
    strlist_free(&names);
    if (result < 0)
        return result;
    return foreign_logs_read(out, &state->foreign);
}

/* Each run and thread tends to need the same repairs, under another name and line. */
static void tell_repairs(struct collection *collection, const struct strlist *repairs)
{
    struct macro_log *state = collection->state;
    if (state->has_told_repairs)
        return;
    state->has_told_repairs = repairs->count > 0;
    for (size_t i = 0; i < repairs->count && i < REPAIRS_SHOWN_MAX; i++)
        profile_warn(collection->profile, "%s", repairs->items[i]);
    if (repairs->count > REPAIRS_SHOWN_MAX)
        profile_warn(collection->profile, "further repairs to the logs: %zu",
                     repairs->count - REPAIRS_SHOWN_MAX);
}

static void take_run(struct collection *collection, const struct collector_run *run)
{
    struct macro_log *state = collection->state;
    struct profile log = {0};
    const bool is_complete = collection->failure.kind == OUTCOME_OK;
    const bool is_read = read_logs(&log, state) == 0;
    if (!is_read && is_complete) {
        outcome_set(&collection->failure, OUTCOME_FAILED, error_message(), NULL);
    } else if (!run->is_warmup) {
        if (!is_read)
            profile_warn(collection->profile, "%s", error_message());
        if (logged_runs_add(&state->runs, &log, run, is_complete) && !is_complete)
            profile_warn(collection->profile, "the run that failed is included as far as it got");
        state->silent_runs += is_complete && !log.tree.count;
        tell_repairs(collection, &log.warnings);
    }
    profile_free(&log);
}

static int measure(struct collection *collection, const struct collector_run *run)
{
    struct macro_log *state = collection->state;
    struct supervised_result result = {0};
    strlist_take(&run->command->env, xformat(FOLDER_VARIABLE "=%s", state->folder));
    foreign_logs_look(&state->foreign);
    int status = folder_remove(state->folder);
    if (status == 0)
        status = folder_make(state->folder);
    if (status == 0)
        status = collection_execute(&result, collection, run);
    if (!status)
        take_run(collection, run);
    supervised_result_free(&result);
    return status;
}

static void fail_for_silence(struct collection *collection)
{
    const struct macro_log_options *options = collection->options;
    const struct macro_log *state = collection->state;
    const char *advice =
        !options->mark.count
            ? "put PROFILE from <macro_profiler.h> in its functions and build without -DNPROFILE, "
              "or let 'mark:' do that, or name another log with 'file:'"
            : "check that 'mark:' names the sources of the functions that run, and that the job "
              "compiles them without -DNPROFILE";
    char *reason =
        xformat("the command logged no call%s; %s ('perf help macro-log')",
                state->foreign.has_stale ? ", and the log in its folder is older" : "", advice);
    outcome_set(&collection->failure, OUTCOME_FAILED, reason, NULL);
    free(reason);
}

static int finish(struct collection *collection)
{
    const struct macro_log_options *options = collection->options;
    struct macro_log *state = collection->state;
    struct profile *profile = collection->profile;
    logged_runs_finish(profile, &state->runs, options);
    if (state->silent_runs && !profile->tree.count)
        fail_for_silence(collection);
    else if (state->silent_runs)
        profile_warn(profile, "%zu of %zu runs logged no call, and gave no sample",
                     state->silent_runs, state->runs.count);
    if (profile->tree.count && options->mark.count && !collection->was_built)
        profile_warn(profile, "nothing was marked, because the job has no 'build:' command");
    logged_runs_free(&state->runs);
    foreign_logs_free(&state->foreign);
    free(state->folder);
    free(state);
    return 0;
}

static const struct option_spec specs[] = {
    {"mark", OPTION_LIST, offsetof(struct macro_log_options, mark), .value_name = "GLOBS",
     .help = "sources to put PROFILE in, in the scratch checkout only"},
    {"file", OPTION_TEXT, offsetof(struct macro_log_options, file), .value_name = "GLOB",
     .help = "the log that other macros write (default: profile.log)"},
    {"functions", OPTION_LIST, offsetof(struct macro_log_options, functions), .value_name = "NAMES",
     .help = "names or globs that get series (default: the costliest)"},
    {"top", OPTION_INT, offsetof(struct macro_log_options, top), .value_name = "N",
     .fallback = "20", .least = 1, .help = "without a list, how many functions get series"},
};
static const struct option_table options = OPTION_TABLE(specs, struct macro_log_options);

static const char description[] =
    "Runs a program whose functions start with PROFILE, from <macro_profiler.h>,\n"
    "and stores the call tree of all its threads and processes. Each function gets\n"
    "its total time and its number of calls for each run, against $size if the job\n"
    "has one. The times include the cost of logging.\n"
    "\n"
    "With 'mark', PROFILE is put into those sources before the job's build, and your\n"
    "own files never change.\n"
    "\n"
    "A program with other macros may write profile.log in its working folder. Only\n"
    "what the run itself wrote there is read.\n";

const struct collector macro_log_collector = {
    .about = {.name = "macro-log",
              .summary = "the call tree that PROFILE macros log",
              .description = description,
              .options = &options},
    .repeat = {.least_rounds = 1, .most_rounds = 5, .repeats_only_with_sizes = true},
    .describe_build = macro_log_describe_build,
    .edit_checkout = macro_log_edit_checkout,
    .start = start,
    .measure = measure,
    .finish = finish,
};
