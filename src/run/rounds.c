#include "run/rounds.h"

#include <stdlib.h>

#include "util/clock.h"
#include "util/random.h"

/* Neighbouring sizes that are measured together, within a share of the budget. */
struct block {
    struct measurement *measurement;
    size_t first, count;
    size_t total; /* sizes in the whole job */
    struct random random;
    bool has_run;
    struct repeat_rule rule;
};

static void show_round(const struct block *block, double share, const char *what, int64_t round)
{
    progress_step(block->measurement->context->progress,
                  ((double)block->first + share * (double)block->count) / (double)block->total,
                  "%s %lld", what, (long long)round + 1);
}

/* The first round ascends, so that a timeout spares us every larger size. */
static int run_round(struct block *block, bool is_warmup)
{
    int result = 0;
    size_t *order = xcalloc(block->count, sizeof(*order));
    for (size_t i = 0; i < block->count; i++)
        order[i] = block->first + i;
    if (block->has_run)
        random_shuffle(&block->random, order, block->count);
    block->has_run = true;
    for (size_t i = 0; i < block->count && !result; i++)
        result = measurement_run(block->measurement, order[i], is_warmup);
    free(order);
    return result;
}

static bool is_open(const struct block *block)
{
    return block->first < block->measurement->open_sizes;
}

/* How many rounds there will be, as far as `done` of them in `spent_ns` can tell. */
static int64_t expected_rounds(const struct block *block, int64_t done, int64_t spent_ns)
{
    const struct job *job = block->measurement->job;
    const struct repeat_settings *settings = job->repeat.values;
    const struct repeat_rule *rule = &block->rule;
    if (settings->runs)
        return settings->runs;
    if (done && block->measurement->collection.has_enough)
        return done;
    if (rule->repeats_only_with_sizes && !job->definition->sizes.count)
        return 1;
    const double budget = (double)settings->budget_ns * (double)block->count / (double)block->total;
    const double fitting = done ? budget * (double)done / (double)(spent_ns + 1) : 0;
    if (fitting >= (double)rule->most_rounds)
        return rule->most_rounds;
    return fitting > (double)rule->least_rounds ? (int64_t)fitting : rule->least_rounds;
}

static int measure_block(struct block *block)
{
    const struct job *job = block->measurement->job;
    const struct repeat_settings *settings = job->repeat.values;
    const int64_t warmups =
        options_given(&job->repeat, "warmup") ? settings->warmup : block->rule.warmup;
    int result = 0;
    for (size_t i = 0; job->definition->setup && i < block->count && !result; i++) {
        show_round(block, 0, "setup", (int64_t)(block->first + i));
        result = measurement_set_up(block->measurement, block->first + i);
    }
    for (int64_t round = 0; round < warmups && is_open(block) && !result; round++) {
        show_round(block, 0, "warm-up", round);
        result = run_round(block, true);
    }
    const int64_t started = clock_steady_ns();
    for (int64_t round = 0; is_open(block) && !result; round++) {
        const int64_t rounds = expected_rounds(block, round, clock_steady_ns() - started);
        if (round >= rounds)
            break;
        show_round(block, (double)round / (double)rounds, "round", round);
        result = run_round(block, false);
    }
    return result;
}

int rounds_measure(struct measurement *measurement)
{
    const size_t total = measurement->open_sizes;
    const size_t together = job_needs_sizes_in_turn(measurement->job) ? 1 : total;
    int result = 0;
    for (size_t first = 0; first < measurement->open_sizes && !result; first += together) {
        struct block block = {measurement,
                              first,
                              together,
                              total,
                              {(uint64_t)clock_epoch_ns()},
                              false,
                              job_method(measurement->job).repeat};
        result = measure_block(&block);
    }
    return result;
}
