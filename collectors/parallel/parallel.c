/* The parallel collector: runs the command with the recording library, and reads its events. */
#include <stdlib.h>
#include <sys/stat.h>

#include "collectors/parallel/openmp.h"
#include "collectors/parallel/reader.h"
#include "collectors/parallel/spike_filter.h"
#include "collectors/runtime/parallel/events.h"
#include "plugin/collector.h"
#include "tasks/path.h"
#include "tasks/samples.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/self.h"

/* More than the runtime writes before it reaches its limit of vertices. */
#define EVENTS_BYTES_MAX ((size_t)1 << 30)

struct parallel {
    char *library;
    char *folder; /* for the present run's events */
    bool uses_tsc;
    struct sources sources;
    struct spike_filter filter;
    double kept_size;   /* of the profile's graph */
    uint64_t kept_time; /* its work and span together */
};

static int finish(struct collection *collection)
{
    struct parallel *state = collection->state;
    spike_filter_free(&state->filter);
    sources_free(&state->sources);
    free(state->library);
    free(state->folder);
    free(state);
    return 0;
}

static int start(struct collection *collection)
{
    struct parallel *state = collection->state = xcalloc(1, sizeof(*state));
    state->folder = path_join(collection->scratch, "events");
    state->sources.folder = collection->folder;
    state->uses_tsc = clock_has_invariant_tsc();
    if (self_find_preload(&state->library, EVENTS_LIBRARY, collection->scratch) == 0)
        return 0;
    finish(collection);
    return ERROR_FAILED;
}

/* The largest file of the run's; NULL if there is none. */
static char *choose_recording(struct profile *recorded, const char *folder)
{
    struct strlist names = {0};
    char *chosen = NULL;
    uint64_t most = 0;
    folder_list(&names, folder);
    for (size_t i = 0; i < names.count; i++) {
        char *path = path_join(folder, names.items[i]);
        struct stat status;
        if (stat(path, &status) == 0 && (!chosen || (uint64_t)status.st_size > most)) {
            replace_string(&chosen, path);
            most = (uint64_t)status.st_size;
        }
        free(path);
    }
    if (names.count > 1)
        profile_warn(recorded, "several processes were recorded, and only the one with the most "
                               "events is kept; give each a job of its own");
    strlist_free(&names);
    return chosen;
}

static int read_recording(struct profile *recorded, struct parallel *state,
                          const struct openmp_options *options)
{
    char *path = choose_recording(recorded, state->folder);
    if (!path)
        return error_set_code(
            ERROR_NOT_FOUND,
            "the command recorded nothing; it must use <perf_parallel.h> or OpenMP, be "
            "built without -static, and be given LD_PRELOAD "
            "('perf help parallel')%s",
            openmp_obstacle(options));
    struct buffer bytes = {0};
    int result = file_read(&bytes, path, EVENTS_BYTES_MAX);
    if (result == 0)
        result = events_read(recorded, bytes.data, bytes.length, &state->sources);
    buffer_free(&bytes);
    free(path);
    return result;
}

/* The graph that is kept is that of the least disturbed run at the largest size. */
static void keep_graph(struct collection *collection, struct task_graph *graph, double size)
{
    struct parallel *state = collection->state;
    struct profile *profile = collection->profile;
    if (profile->graph && size < state->kept_size)
        return;
    struct task_path path;
    task_path_find(&path, graph);
    if (!profile->graph || size > state->kept_size || path.work + path.span < state->kept_time) {
        task_graph_release(profile->graph);
        profile->graph = task_graph_share(graph);
        state->kept_size = size;
        state->kept_time = path.work + path.span;
    }
    task_path_free(&path);
}

static void take_run(struct collection *collection, const struct collector_run *run,
                     struct profile *recorded)
{
    struct parallel *state = collection->state;
    const double size = run->has_size ? run->size : 0;
    if (!spike_filter_apply(&state->filter, recorded->graph, size))
        profile_warn(recorded, "the graph differs from run to run, so interruptions cannot be told "
                               "from work, and the span may be too long; if the program draws "
                               "random numbers, fix their seed");
    if (run->is_warmup)
        return;
    task_samples_add(collection->profile, collection->name, run->has_size ? &run->size : NULL,
                     recorded->graph);
    collection_add_results(collection, run, recorded);
    keep_graph(collection, recorded->graph, size);
}

static int measure(struct collection *collection, const struct collector_run *run)
{
    struct parallel *state = collection->state;
    struct supervised_result result = {0};
    struct profile recorded = {0};
    strlist_take(&run->command->env, xformat(EVENTS_VARIABLE "=%s", state->folder));
    if (state->uses_tsc)
        strlist_add(&run->command->env, EVENTS_TSC_VARIABLE "=1");
    openmp_prepare(run->command, collection->options);
    supervised_command_preload(run->command, state->library);
    if (folder_remove(state->folder) < 0 || folder_make(state->folder) < 0)
        return ERROR_FAILED;
    const int status = collection_execute(&result, collection, run);

    const bool has_ended_well = collection->failure.kind == OUTCOME_OK;
    if (!status && (has_ended_well || result.end == SUPERVISED_FAILED)) {
        const int read = read_recording(&recorded, state, collection->options);
        if (!read && has_ended_well)
            take_run(collection, run, &recorded);
        else if (has_ended_well || read == EVENTS_STOPPED)
            collection_refuse_run(collection, &result);
    }
    profile_free(&recorded);
    supervised_result_free(&result);
    return status;
}

static const char description[] =
    "Records the trace graph of a fork-join program that uses <perf_parallel.h>: its\n"
    "segments with their times, forks, waits, choices and shared-memory operations.\n"
    "The program runs on one thread, so a machine of any size gives the same graph.\n"
    "\n"
    "Each run gives a sample of work, span and parallelism, and the graph of one run\n"
    "at the largest size is stored. The cost of recording is subtracted. The warm-up\n"
    "run serves to tell interruptions from work, so keep it.\n"
    "\n"
    "It also records unchanged OpenMP programs that gcc or clang built, through libomp:\n"
    "tasks, regions, barriers and loops. Build them with -g. Their team has the same\n"
    "size on every machine, and what the graph cannot hold is named in warnings.\n";

const struct collector parallel_collector = {
    .about = {.name = "parallel",
              .summary = "the trace graph of a fork-join program: work, span and parallelism",
              .description = description,
              .options = &openmp_option_table},
    .repeat = {.warmup = 1, .least_rounds = 3, .most_rounds = 10},
    .examine = openmp_examine,
    .start = start,
    .measure = measure,
    .finish = finish,
};
