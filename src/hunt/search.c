#include "hunt/search.h"

#include <math.h>
#include <stdlib.h>

#include "hunt/mutate.h"
#include "util/clock.h"
#include "util/error.h"

enum {
    BATCH = 32,
    /* Here a quadratic runs a line 8,000 times, and a run still costs less than starting it. */
    SIZE = 128,
    /* A small constant, or a deep recursion, shows only at a larger size. */
    LARGE_SIZE = 4096,
    LARGE_BYTES_MAX = 96 << 10,
    LARGE_TRIES = 8,
    STEEP_SIZE = 16,        /* for a pattern that passes the limit at the usual size */
    INDIFFERENT_RUNS = 640, /* so many with one count mean that the input does not matter */
};

/* n log n is 14% above linear from one size to its double. */
static const double EXCESS_MIN = 0.16;

struct search {
    struct examiner *examiner;
    const struct pattern_list *starts;
    size_t started;
    struct mutator mutator;
    struct pattern patterns[BATCH + 1]; /* the last is for the large size */
    struct trial trials[BATCH + 1];
    struct trial halves[BATCH + 1];
    struct trial steep[2];
    bool has_varied;
};

static size_t below(struct search *search, size_t limit)
{
    return random_below(&search->mutator.random, limit);
}

static struct corpus_entry *pick_entry(struct search *search)
{
    const struct corpus *corpus = search->examiner->corpus;
    const uint32_t counter = corpus_pick_counter(corpus, &search->mutator.random);
    search->mutator.near = &search->examiner->pool->program.counters[counter];
    return &corpus->entries[below(search, 6) ? corpus->records[counter].holder
                                             : below(search, corpus->count)];
}

static void make_pattern(struct pattern *out, struct search *search)
{
    const size_t known = search->examiner->corpus->count;
    search->mutator.other = known ? &pick_entry(search)->pattern : search->examiner->empty.pattern;
    if (search->started < search->starts->count) {
        pattern_copy(out, &search->starts->items[search->started++]);
    } else if (!known || below(search, 8) == 0) {
        mutate_anew(out, &search->mutator);
    } else {
        struct corpus_entry *parent = pick_entry(search);
        parent->tries += parent->price;
        pattern_copy(out, &parent->pattern);
        mutate(out, &search->mutator);
    }
}

static void plan(struct trial *trial, const struct pattern *pattern, int64_t size,
                 double cost_limit)
{
    *trial = (struct trial){pattern, size, cost_limit, .hits = trial->hits};
}

/* Each record holder gets its turn; once all have had it, a new pattern does. */
static void plan_large_trial(struct search *search)
{
    struct pattern *pattern = &search->patterns[BATCH];
    pattern_copy(pattern, search->patterns);
    for (size_t i = 0; i < LARGE_TRIES && search->examiner->corpus->count; i++) {
        struct corpus_entry *entry = pick_entry(search);
        if (entry->was_enlarged)
            continue;
        entry->was_enlarged = true;
        pattern_copy(pattern, &entry->pattern);
        break;
    }
    int64_t size = LARGE_SIZE;
    while (size > SIZE && pattern_bytes(pattern, size) > LARGE_BYTES_MAX)
        size /= 2;
    plan(&search->trials[BATCH], pattern, size, 2 * search->examiner->cost_limit);
}

/* Only a counter that ran more than once for each byte can be quadratic at this size. */
static bool has_busy_counter(const struct corpus *corpus, const struct trial *trial)
{
    const double least = fmax(trial->bytes, 3 * (double)trial->size);
    for (const struct hit *hit = trial->hits.items; hit < trial->hits.items + trial->hits.count;
         hit++)
        if ((double)hit->count > least && !corpus->records[hit->counter].is_explained &&
            corpus_net_count(corpus, hit->counter, hit->count) > least)
            return true;
    return false;
}

/* What has proved harmless is looked at again ever more rarely, or when it looks far worse. */
static bool is_due(struct counter_record *record, double excess)
{
    const uint32_t count = ++record->suspicions;
    const bool is_worse = excess > 4 * record->most_excess;
    record->most_excess = is_worse ? excess : record->most_excess;
    return is_worse || (count & (count - 1)) == 0;
}

static int compare_growth(struct search *search, const struct trial *small,
                          const struct trial *large)
{
    struct corpus *corpus = search->examiner->corpus;
    const struct counter *counters = search->examiner->pool->program.counters;
    const double span = trial_length(large) / trial_length(small);
    uint32_t chosen = 0;
    double most = 0;
    for (const struct hit *hit = large->hits.items; hit < large->hits.items + large->hits.count;
         hit++) {
        struct counter_record *record = &corpus->records[hit->counter];
        const double count = corpus_net_count(corpus, hit->counter, hit->count);
        if (count < (double)large->size || record->is_explained)
            continue;
        const double before =
            corpus_net_count(corpus, hit->counter, hits_count_of(&small->hits, hit->counter));
        const double excess = count - span * before;
        if (before > 0 && excess >= (double)large->size && excess >= EXCESS_MIN * count &&
            is_due(record, excess / pow((double)large->size, 2)) &&
            excess * counters[hit->counter].weight > most) {
            most = excess * counters[hit->counter].weight;
            chosen = hit->counter;
        }
    }
    return most > 0 ? examine_growth(search->examiner, large, chosen) : 0;
}

static int compare_stacks(struct search *search, const struct trial *small,
                          const struct trial *large)
{
    bool is_new = false;
    if (!stack_has_grown(small, large))
        return 0;
    for (const struct hit *hit = large->hits.items; hit < large->hits.items + large->hits.count;
         hit++) {
        struct counter_record *record = &search->examiner->corpus->records[hit->counter];
        is_new |= hit->count >= (uint64_t)large->size / 2 && !record->is_stack_tested;
        record->is_stack_tested |= hit->count >= (uint64_t)large->size / 2;
    }
    return is_new ? examine_stack(search->examiner, large) : 0;
}

static int compare(struct search *search, const struct trial *small, const struct trial *large)
{
    if (small->is_over || large->is_over)
        return 0;
    int result = compare_stacks(search, small, large);
    if (result == 0)
        result = examine_uncounted(search->examiner, small, large);
    return result < 0 ? result : compare_growth(search, small, large);
}

/* The counts of a run that was stopped depend on the moment, so smaller sizes must tell. */
static int look_at_steep(struct search *search, const struct pattern *pattern)
{
    struct examiner *examiner = search->examiner;
    struct trial *small = search->steep, *large = small + 1;
    for (int64_t size = STEEP_SIZE; size > 1; size /= 4) {
        plan(small, pattern, size / 2, examiner->cost_limit);
        plan(large, pattern, size, examiner->cost_limit);
        const int result = pool_run(examiner->pool, search->steep, COUNT_OF(search->steep));
        if (result < 0 || !large->is_over)
            return result < 0 ? result : compare(search, small, large);
    }
    const struct hit *busiest = small->hits.items;
    for (const struct hit *hit = busiest; hit < small->hits.items + small->hits.count; hit++)
        busiest = hit->count > 2 * busiest->count ? hit : busiest;
    return small->is_over && small->hits.count &&
                   is_due(&examiner->corpus->records[busiest->counter], 0)
               ? examine_hang(examiner, pattern)
               : 0;
}

static int run_batch(struct search *search)
{
    struct examiner *examiner = search->examiner;
    size_t wholes[BATCH + 1], count = 0;
    for (size_t i = 0; i < BATCH; i++) {
        make_pattern(&search->patterns[i], search);
        plan(&search->trials[i], &search->patterns[i], SIZE, examiner->cost_limit);
    }
    plan_large_trial(search);
    int result = pool_run(examiner->pool, search->trials, BATCH + 1);
    for (size_t i = 0; i <= BATCH && !result; i++) {
        const struct trial *trial = &search->trials[i];
        search->has_varied |= trial->cost != examiner->empty.cost;
        if (trial->is_over) {
            result = i < BATCH ? look_at_steep(search, trial->pattern) : 0;
            continue;
        }
        const bool is_new = i == BATCH || corpus_offer(examiner->corpus, trial);
        if (trial->signal)
            result = examine_crash(examiner, trial);
        if (i == BATCH ||
            ((is_new || below(search, 2) == 0) && has_busy_counter(examiner->corpus, trial))) {
            plan(&search->halves[count], trial->pattern, trial->size / 2, trial->cost_limit);
            wholes[count++] = i;
        }
    }
    if (result == 0)
        result = pool_run(examiner->pool, search->halves, count);
    for (size_t i = 0; i < count && !result; i++)
        result = compare(search, &search->halves[i], &search->trials[wholes[i]]);
    return result;
}

int search_run(struct examiner *examiner, const struct pattern_list *starts,
               const struct search_limits *limits)
{
    const struct builds *builds = examiner->builds;
    struct findings *findings = examiner->findings;
    struct dictionary dictionary;
    dictionary_read(&dictionary, &examiner->pool->program);
    struct search *search = xcalloc(1, sizeof(*search));
    search->examiner = examiner;
    search->starts = starts;
    search->mutator =
        (struct mutator){{limits->seed}, &dictionary, builds->samples.items, builds->samples.count};
    const int64_t start = clock_steady_ns() - builds->building_ns;
    examiner->pool->deadline_ns = limits->budget_ns ? clock_steady_ns() + limits->budget_ns : 0;
    int result = 0;
    for (double share = 0; share < 1 && !result;) {
        result = run_batch(search);
        findings->runs = examiner->pool->runs;
        findings->elapsed_ns = clock_steady_ns() - builds->building_ns - start;
        share =
            fmax(limits->runs ? (double)findings->runs / (double)limits->runs : 0,
                 limits->budget_ns ? (double)findings->elapsed_ns / (double)limits->budget_ns : 0);
        progress_step(builds->own->context->progress, fmin(share, 1),
                      "%zu runs, %zu patterns kept, %zu found", findings->runs,
                      examiner->corpus->count, findings->count);
        if (!result && !search->has_varied && (findings->runs >= INDIFFERENT_RUNS || share >= 1))
            result =
                error_set("it ignores its input, as all inputs gave one count; have its command "
                          "read standard input, or name $input");
    }
    for (size_t i = 0; i <= BATCH; i++)
        pattern_free(&search->patterns[i]);
    trials_free(search->trials, BATCH + 1);
    trials_free(search->halves, BATCH + 1);
    trials_free(search->steep, COUNT_OF(search->steep));
    free(search);
    dictionary_free(&dictionary);
    return result == POOL_OUT_OF_TIME ? 0 : result;
}
