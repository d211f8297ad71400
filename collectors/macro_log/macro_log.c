/* The macro-log collector: the call tree that PROFILE macros log, and each function's time. */
#include <stdlib.h>

#include "collectors/macro_log/foreign.h"
#include "collectors/macro_log/marking.h"
#include "plugin/collector.h"
#include "profile/call_summary.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

/* The call trees of a job's runs, and the profile that they add up to. Start from zeros. */

struct logged_runs {
    struct names functions;
    struct size_sum *sizes;
    size_t size_count, size_capacity;
    struct run_figures *complete;
    size_t complete_count, complete_capacity;
    struct call_log calls; /* while there is one run */
    size_t count;
    bool has_sizes;
};

/* Sizes need not all get as many runs, so each is averaged by itself. */
struct size_sum {
    double size;
    size_t runs;
    struct call_tree tree;
};

struct run_figures {
    double size;
    struct function_figures *functions; /* by their numbers in all the runs */
    size_t count;
};

static struct size_sum *find_size(struct logged_runs *runs, double size)
{
    for (size_t i = 0; i < runs->size_count; i++)
        if (runs->sizes[i].size == size)
            return &runs->sizes[i];
    struct size_sum *sum = ARRAY_PUSH(runs->sizes, runs->size_count, runs->size_capacity);
    sum->size = size;
    return sum;
}

static void add_figures(struct logged_runs *runs, const struct call_tree *tree, double size)
{
    const struct strlist *names = &tree->functions.list;
    struct function_figures *figures = call_tree_functions(tree);
    struct run_figures *run =
        ARRAY_PUSH(runs->complete, runs->complete_count, runs->complete_capacity);
    run->size = size;
    run->count = runs->functions.list.count + names->count;
    run->functions = xcalloc(run->count, sizeof(*run->functions));
    for (size_t i = 0; i < names->count; i++)
        run->functions[names_intern(&runs->functions, names->items[i])] = figures[i];
    free(figures);
}

/*
 * `log` holds the run's tree and calls. A run that is not complete gives no samples, and is left
 * out altogether if another at its size was complete. Returns whether it was added.
 */
static bool logged_runs_add(struct logged_runs *runs, const struct profile *log,
                            const struct collector_run *run, bool is_complete)
{
    struct size_sum *sum = find_size(runs, run->size);
    if (!is_complete && (sum->runs || !log->tree.count))
        return false;
    runs->has_sizes = run->has_size;
    sum->runs++;
    call_tree_merge(&sum->tree, &log->tree);
    call_log_free(&runs->calls);
    if (!runs->count++) /* merging into an empty tree keeps the nodes' numbers */
        call_log_copy(&runs->calls, &log->calls);
    if (is_complete && log->tree.count)
        add_figures(runs, &log->tree, run->size);
    return true;
}

/* A run that never called the function gives no time, but a count of 0. */
static void add_series(struct profile *profile, const struct logged_runs *runs, const char *name)
{
    size_t number;
    if (!names_find(&number, &runs->functions, name))
        return;
    bool is_called_once = true;
    for (size_t i = 0; i < runs->complete_count; i++) {
        const struct run_figures *run = &runs->complete[i];
        const double *size = runs->has_sizes ? &run->size : NULL;
        const struct function_figures figures =
            number < run->count ? run->functions[number] : (struct function_figures){0};
        struct series *wall = profile_metric_series(
            profile, name, &(struct metric){"wall", "ns", TRAITS_FUNCTION_TIME});
        if (figures.calls > 0)
            series_add_at(wall, size, figures.total);
        struct series *calls = profile_metric_series(
            profile, name, &(struct metric){"calls", "count", TRAITS_FUNCTION_CALLS});
        series_add_at(calls, size, figures.calls);
        is_called_once &= figures.calls == 1;
        calls->traits.is_detail = is_called_once;
    }
}

static void choose_costliest(struct strlist *chosen, const struct call_tree *tree, size_t top)
{
    struct function_figures *figures = call_tree_functions(tree);
    const size_t count = function_figures_keep_top(figures, tree->functions.list.count, top);
    for (size_t i = 0; i < count; i++)
        strlist_add(chosen, tree->functions.list.items[figures[i].function]);
    free(figures);
}

static void choose_matching(struct strlist *chosen, struct profile *profile,
                            const struct strlist *globs)
{
    const struct strlist *names = &profile->tree.functions.list;
    for (size_t i = 0; i < names->count; i++)
        if (strlist_matches(globs, names->items[i]))
            strlist_add(chosen, names->items[i]);
    for (size_t i = 0; i < globs->count; i++) {
        bool has_match = false;
        for (size_t j = 0; j < chosen->count && !has_match; j++)
            has_match = text_matches(globs->items[i], chosen->items[j]);
        if (!has_match)
            profile_warn(profile, "%s: no such function was logged; does it start with PROFILE?",
                         globs->items[i]);
    }
}

/* Gives the profile one round's tree, and the series of the chosen functions. */
static void logged_runs_finish(struct profile *profile, struct logged_runs *runs,
                               const struct macro_log_options *options)
{
    struct strlist chosen = {0};
    for (size_t i = 0; i < runs->size_count; i++) {
        call_tree_average(&runs->sizes[i].tree, runs->sizes[i].runs);
        call_tree_merge(&profile->tree, &runs->sizes[i].tree);
    }
    if (!profile->tree.count)
        return;
    call_tree_set_cost(&profile->tree, "wall", "ns");
    call_log_copy(&profile->calls, &runs->calls);
    if (options->functions.count)
        choose_matching(&chosen, profile, &options->functions);
    else
        choose_costliest(&chosen, &profile->tree, (size_t)options->top);
    strlist_sort(&chosen);
    for (size_t i = 0; i < chosen.count; i++)
        add_series(profile, runs, chosen.items[i]);
    strlist_free(&chosen);
}

static void logged_runs_free(struct logged_runs *runs)
{
    for (size_t i = 0; i < runs->size_count; i++)
        call_tree_free(&runs->sizes[i].tree);
    for (size_t i = 0; i < runs->complete_count; i++)
        free(runs->complete[i].functions);
    free(runs->sizes);
    free(runs->complete);
    names_free(&runs->functions);
    call_log_free(&runs->calls);
}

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
