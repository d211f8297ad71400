/*
 * How a series compared with the same series at an earlier commit, when both commits were built and
 * run in turns. Unlike a ratio of stored timings, it holds whatever else the machine was doing.
 */
#ifndef PERF_PROFILE_PAIRING_H
#define PERF_PROFILE_PAIRING_H

#include <stdbool.h>
#include <stddef.h>

#include "util/json.h"

struct cJSON;
struct series;

/* Where several apply, the later one wins. */
enum verdict { VERDICT_UNCHANGED, VERDICT_IMPROVEMENT, VERDICT_UNKNOWN, VERDICT_REGRESSION };
#define VERDICT_COUNT (VERDICT_REGRESSION + 1)

enum { PAIRING_BASE_LENGTH = 40 };

/* A number that is unknown is NaN. */
struct pairing {
    char base[PAIRING_BASE_LENGTH + 1]; /* the earlier commit's full id */
    enum verdict verdict;
    double ratio, low, high;     /* this commit over the base, and its 95% confidence interval */
    double threshold;            /* the least change that counted */
    double size;                 /* at which they were compared */
    double old_value, new_value; /* the medians of those runs */
    size_t pairs;
    bool is_identical; /* both read the same bytes, so the ratio is 1 and no pairs were run */
    bool is_by_counts; /* the pairs left it open, and it is unchanged as the instructions are */
    bool is_tie;       /* the base is older than the nearest measured ancestor */
};

/* "unchanged", "improvement", "unknown" or "regression". */
const char *verdict_name(enum verdict verdict);

/* Adds a copy. A series has at most one pairing with each base, and at most one that is no tie. */
void series_add_pairing(struct series *series, const struct pairing *pairing);
/* The pairing with the commit `base`, or with the nearest measured ancestor for NULL; or NULL. */
const struct pairing *series_find_pairing(const struct series *series, const char *base);

/* Adds the list `pairings` to the object that is open, if the series has any. */
void pairings_write(struct json *json, const struct series *series);
/* Reads that list, which may be missing or null. */
int pairings_read(struct series *series, const struct cJSON *list);

#endif
