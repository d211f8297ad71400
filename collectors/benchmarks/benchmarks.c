/* The benchmarks collector: counts and times for each case of a Google Benchmark or Catch2 program.
 */
#include <stdlib.h>

#include "collectors/benchmarks/costs.h"
#include "counts/counted_run.h"
#include "instrument/counting.h"
#include "policy/policy.h"
#include "profile/inferred_traits.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#define NAME "benchmarks"
/* The frameworks' own defaults would take minutes for a few hundred cases. */
#define GOOGLE_MIN_TIME "0.01"
#define CATCH2_SAMPLES "10"

static bool can_count(const struct collection *collection)
{
    return collection->was_built && counting_is_available();
}

static void describe_build(struct special_build *out, const void *options)
{
    (void)options;
    if (counting_is_available())
        counting_describe_build(out, REWRITE_BLOCKS);
}

static int list_google_cases(struct strlist *names, struct program *program)
{
    struct strlist flags = {0};
    if (program->collection->wanted_cases) {
        strlist_add_list(names, program->collection->wanted_cases);
        return 0;
    }
    strlist_add_array(&flags, (const char *const[]){"--benchmark_list_tests=true",
                                                    "--benchmark_format=console", NULL});
    const int status = program_run(program, &flags, true);
    const struct buffer *out = &program->ended.kept[OUTPUT_STDOUT];
    strlist_split(names, buffer_text(out), out->length, '\n');
    return status;
}

/* A name may give no result: the case was skipped, or it is a line that the program prints. */
static int count_google_case(struct suite *suite, struct program *program, char *name,
                             const char *folder)
{
    struct outcome *failure = &program->collection->failure;
    const struct strlist one = {&name, 1}, none = {0};
    struct strlist flags = {0};
    program_add_flags(&flags, program, &one);
    strlist_add(&flags, "--benchmark_min_time=" LOOPS_GOOGLE_MIN_TIME);
    strlist_add(&flags, "--benchmark_repetitions=1");
    const int status = program_run(program, &flags, false);
    if (status < 0)
        return status;
    if (program_has_failed(program)) {
        char *reason = xformat("%s in the case %s", failure->reason, name);
        replace_string(&failure->reason, reason);
        free(reason);
    }
    struct profile results = {0};
    struct benchmark_listing listing = {0};
    program_read_results(&results, &listing, program, true);
    const struct strlist *taken = listing.names.count ? &one : &none;
    suite_take_loops(suite, taken, taken, &results.failed_cases, folder);
    benchmark_listing_free(&listing);
    profile_free(&results);
    return 0;
}

/* Each case gets a process of its own, so that none depends on what the others left behind. */
static int count_google(struct suite *suite, struct program *program, const char *folder)
{
    struct strlist names = {0};
    int status = list_google_cases(&names, program);
    for (size_t i = 0; i < names.count && !status && !program_has_failed(program); i++)
        if (*names.items[i] && !names_has(&suite->names, names.items[i]))
            status = count_google_case(suite, program, names.items[i], folder);
    strlist_free(&names);
    return status;
}

static void shorten_warmup(struct strlist *flags, const struct program *program)
{
    if (program->has_warmup_flag)
        strlist_add_array(flags, (const char *const[]){"--benchmark-warmup-time", "1", NULL});
}

static int count_catch2(struct suite *suite, struct program *program, const char *folder)
{
    struct strlist flags = {0};
    struct benchmark_listing listing = {0};
    struct profile results = {0};
    program_add_flags(&flags, program, program->collection->wanted_cases);
    strlist_add_array(&flags, (const char *const[]){"--benchmark-samples", "1", NULL});
    shorten_warmup(&flags, program);
    const int status = program_run(program, &flags, false);
    if (status == 0)
        program_read_results(&results, &listing, program, false);
    suite_take_loops(suite, &listing.names, &listing.filters, &results.failed_cases, folder);
    profile_free(&results);
    benchmark_listing_free(&listing);
    return status;
}

static int record_suite(const struct suite *suite, const struct program *program,
                        const char *folder)
{
    struct collection *collection = program->collection;
    size_t *places = suite_name_cases(&collection->profile->cases, suite, program);
    if (!places) {
        if (!suite->count && collection->profile->warnings.count)
            error_record("no case gave a result: %s", collection->profile->warnings.items[0]);
        collection_refuse_run(collection, &program->ended);
        return 0;
    }
    size_t first = 0;
    while (first < suite->count && !suite->cases[first].is_uncounted)
        first++;
    if (first < suite->count)
        profile_warn(collection->profile,
                     "some cases, such as %s, are only timed; 'perf help benchmarks' says what "
                     "counting needs",
                     suite->names.list.items[first]);
    const int status = costs_record(collection, suite, places, folder);
    free(places);
    return status;
}

static int count_cases(struct collection *collection, const struct collector_run *run)
{
    if (!can_count(collection) || run->is_warmup)
        return 0;
    struct program program = {collection, run};
    struct suite suite = {0};
    char *folder = path_join(collection->scratch, "counts");
    int status = program_identify(&program);
    if (status < 0 || program_has_failed(&program) ||
        (status = counted_run_prepare(folder, false)) < 0 ||
        (status = counting_prepare_run(run->command, collection->scratch)) < 0)
        goto done;
    const bool is_google = program.framework == FRAMEWORK_GOOGLE;
    strlist_take(&run->command->env, xformat(COUNTS_FOLDER_VARIABLE "=%s", folder));
    strlist_add(&run->command->env,
                is_google ? LOOPS_VARIABLE "=" LOOPS_GOOGLE : LOOPS_VARIABLE "=" LOOPS_CATCH2);
    status = (is_google ? count_google : count_catch2)(&suite, &program, folder);
    if (status == 0 && !program_has_failed(&program))
        status = record_suite(&suite, &program, folder);
done:
    free(folder);
    suite_free(&suite);
    program_free(&program);
    return status;
}

static int finish_counting(struct collection *collection)
{
    struct profile *profile = collection->profile;
    const char *unsteady = NULL;
    costs_sum_up(profile);
    for (size_t i = 0; i < profile->series_count; i++) {
        struct series *series = &profile->series[i];
        const bool was_exact = traits_are_exact(&series->traits);
        policy_learn_noise(series);
        unsteady =
            !unsteady && was_exact && !traits_are_exact(&series->traits) ? series->name : unsteady;
    }
    if (unsteady)
        profile_warn(profile,
                     "some counts, such as that of %s, differ from run to run, as with random "
                     "seeds, races or clocks, so they are judged like timings",
                     unsteady);
    return 0;
}

static void add_times(struct profile *results, const struct benchmark_listing *listing,
                      const struct program *program)
{
    struct collection *collection = program->collection;
    struct suite suite = {0};
    profile_infer_traits(results);
    /* Beside counts, a time need only catch what is more than the layout of the code can do. */
    for (size_t i = 0; i < results->series_count && can_count(collection); i++)
        if (results->series[i].traits.noise == NOISE_TIMING)
            results->series[i].traits.threshold = TRAITS_PART_THRESHOLD;
    collection_add_results(collection, program->run, results);
    for (size_t i = 0; i < listing->names.count; i++)
        if (!strlist_has(&results->failed_cases, listing->names.items[i]))
            suite_add(&suite, listing->names.items[i], listing->filters.items[i]);
    free(suite_name_cases(&collection->profile->cases, &suite, program));
    suite_free(&suite);
}

static int time_cases(struct collection *collection, const struct collector_run *run)
{
    struct program program = {collection, run};
    struct strlist flags = {0};
    struct benchmark_listing listing = {0};
    struct profile results = {0};
    int status = program_identify(&program);
    if (status < 0 || program_has_failed(&program))
        goto done;
    const bool is_google = program.framework == FRAMEWORK_GOOGLE;
    program_add_flags(&flags, &program, collection->wanted_cases);
    if (is_google && !program_has_flag(&program, "--benchmark_min_time"))
        strlist_add(&flags, "--benchmark_min_time=" GOOGLE_MIN_TIME);
    if (!is_google && !program_has_flag(&program, "--benchmark-samples"))
        strlist_add_array(&flags,
                          (const char *const[]){"--benchmark-samples", CATCH2_SAMPLES, NULL});
    if (!program_has_flag(&program, "--benchmark-warmup-time"))
        shorten_warmup(&flags, &program);
    if ((status = program_run(&program, &flags, false)) == 0)
        program_read_results(&results, &listing, &program, false);
    if (status == 0 && !program_has_failed(&program))
        add_times(&results, &listing, &program);
done:
    benchmark_listing_free(&listing);
    profile_free(&results);
    program_free(&program);
    return status;
}

static const char description[] =
    "Runs a Google Benchmark or Catch2 program as it is:\n"
    "\n"
    "    command: build/bench\n"
    "    collectors: benchmarks\n"
    "\n"
    "Each case gets the framework's times, and the exact instructions of one iteration,\n"
    "without its set-up and its paused parts. 'perf check' goes by the counts, and times\n"
    "only the cases that they show to be worse or cannot speak for.\n"
    "\n"
    "Counting needs x86-64, a job with a build, and at most 31 threads. Link-time\n"
    "optimisation of Google Benchmark itself may hinder it. Other cases are only timed.\n";

static const struct collector timer = {
    .about = {.name = NAME},
    .repeat = {.least_rounds = 1, .most_rounds = 5},
    .measure = time_cases,
};

const struct collector benchmarks_collector = {
    .about = {.name = NAME,
              .summary = "counts and times for each case of a Google Benchmark or Catch2 program",
              .description = description},
    /* A second run tells whether the counts repeat. */
    .repeat = {.least_rounds = 2, .most_rounds = 2},
    .describe_build = describe_build,
    .measure = count_cases,
    .finish = finish_counting,
    .timer = &timer,
};
