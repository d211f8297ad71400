/* The instructions collector: chooses the source of the counts, and keeps them. */
#include <stdlib.h>

#include "collectors/instructions/hardware.h"
#include "collectors/instructions/valgrind.h"
#include "util/text.h"

enum source { SOURCE_AUTO, SOURCE_HARDWARE, SOURCE_VALGRIND };
static const char *const source_names[] = {"auto", "hardware", "valgrind", NULL};

struct instructions_options {
    enum source source;
};

static const struct option_spec specs[] = {
    {"source", OPTION_CHOICE, offsetof(struct instructions_options, source), .fallback = "auto",
     .choices = source_names, .help = "what counts them"},
};
static const struct option_table table = OPTION_TABLE(specs, struct instructions_options);

static const char COUNTER_CURE[] = "set source: valgrind, or, if the machine has counters, run "
                                   "sysctl kernel.perf_event_paranoid=2";
static const char VALGRIND_CURE[] = "install it, as with apt install valgrind";

static const char *lack_of_valgrind(enum source source)
{
    return source == SOURCE_AUTO
               ? "there is no usable hardware counter, and valgrind is not on PATH"
               : "valgrind is not on PATH";
}

/* NULL without a source. That failure thus has a key of its own, and a cure ends it. */
static const char *choose_method(const void *options)
{
    const enum source source = ((const struct instructions_options *)options)->source;
    if (source == SOURCE_HARDWARE)
        return hardware_refusal() ? NULL : hardware_method();
    if (source == SOURCE_AUTO && hardware_is_reliable())
        return hardware_method();
    char *program = valgrind_find();
    const char *method = program ? source_names[SOURCE_VALGRIND] : NULL;
    free(program);
    return method;
}

static void examine_sources(struct checkup *out, const void *options)
{
    const enum source source = ((const struct instructions_options *)options)->source;
    const char *method = choose_method(options);
    if (method)
        checkup_add(out, "counter", CHECKUP_OK, NULL, "instructions are counted by %s", method);
    else if (source == SOURCE_HARDWARE)
        checkup_add(out, "counter", CHECKUP_FAULT, COUNTER_CURE,
                    "the hardware counter cannot be opened (%s)", strerror(hardware_refusal()));
    else
        checkup_add(out, "valgrind", CHECKUP_FAULT, VALGRIND_CURE, "%s", lack_of_valgrind(source));
}

static void fail_without_source(struct collection *collection)
{
    const enum source source = ((const struct instructions_options *)collection->options)->source;
    char *reason = source == SOURCE_HARDWARE
                       ? xformat("the hardware counter cannot be opened (%s); %s",
                                 strerror(hardware_refusal()), COUNTER_CURE)
                       : xformat("%s; %s", lack_of_valgrind(source), VALGRIND_CURE);
    outcome_set(&collection->failure, OUTCOME_FAILED, reason, NULL);
    collection->failure_is_general = true;
    free(reason);
}

static int start_counting(struct collection *collection)
{
    collection->state = xcalloc(1, sizeof(struct callgrind));
    return 0;
}

static int count_run(struct collection *collection, const struct collector_run *run)
{
    const char *method = collection->profile->header.method;
    double count = 0;
    int status = 0;
    if (!method)
        fail_without_source(collection);
    else if (text_equal(method, source_names[SOURCE_VALGRIND]))
        status = valgrind_count(&count, collection->state, collection, run);
    else
        status = hardware_count(&count, collection, run);
    if (!status && collection->failure.kind == OUTCOME_OK && !run->is_warmup)
        collection_record(collection, run, collection->name,
                          &(struct metric){"instructions", "count", {NOISE_NONE}}, count);
    return status;
}

static int finish_counting(struct collection *collection)
{
    struct callgrind *sum = collection->state;
    struct call_tree *tree = &collection->profile->tree;
    callgrind_graph_unfold(tree, &sum->graph);
    if (tree->count)
        call_tree_set_cost(tree, "instructions", "count");
    callgrind_free(sum);
    free(sum);
    return 0;
}

const struct collector instructions_collector = {
    .about =
        {
            .name = "instructions",
            .summary = "instructions executed: steady enough to catch 1% on a busy machine",
            .description =
                "Counts the instructions that the command, its threads and its children execute\n"
                "in user space, in one run at each size. Counts miss waiting and cache effects.\n"
                "\n"
                "It uses the processor's counter where there is one, and otherwise valgrind,\n"
                "which is slower, gets 50 times the timeout, and also gives a call tree. Counts\n"
                "from the two sources are never compared.\n",
            .options = &table,
        },
    .repeat = {.least_rounds = 1, .most_rounds = 1},
    .examine = examine_sources,
    .method = choose_method,
    .start = start_counting,
    .measure = count_run,
    .finish = finish_counting,
};
