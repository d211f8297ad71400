/* What a hunt has found in one job, and how far it looked. */
#ifndef PERF_HUNT_FINDINGS_H
#define PERF_HUNT_FINDINGS_H

#include "hunt/corpus.h"
#include "run/job.h"

/* The last two are kept and reported, but are not what a hunt is for. */
enum finding_kind { FINDING_TIME, FINDING_MEMORY, FINDING_STACK, FINDING_CRASH, FINDING_HANG };

struct finding {
    enum finding_kind kind;
    struct source_place place;
    char *source; /* the text of that line, or NULL */
    struct pattern pattern;
    int64_t size; /* at which the fault shows */
    double bytes; /* of the input at that size */
    int exit_code, signal;
    bool is_in_base;
    char *kept_path; /* of a crash's input, or NULL */
    char *saved_job; /* the job that watches it, or NULL */

    /* Of growth, in time or in memory. */
    const char *class_name;
    double exponent;                      /* by the input's length; NaN for an exponential */
    int64_t least_size;                   /* it was confirmed from here up to `size` */
    struct size_list watched_sizes;       /* that show it, and are quick to run */
    double amount;                        /* CPU time or memory of the plain build, at `size` */
    double example_bytes, example_amount; /* what follows for another length */
    struct counter_list growing;
};

struct findings {
    const struct job *job;
    char *refusal; /* why the job could not be hunted, or NULL */
    struct strlist warnings;
    struct finding *items;
    size_t count, capacity;
    size_t runs;
    int64_t elapsed_ns;
    struct {
        size_t lines, reached;
    } all, changed; /* the second is of the functions that differ from the base */
    double usual_bytes, usual_ns, usual_rss; /* of the first sample; 0 unless they were measured */
};

static inline bool finding_is_fault_of_growth(const struct finding *finding)
{
    return finding->kind < FINDING_CRASH;
}

void finding_free(struct finding *finding);
void findings_free(struct findings *findings);

#endif
