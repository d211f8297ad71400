/* The sample collector: chooses the source of the samples, and reads them while the command runs.
 */
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "collectors/sample/attribution.h"
#include "collectors/sample/events.h"
#include "collectors/sample/timer.h"
#include "plugin/collector.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/text.h"

enum {
    READING_PAUSE_MS = 4,
    SHORT_RUN_SAMPLES = 8,
    PERIOD_MIN_NS = 50000,
    NOTABLE_NS = 50000000, /* the kernel's account of a shorter run is too coarse to warn of */
};

#if defined(__x86_64__) || defined(__aarch64__)
static const bool can_unwind = true;
#else
static const bool can_unwind = false;
#endif

enum source { SOURCE_AUTO, SOURCE_EVENTS, SOURCE_TIMER };
static const char *const source_names[] = {"auto", "events", "timer", NULL};

struct sample_options {
    int64_t rate, samples;
    enum source source;
};

/* The sums over the runs at the largest size so far. */
struct largest {
    double size;
    size_t runs, samples, lost;
    double sampled_ns, user_ns, system_ns;
};

struct sampler {
    struct stacks stacks;
    struct largest largest;
    bool uses_timer;
    struct clock_events events;
    struct timer timer;
    atomic_bool has_ended;
};

static struct method choose_method(const void *values, bool has_build)
{
    (void)has_build;
    const struct repeat_rule until_enough = {.least_rounds = 1, .most_rounds = 10000};
    const enum source wanted = ((const struct sample_options *)values)->source;
    if (can_unwind && wanted != SOURCE_TIMER && !clock_events_refusal())
        return (struct method){source_names[SOURCE_EVENTS], until_enough};
    return (struct method){
        can_unwind && wanted != SOURCE_EVENTS ? source_names[SOURCE_TIMER] : NULL, until_enough};
}

static char *describe_obstacle(void)
{
    return can_unwind ? xformat("perf_event_open is refused (%s)", strerror(clock_events_refusal()))
                      : xstrdup("sampling needs x86-64 or AArch64");
}

static const char *cure(void)
{
    return can_unwind ? "set source: auto, or run sysctl kernel.perf_event_paranoid=2"
                      : "use the collector instructions";
}

static void examine(struct checkup *out, const void *options, bool has_build)
{
    const char *method = choose_method(options, has_build).name;
    char *obstacle = method ? NULL : describe_obstacle();
    if (method)
        checkup_add(out, "sampling", CHECKUP_OK, NULL, "samples come from the source %s", method);
    else
        checkup_add(out, "sampling", CHECKUP_FAULT, cure(), "%s", obstacle);
    free(obstacle);
}

/* Line tables change no instruction, and the project's own flags override them. */
static void describe_build(struct special_build *out, const void *options)
{
    (void)options;
    strlist_add(&out->flags, "-g1");
}

static int start(struct collection *collection)
{
    struct sampler *sampler = collection->state = xcalloc(1, sizeof(*sampler));
    sampler->uses_timer =
        text_equal(collection->profile->header.method, source_names[SOURCE_TIMER]);
    return 0;
}

/* Each process starts a fresh period. So a short run needs a shorter one, and each run another, or
 * all samples would fall on the same few moments of the program. */
static int64_t choose_period(const struct sampler *sampler, const struct sample_options *options)
{
    const struct largest *largest = &sampler->largest;
    double period = 1e9 / (double)options->rate;
    if (sampler->uses_timer)
        return timer_period((int64_t)period);
    if (!largest->runs)
        return (int64_t)period;
    const double run_ns = (largest->user_ns + largest->system_ns) / (double)largest->runs;
    period = fmin(period, fmax(run_ns / SHORT_RUN_SAMPLES, PERIOD_MIN_NS));
    const double golden_ratio = 1.618033988749895; /* its multiples spread evenly */
    return (int64_t)(period * (0.75 + fmod((double)largest->runs * golden_ratio, 1) / 2));
}

static void read_samples(struct sampler *sampler)
{
    if (sampler->uses_timer)
        timer_read(&sampler->timer, &sampler->stacks);
    else
        clock_events_read(&sampler->events, &sampler->stacks);
}

static void *keep_reading(void *context)
{
    struct sampler *sampler = context;
    for (; !sampler->has_ended; clock_sleep_ms(READING_PAUSE_MS))
        read_samples(sampler);
    return NULL;
}

/* The reader blocks all signals, which are for the thread that watches the command. */
static int execute(struct supervised_result *result, struct collection *collection,
                   const struct collector_run *run)
{
    struct sampler *sampler = collection->state;
    pthread_t reader;
    sigset_t all, usual;
    sigfillset(&all);
    sampler->has_ended = false;
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    const int error = pthread_create(&reader, NULL, keep_reading, sampler);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    if (error)
        return error_set("cannot start a thread to read samples: %s", strerror(error));
    const int status = collection_execute(result, collection, run);
    sampler->has_ended = true;
    pthread_join(reader, NULL);
    read_samples(sampler);
    return status;
}

static void keep_run(struct collection *collection, const struct collector_run *run,
                     struct sampled_run *sampled, const struct supervised_result *result)
{
    static const struct metric metrics[] = {
        {"cpu", "ns", {NOISE_TIMING, .floor_metric = "wall"}},
        {"wall", "ns", {NOISE_TIMING, .is_detail = true, .includes_waiting = true}},
        {"user", "ns", {NOISE_TIMING, .is_detail = true}},
        {"system", "ns", {NOISE_TIMING, .is_detail = true}},
    };
    const int64_t values[COUNT_OF(metrics)] = {result->user_ns + result->system_ns, result->wall_ns,
                                               result->user_ns, result->system_ns};
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        collection_record(collection, run, collection->name, &metrics[i], (double)values[i]);
    const struct sample_options *options = collection->options;
    struct largest *largest = &((struct sampler *)collection->state)->largest;
    sampled->is_kept = true;
    if (!largest->runs || sampled->size > largest->size)
        *largest = (struct largest){sampled->size};
    if (!sampled_run_counts_at(sampled, largest->size))
        return;
    largest->runs++;
    largest->samples += sampled->samples;
    largest->lost += sampled->lost;
    largest->sampled_ns += (double)(sampled->samples + sampled->lost) * sampled->period_ns;
    largest->user_ns += (double)result->user_ns;
    largest->system_ns += (double)result->system_ns;
    collection->has_enough = largest->samples >= (size_t)options->samples;
}

static void fail_without_source(struct collection *collection)
{
    char *obstacle = describe_obstacle();
    char *reason = xformat("%s; %s", obstacle, cure());
    outcome_set(&collection->failure, OUTCOME_FAILED, reason, NULL);
    collection->failure_is_general = true;
    free(reason);
    free(obstacle);
}

static int measure(struct collection *collection, const struct collector_run *run)
{
    struct sampler *sampler = collection->state;
    if (!collection->profile->header.method) {
        fail_without_source(collection);
        return 0;
    }
    const int64_t period = choose_period(sampler, collection->options);
    struct sampled_run *sampled =
        stacks_begin_run(&sampler->stacks, run->has_size ? run->size : NAN, (double)period);
    struct supervised_result result = {0};
    int status = sampler->uses_timer
                     ? timer_open(&sampler->timer, run->command, collection->scratch, period)
                     : clock_events_open(&sampler->events, period);
    if (!status)
        status = execute(&result, collection, run);
    if (sampler->uses_timer)
        timer_close(&sampler->timer);
    else
        clock_events_close(&sampler->events);
    if (!status && result.end == SUPERVISED_OK && !run->is_warmup)
        keep_run(collection, run, sampled, &result);
    supervised_result_free(&result);
    return status;
}

static void warn_of_gaps(struct profile *profile, const struct sampler *sampler)
{
    const struct largest *largest = &sampler->largest;
    const double cpu_ns = largest->user_ns + largest->system_ns;
    const double visible_ns = sampler->uses_timer ? cpu_ns : largest->user_ns;
    const double notable_ns = (double)largest->runs * NOTABLE_NS;
    if (visible_ns > notable_ns && largest->sampled_ns < visible_ns / 2)
        profile_warn(profile, "the samples cover only %.0f%% of the time; %s",
                     100 * largest->sampled_ns / visible_ns,
                     sampler->uses_timer
                         ? "the timer misses a program that is static, drops LD_PRELOAD, or "
                           "blocks or handles SIGURG"
                         : "processes shorter than one period are missed, so raise the rate");
    else if (!largest->samples)
        profile_warn(profile, "the command used too little CPU time for a sample; give it more "
                              "work, or raise the budget");
    if (!sampler->uses_timer && cpu_ns > notable_ns && largest->system_ns > cpu_ns / 4)
        profile_warn(profile,
                     "%.0f%% of the CPU time was in the kernel, which the tree leaves out; "
                     "source: timer charges it to the callers",
                     100 * largest->system_ns / cpu_ns);
    if (largest->lost > largest->samples / 10)
        profile_warn(profile,
                     "%zu of %zu samples came faster than they could be read; lower the rate, or "
                     "raise ulimit -l",
                     largest->lost, largest->lost + largest->samples);
}

static int finish(struct collection *collection)
{
    struct sampler *sampler = collection->state;
    struct profile *profile = collection->profile;
    if (sampler->largest.runs) {
        stacks_attribute(profile, &sampler->stacks, sampler->largest.size, collection->folder);
        warn_of_gaps(profile, sampler);
    }
    if (profile->tree.count)
        call_tree_set_cost(&profile->tree, sampler->uses_timer ? "cpu" : "user", "ns");
    stacks_free(&sampler->stacks);
    free(sampler);
    return 0;
}

static const struct option_spec specs[] = {
    {"rate", OPTION_INT, offsetof(struct sample_options, rate), .value_name = "HZ",
     .fallback = "1000", .least = 1, .most = 20000, .help = "samples in a second of CPU time"},
    {"samples", OPTION_INT, offsetof(struct sample_options, samples), .value_name = "N",
     .fallback = "1000", .least = 1, .most = 1e9,
     .help = "run again until there are this many, or the budget is spent"},
    {"source", OPTION_CHOICE, offsetof(struct sample_options, source), .fallback = "auto",
     .choices = source_names, .help = "what takes them"},
};
static const struct option_table table = OPTION_TABLE(specs, struct sample_options);

const struct collector sample_collector = {
    .about =
        {
            .name = "sample",
            .summary = "where the time goes, by function and line, in the optimised program",
            .description =
                "Takes the call stacks of the command, its threads and its children as they run.\n"
                "It needs no rebuild and no frame pointers; lines and inlined functions need -g,\n"
                "which perf adds to a job's build. See 'perf show tree', 'lines' and 'flame'.\n"
                "\n"
                "Samples come from perf_event_open, or from a timer's signal where that call is\n"
                "forbidden. Each share is shown with its sampling error. A short program is run\n"
                "until there are enough samples. Waiting is not sampled.\n",
            .options = &table,
        },
    .examine = examine,
    .choose_method = choose_method,
    .describe_build = describe_build,
    .start = start,
    .measure = measure,
    .finish = finish,
};
