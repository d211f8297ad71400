/* The instructions collector: chooses the source of the counts, and keeps them. */
#include <stdlib.h>

#include "collectors/instructions/compiled.h"
#include "collectors/instructions/hardware.h"
#include "collectors/instructions/metrics.h"
#include "collectors/instructions/valgrind.h"
#include "instrument/counting.h"
#include "policy/policy.h"
#include "profile/start_up.h"
#include "util/text.h"

enum source { SOURCE_AUTO, SOURCE_COMPILER, SOURCE_HARDWARE, SOURCE_VALGRIND };
static const char *const source_names[] = {"auto", "compiler", "hardware", "valgrind", NULL};

struct instructions_options {
    enum source source;
};

static const struct option_spec specs[] = {
    {"source", OPTION_CHOICE, offsetof(struct instructions_options, source), .fallback = "auto",
     .choices = source_names, .help = "what counts them"},
};
static const struct option_table table = OPTION_TABLE(specs, struct instructions_options);

struct state {
    struct callgrind sum;
    struct compiled_counts compiled;
};

/* Why a source cannot serve, and what to do about it. */
struct obstacle {
    const char *topic;
    char *text;
    const char *cure;
};

static enum source source_of(const void *options)
{
    return ((const struct instructions_options *)options)->source;
}

static bool may_compile(enum source source)
{
    return (source == SOURCE_AUTO || source == SOURCE_COMPILER) && counting_is_available();
}

/* Among those that need no special build; NULL if there is none. */
static const char *choose_for_any_program(enum source source)
{
    if (source == SOURCE_COMPILER)
        return NULL;
    if (source == SOURCE_HARDWARE)
        return hardware_refusal() ? NULL : hardware_method();
    if (source == SOURCE_AUTO && hardware_is_reliable())
        return hardware_method();
    char *program = valgrind_find();
    const char *method = program ? source_names[SOURCE_VALGRIND] : NULL;
    free(program);
    return method;
}

/* A failure for lack of a source has no method, and so a key of its own, which a cure ends. */
static struct method choose_method(const void *options, bool has_build)
{
    /* A second run tells whether the count repeats. Under valgrind that would take too long. */
    static const struct repeat_rule once = {0, 1, 1}, twice = {0, 2, 2};
    const char *other = choose_for_any_program(source_of(options));
    if (has_build && may_compile(source_of(options)))
        return (struct method){source_names[SOURCE_COMPILER], twice, other};
    return (struct method){other, text_equal(other, hardware_method()) ? twice : once};
}

static void describe_build(struct special_build *out, const void *options)
{
    if (may_compile(source_of(options)))
        counting_describe_build(out, REWRITE_BLOCKS);
}

static struct obstacle find_obstacle(enum source source, bool has_build)
{
    if (source == SOURCE_HARDWARE)
        return (struct obstacle){
            "counter",
            xformat("the hardware counter cannot be opened (%s)", strerror(hardware_refusal())),
            "set source: valgrind, or, if the machine has counters, run sysctl "
            "kernel.perf_event_paranoid=2"};
    if (source == SOURCE_COMPILER && !counting_is_available())
        return (struct obstacle){"counter", xstrdup("the source compiler needs x86-64"),
                                 "set source: auto"};
    if (source == SOURCE_COMPILER && !has_build)
        return (struct obstacle){"counter", xstrdup("the source compiler needs a job with a build"),
                                 "give the job a 'build:' in the config, or set source: auto"};
    if (source == SOURCE_COMPILER)
        return (struct obstacle){
            "counter", xstrdup("the command ran no code that the build compiled with counters"),
            "have the build call gcc or clang by a bare name or through CC, or set source: auto"};
    return (struct obstacle){
        "valgrind",
        xstrdup(source == SOURCE_AUTO
                    ? "there is no usable hardware counter, and valgrind is not on PATH"
                    : "valgrind is not on PATH"),
        "install it, as with apt install valgrind"};
}

static void examine_sources(struct checkup *out, const void *options, bool has_build)
{
    const char *method = choose_method(options, has_build).name;
    if (method) {
        checkup_add(out, "counter", CHECKUP_OK, NULL, "instructions are counted by %s", method);
        return;
    }
    const struct obstacle obstacle = find_obstacle(source_of(options), has_build);
    checkup_add(out, obstacle.topic, CHECKUP_FAULT, obstacle.cure, "%s", obstacle.text);
    free(obstacle.text);
}

static void fail_without_source(struct collection *collection)
{
    const struct obstacle obstacle =
        find_obstacle(source_of(collection->options), collection->was_built);
    char *reason = xformat("%s; %s", obstacle.text, obstacle.cure);
    outcome_set(&collection->failure, OUTCOME_FAILED, reason, NULL);
    collection->failure_is_general = true;
    free(reason);
    free(obstacle.text);
}

static int start_counting(struct collection *collection)
{
    collection->state = xcalloc(1, sizeof(struct state));
    return 0;
}

static int count_any_program(struct collection *collection, const struct collector_run *run,
                             const char *method)
{
    struct state *state = collection->state;
    double count = 0;
    int status = 0;
    run->command->has_fixed_addresses = true;
    /* libc picks its routines by the processor, and these sources count what it picked. */
    collection->is_bound_to_processor = true;
    if (!method)
        fail_without_source(collection);
    else if (text_equal(method, source_names[SOURCE_VALGRIND]))
        status = valgrind_count(&count, &state->sum, collection, run);
    else
        status = hardware_count(&count, collection, run);
    if (!status && collection->failure.kind == OUTCOME_OK && !run->is_warmup)
        collection_record(collection, run, collection->name, &all_instructions, count);
    return status;
}

/* Only a run can tell whether the shims reached the program. If they did not, it is an ordinary
 * one. */
static int count_run(struct collection *collection, const struct collector_run *run)
{
    struct state *state = collection->state;
    struct profile *profile = collection->profile;
    if (!text_equal(profile->header.method, source_names[SOURCE_COMPILER]))
        return count_any_program(collection, run, profile->header.method);
    struct supervised_command counted = *run->command;
    struct collector_run own = *run;
    own.command = &counted;
    counted.env = (struct strlist){0};
    strlist_add_list(&counted.env, &run->command->env);
    const int status = compiled_count(&state->compiled, collection, &own);
    strlist_free(&counted.env);
    if (status <= 0)
        return status;
    if (profile->series_count) { /* other sizes did use such code */
        collection_record(collection, run, collection->name, &all_instructions, 0);
        return 0;
    }
    const char *fallback = choose_for_any_program(source_of(collection->options));
    if (fallback)
        replace_string(&profile->header.method, fallback);
    return count_any_program(collection, run, fallback);
}

static int finish_counting(struct collection *collection)
{
    struct state *state = collection->state;
    struct profile *profile = collection->profile;
    if (!profile->tree.count) {
        callgrind_graph_unfold(&profile->tree, &state->sum.graph);
        start_up_set_apart(&profile->tree);
    }
    if (profile->tree.count)
        call_tree_set_cost(&profile->tree, all_instructions.name, all_instructions.unit);
    for (size_t i = 0; i < profile->series_count; i++) {
        struct series *series = &profile->series[i];
        const double spread = policy_learn_noise(series);
        if (!traits_are_exact(&series->traits) && traits_are_judged(&series->traits))
            profile_warn(
                profile,
                "the count of %s differs by %.2g%% from run to run, as with hash seeds, races or "
                "clocks, so it is judged like a timing",
                series->name, 100 * spread);
    }
    compiled_finish(&state->compiled, profile);
    callgrind_free(&state->sum);
    free(state);
    return 0;
}

const struct collector instructions_collector = {
    .about =
        {
            .name = "instructions",
            .summary = "instructions executed: steady enough to catch 1% on a busy machine",
            .description =
                "Counts the instructions that the command, its threads and its children execute\n"
                "in user space. Counts miss waiting and cache effects.\n"
                "\n"
                "For a job with a build, perf puts counters into the compiler's output. That runs\n"
                "at nearly full speed, and gives each function's and each line's count: see\n"
                "'perf show lines'. Other jobs get the processor's counter, or else valgrind,\n"
                "which is slower and gets 50 times the timeout. Sources are never compared.\n",
            .options = &table,
        },
    .examine = examine_sources,
    .choose_method = choose_method,
    .describe_build = describe_build,
    .start = start_counting,
    .measure = count_run,
    .finish = finish_counting,
};
