/* The complexity collector: each selected function's cost against size, and the call tree. */
#include <stdlib.h>

#include "collectors/complexity/build.h"
#include "collectors/complexity/result.h"
#include "collectors/runtime/counts/layout.h"
#include "instrument/counting.h"
#include "symbols/module.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/self.h"
#include "util/text.h"

enum { MODULE_LIST_BYTES_MAX = 1 << 26, ATTEMPTS_MAX = 4 };

static const char *const clock_names[] = {"time", "instructions", NULL};

struct complexity {
    struct selection selection;
    struct tally tally;
    struct runtime_plan plan;
    char *runtime;
    char *folder; /* of the present run */
    uint64_t first_ticks;
    int64_t first_ns;
    bool has_run, has_sizes;
    double first_size;
    size_t rounds;
};

static bool counts_instructions(const struct complexity_options *options)
{
    return options->clock == CALL_CLOCK_INSTRUCTIONS;
}

static int check_options(const void *options)
{
    if (counts_instructions(options) && !counting_is_available())
        return error_set("the clock 'instructions' needs x86-64; set clock: time");
    return 0;
}

/* A second round tells whether the counts repeat, and a third would add nothing. */
static struct method choose_method(const void *options, bool has_build)
{
    (void)has_build;
    const bool counts = counts_instructions(options);
    return (struct method){counts ? clock_names[CALL_CLOCK_INSTRUCTIONS] : NULL,
                           {.least_rounds = counts ? 2 : 1,
                            .most_rounds = counts ? 2 : 5,
                            .repeats_only_with_sizes = true}};
}

static double find_ticks_per_ns(const struct complexity *state)
{
    if (!state->plan.uses_tsc)
        return 1;
    const uint64_t ticks = runtime_ticks(true) - state->first_ticks;
    return (double)ticks / (double)(clock_steady_ns() - state->first_ns);
}

static void free_state(struct collection *collection)
{
    struct complexity *state = collection->state;
    selection_free(&state->selection);
    tally_free(&state->tally);
    free(state->runtime);
    free(state->folder);
    free(state);
}

static int start(struct collection *collection)
{
    struct complexity *state = collection->state = xcalloc(1, sizeof(*state));
    state->folder = path_join(collection->scratch, "run");
    state->plan.counts_instructions = counts_instructions(collection->options);
    state->plan.uses_tsc = !state->plan.counts_instructions && clock_has_invariant_tsc();
    state->first_ticks = runtime_ticks(state->plan.uses_tsc);
    state->first_ns = clock_steady_ns();
    if (selection_init(&state->selection, collection->options) == 0 &&
        self_find_support(&state->runtime, "libperf-runtime.so") == 0)
        return 0;
    free_state(collection);
    return ERROR_FAILED;
}

/* Preloading reaches a program compiled by hand, and one that only loads an instrumented library.
 */
static void prepare_command(struct supervised_command *command, const struct complexity *state)
{
    strlist_take(&command->env, xformat(RUNTIME_FOLDER_VARIABLE "=%s", state->folder));
    if (strpbrk(state->runtime, " :"))
        return; /* LD_PRELOAD cannot hold such a path */
    supervised_command_preload(command, state->runtime);
}

/* Knowing the modules beforehand saves repeating the first run. */
static void add_likely_modules(struct complexity *state, const struct supervised_command *command)
{
    for (size_t i = 0; i < command->argv.count; i++) {
        struct strlist words = {0};
        strlist_split(&words, command->argv.items[i], strlen(command->argv.items[i]), ' ');
        strlist_add(&words, command->argv.items[i]);
        for (size_t j = 0; j < words.count; j++) {
            char *path = path_join(command->folder, words.items[j]);
            const struct module_traits traits = module_probe(path);
            if (traits.is_loadable && (traits.calls_hooks || traits.links_runtime))
                selection_add_module(&state->selection, path);
            free(path);
        }
        strlist_free(&words);
    }
}

/* Returns whether the run met wanted functions that were not in its plan. */
static bool add_reported_modules(struct complexity *state)
{
    struct buffer list = {0};
    struct strlist paths = {0};
    char *path = path_join(state->folder, RUNTIME_MODULES_FILE);
    bool has_missed = false;
    if (file_read(&list, path, MODULE_LIST_BYTES_MAX) == 0)
        strlist_split(&paths, list.data, list.length, '\0');
    for (size_t i = 0; i < paths.count; i++)
        has_missed |= selection_add_module(&state->selection, paths.items[i]);
    free(path);
    strlist_free(&paths);
    buffer_free(&list);
    return has_missed;
}

static int execute(struct collection *collection, const struct collector_run *run)
{
    struct complexity *state = collection->state;
    int status = 0;
    bool is_done = false;
    for (size_t attempt = 1; !is_done; attempt++) {
        struct supervised_result result = {0};
        outcome_clear(&collection->failure);
        state->plan.ticks_per_ns = find_ticks_per_ns(state);
        if (folder_remove(state->folder) < 0 || folder_make(state->folder) < 0 ||
            selection_write_plan(&state->plan, &state->selection, state->folder) < 0)
            return ERROR_FAILED;
        status = collection_execute(&result, collection, run);
        is_done = status < 0 || !add_reported_modules(state) || result.end == SUPERVISED_TIMEOUT ||
                  attempt == ATTEMPTS_MAX;
        supervised_result_free(&result);
    }
    return status;
}

static char *explain_silence(const struct collection *collection)
{
    const struct selection *selection = &((const struct complexity *)collection->state)->selection;
    if (selection->stripped_module)
        return xformat("no call was recorded, and %s has been stripped of its symbols; build it "
                       "without strip or -s",
                       path_base(selection->stripped_module));
    if (selection->instrumented_modules)
        return xstrdup(
            "no call was recorded: the command never called the selected functions, or it ran an "
            "uninstrumented program or cleared " RUNTIME_FOLDER_VARIABLE " from its environment");
    if (collection->was_built)
        return xstrdup(
            "no call was recorded: the build escaped the compiler shims, most likely by naming its "
            "compiler "
            "with an absolute path; use cc, gcc or $CC, or add -finstrument-functions to its flags "
            "('perf help complexity')");
    return xstrdup("no call was recorded: the program is not instrumented; give the job a 'build:' "
                   "command, or "
                   "compile it with -finstrument-functions ('perf help complexity')");
}

/* A name may belong to a library that this run did not enter, so look wider before refusing it. */
static char *find_fault(const struct collection *collection, bool has_calls)
{
    struct complexity *state = collection->state;
    if (has_calls && state->plan.counts_instructions &&
        call_tree_whole_cost(&state->tally.tree) == 0)
        return xstrdup("no instruction was counted in the calls: they are empty, or the build "
                       "escaped the compiler shims; use cc, gcc or $CC, or set clock: time");
    char *fault = selection_find_fault(&state->selection);
    if ((fault || !has_calls) && collection->was_built) {
        free(fault);
        selection_add_folder(&state->selection, collection->folder);
        fault = selection_find_fault(&state->selection);
    }
    if (!has_calls &&
        (!state->selection.instrumented_modules || state->selection.stripped_module)) {
        free(fault);
        return explain_silence(collection);
    }
    return fault;
}

static int measure(struct collection *collection, const struct collector_run *run)
{
    struct complexity *state = collection->state;
    const bool is_first = !state->has_run;
    if (state->plan.counts_instructions && !collection->was_built) {
        outcome_set(&collection->failure, OUTCOME_FAILED,
                    "the clock 'instructions' needs a job with a build; give the job a 'build:' in "
                    "the config, or set clock: time",
                    NULL);
        collection->failure_is_general = true;
        return 0;
    }
    if (state->plan.counts_instructions &&
        counting_prepare_run(run->command, collection->scratch) < 0)
        return ERROR_FAILED;
    if (is_first)
        add_likely_modules(state, run->command);
    prepare_command(run->command, state);
    const int status = execute(collection, run);
    if (status < 0 || run->is_warmup)
        return status;
    state->has_run = true;
    state->has_sizes = run->has_size;
    state->first_size = is_first ? run->size : state->first_size;
    state->rounds += run->size == state->first_size;

    const double ticks_per_unit =
        state->plan.counts_instructions ? COUNTS_EIGHTHS : find_ticks_per_ns(state);
    const bool is_complete = collection->failure.kind == OUTCOME_OK;
    const struct tallied_run tallied = {&state->plan, ticks_per_unit, run->has_size, run->size,
                                        is_complete};
    const int has_calls = tally_add_run(&state->tally, state->folder, &tallied);
    char *fault = has_calls < 0             ? xstrdup(error_message())
                  : is_first && is_complete ? find_fault(collection, has_calls)
                                            : NULL;
    if (fault && is_complete)
        outcome_set(&collection->failure, OUTCOME_FAILED, fault, NULL);
    collection->failure_is_general = fault && has_calls >= 0;
    if (!is_complete && has_calls > 0)
        profile_warn(collection->profile, "the run that failed is included as far as it got");
    free(fault);
    return 0;
}

static int finish(struct collection *collection)
{
    struct complexity *state = collection->state;
    if (state->has_run && !state->tally.tree.count &&
        collection->profile->outcome.kind == OUTCOME_OK) {
        char *reason = explain_silence(collection);
        outcome_set(&collection->failure, OUTCOME_FAILED, reason, NULL);
        free(reason);
    }
    result_fill(collection->profile, &state->tally, &state->selection, state->rounds,
                state->has_sizes);
    free_state(collection);
    return 0;
}

static const struct option_spec specs[] = {
    {"functions", OPTION_LIST, offsetof(struct complexity_options, functions),
     .value_name = "NAMES",
     .help = "names or globs to measure (default: the project's own that matter)"},
    {"exclude", OPTION_LIST, offsetof(struct complexity_options, exclude), .value_name = "NAMES",
     .help = "names or globs to leave out"},
    {"every", OPTION_LIST, offsetof(struct complexity_options, every), .value_name = "[NAME=]N",
     .help = "time only every Nth call, of all functions or of one; the rest are counted"},
    {"samples", OPTION_INT, offsetof(struct complexity_options, samples), .value_name = "N",
     .fallback = "4096", .least = 16, .most = 1e7,
     .help = "the most samples to keep of a function"},
    {"top", OPTION_INT, offsetof(struct complexity_options, top), .value_name = "N",
     .fallback = "10", .least = 1, .help = "without a list, how many functions get series"},
    {"clock", OPTION_CHOICE, offsetof(struct complexity_options, clock), .fallback = "time",
     .choices = clock_names, .help = "what calls are measured in"},
};
static const struct option_table options = OPTION_TABLE(specs, struct complexity_options);

const struct collector complexity_collector = {
    .about =
        {
            .name = "complexity",
            .summary = "how each function's time grows, and the call tree",
            .description =
                "Builds the project with its own build command and compiler shims that add\n"
                "-finstrument-functions, and times each call of the selected functions. The cost "
                "of\n"
                "the hooks is subtracted. With --clock instructions, calls are measured in exact\n"
                "counts of instructions, which no load on the machine can move.\n"
                "\n"
                "A call's size is what the function states with PERF_SIZE(n) or "
                "perf_size_use(object)\n"
                "from <perf_size.h>, or else the job's $size. With $size, each function also gets\n"
                "its total time and its number of calls for each run.\n"
                "\n"
                "The shims are reached through PATH, CC and CXX. If the build names its compiler "
                "by\n"
                "an absolute path, add these flags to a build of its own, when compiling:\n"
                "\n"
                "    -finstrument-functions -g1\n"
                "\n"
                "The runtime is preloaded, so nothing need be linked, unless the program is "
                "static:\n"
                "then link libperf-runtime.a, from lib/perf-history, under -Wl,--whole-archive.\n",
            .options = &options,
        },
    .check_options = check_options,
    .choose_method = choose_method,
    .describe_build = complexity_describe_build,
    .start = start,
    .measure = measure,
    .finish = finish,
};
