/*
 * The patterns worth changing further. One is kept if it runs some counter more often for its
 * length than any before it, or a number of times whose order of magnitude is new there.
 */
#ifndef PERF_HUNT_CORPUS_H
#define PERF_HUNT_CORPUS_H

#include "hunt/pool.h"
#include "util/random.h"

struct corpus_entry {
    struct pattern pattern;
    size_t tries;      /* as a parent, with the dearer ones counted more than once */
    size_t price;      /* what one try adds */
    bool was_enlarged; /* it has been run at a large size */
};

/* What is known of one counter. */
struct counter_record {
    uint64_t at_rest;    /* its count for an empty input */
    uint64_t magnitudes; /* a bit for each power of two that its count has had */
    double score;
    uint32_t holder;      /* the entry with that score */
    uint32_t suspicions;  /* times that it seemed to grow too fast */
    double most_excess;   /* over linear growth, of those times */
    bool is_explained;    /* it grows in a finding */
    bool is_stack_tested; /* it was repeated in a run whose stack grew */
    bool is_wanted;       /* it is in or near the lines that changed */
};

struct counter_list {
    uint32_t *items;
    size_t count, capacity;
};

struct corpus {
    struct corpus_entry *entries;
    size_t count, capacity;
    struct counter_record *records; /* for each counter */
    struct counter_list held,
        wanted; /* the counters that have a holder; the wanted ones of those */
};

void corpus_init(struct corpus *out, const struct counted_program *program,
                 const struct trial *empty);
/* Returns whether it kept the trial's pattern. */
bool corpus_offer(struct corpus *corpus, const struct trial *trial);
/* A counter whose holder has been tried little. The corpus must have one. */
uint32_t corpus_pick_counter(const struct corpus *corpus, struct random *random);
/* What a counter ran beyond its count for an empty input. */
double corpus_net_count(const struct corpus *corpus, uint32_t counter, uint64_t count);
void corpus_free(struct corpus *corpus);

struct pattern_list {
    struct pattern *items;
    size_t count, capacity;
};

/* Adds an empty pattern. */
struct pattern *pattern_list_add(struct pattern_list *list);
/* Adds what a hunt has kept. A missing or damaged file only makes the next hunt slower. */
void pattern_list_load(struct pattern_list *list, const char *path);
/* Keeps the first few thousand, each once. */
int pattern_list_store(const struct pattern_list *list, const char *path);
/* Adds the patterns that hold a record. */
void corpus_list_holders(struct pattern_list *list, const struct corpus *corpus);
void pattern_list_free(struct pattern_list *list);

#endif
