/* The result of comparing two revisions or files: what check, compare and bisect work from. */
#ifndef PERF_CHECK_COMPARISON_H
#define PERF_CHECK_COMPARISON_H

#include "causes/causes.h"
#include "policy/policy.h"

/* A function whose own cost accounts for part of a change. */
struct culprit {
    char *name;
    double old_self, new_self;
    bool may_be_wrapper; /* of malloc, so that its callers are the ones to blame */
};

/* The dearest of the lines that turned superlinear in one function. The numbers are of them all. */
struct superlinear_line {
    char *function, *file;
    uint32_t number;        /* or 0 if it is unknown */
    const char *class_name; /* static */
    double exponent;
    double cost;                            /* at the largest size */
    double projected_size, projected_share; /* what they would add there to the old side's run */
};

/* One series on both sides. A number that is unknown is NaN, and a string NULL. */
struct change {
    char *job, *collector, *name, *metric, *unit;
    struct traits traits;
    enum evidence evidence;
    enum verdict verdict;
    double size;                 /* at which the values were compared */
    double old_value, new_value; /* medians */
    double ratio, low, high;     /* new over old, and its 95% confidence interval */
    double threshold;
    size_t samples; /* pairs of runs; or, of stored profiles, the smaller side's count */
    char from_class[MODEL_NAME_MAX], to_class[MODEL_NAME_MAX]; /* "" if unknown */
    double from_exponent, to_exponent;
    bool is_of_growth; /* the verdict rests on a change of class, in the whole or in a line */
    bool is_slight;    /* the old value is smaller than its padding */
    char *note;        /* why, where the numbers do not tell: "timed out after 2 s at size 64000" */
    char *breach;      /* the limit of a rule that it breaks: "over its budget of 2.00 M" */
    bool is_newly_breached;
    bool is_at_smaller_size; /* that is where it got worse, and not at the largest */
    bool is_excused;         /* it is unknown, but no bar to passing; see check/doubts.h */
    char *accepted; /* the reason, once a regression has been accepted; it then fails nothing */
    struct culprit *culprits; /* the largest share first, in the tree's unit */
    size_t culprit_count;
    char *culprit_unit;
    struct superlinear_line *superlinear; /* the dearest first */
    size_t superlinear_count;
    struct cause_list causes;
    double old_system, new_system; /* for a time: the kernel's part of the CPU time */
};

enum job_fate {
    JOB_NEW,          /* absent from the old side, or failing only there */
    JOB_GONE,         /* absent from the new side */
    JOB_FAILS,        /* on the new side: an error */
    JOB_FAILS_BOTH,   /* an error too */
    JOB_INCOMPARABLE, /* of another machine or definition, or with nothing in common */
    JOB_LOOSENED,     /* the change has it judged less strictly */
};

/* A job, or one of its series, that was not compared in full. */
struct job_remark {
    char *job;
    char *collector; /* NULL if it is about them all */
    enum job_fate fate;
    char *reason;
    char *output;          /* the tail of a failure's, or NULL */
    bool needs_acceptance; /* the change weakens the gate, which counts as a regression */
    char *accepted;        /* the reason, once that has been accepted */
};

/* Start from a zeroed one. */
struct comparison {
    struct change *changes;
    size_t change_count, change_capacity;
    struct job_remark *remarks;
    size_t remark_count, remark_capacity;
    struct strlist warnings;
    struct names matched_rules, unmatched_rules; /* see check/breaches.h */
};

/* A change with its names set, and all else unknown. Its address holds until the next is added. */
struct change *comparison_add_change(struct comparison *comparison,
                                     const struct profile_header *header,
                                     const struct series *series);
/* Moves the changes of `from` to the end. */
void comparison_take_changes(struct comparison *comparison, struct comparison *from);
/* The change of the same job, collector and series as `like`, or NULL. */
struct change *comparison_find_change(const struct comparison *comparison,
                                      const struct change *like);
bool change_is_of_same_series(const struct change *left, const struct change *right);
/* Takes its verdict and numbers. */
void change_take_pairing(struct change *change, const struct pairing *pairing);
void comparison_add_remark(struct comparison *comparison, const struct profile_header *header,
                           enum job_fate fate, const char *reason, const char *output);
void comparison_warn(struct comparison *comparison, const char *format, ...) PRINTF_LIKE(2, 3);
void comparison_free(struct comparison *comparison);

/* Of the whole: unknown if nothing was compared. What is accepted or excused counts as unchanged.
 */
enum verdict comparison_verdict(const struct comparison *comparison);
/* See policy_severity and policy_weight. A timeout is as severe as can be. */
double change_severity(const struct change *change);
double change_weight(const struct change *change);
/* Whether it weakens the gate, and nobody has accepted that. */
bool remark_blocks(const struct job_remark *remark);
bool job_fate_is_error(enum job_fate fate);
/* Whether a job fails on the new side. */
bool comparison_has_error(const struct comparison *comparison);

/* "new", "gone", "fails", "fails-both", "incomparable" or "loosened". */
const char *job_fate_name(enum job_fate fate);

#endif
