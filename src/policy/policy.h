/*
 * The one policy for "worse". Given a series' traits and the grade of the evidence, it says how
 * large a change must be, what amount is too small to matter, which way the change goes and how
 * severe it is. Whether the samples show such a change at all is for the tests in src/stats to say.
 */
#ifndef PERF_POLICY_POLICY_H
#define PERF_POLICY_POLICY_H

#include "policy/gate.h"
#include "profile/profile.h"
#include "stats/steps.h"

/* The weakest first. */
enum evidence {
    EVIDENCE_STORED, /* noisy values, taken at different moments */
    EVIDENCE_PAIRED, /* noisy values, taken in turns */
    EVIDENCE_EXACT,
};

/* From this severity on, even stored timings leave no doubt. A worse class has at least this. */
#define POLICY_PLAIN_SEVERITY 2.5

/* A line that turns superlinear is judged by its cost at this many times the largest size. */
#define POLICY_PROJECTION 10

/* "stored", "paired" or "exact". */
const char *evidence_name(enum evidence evidence);
/* Whether it is a regression or an improvement. */
bool policy_is_change(enum verdict verdict);

/*
 * Takes a series that claims to be exact for a timing, if its samples of one size differ. Each must
 * be of a whole run. Returns their largest difference, as a share.
 */
double policy_learn_noise(struct series *series);
/* Where only one side's count repeats, neither is exact. */
void policy_share_noise(struct traits *old, struct traits *new);
enum evidence policy_evidence(const struct traits *traits, bool is_paired);
/* The least change that counts, as in 0.03 for 3%. `gate` may be NULL. */
double policy_threshold(const struct traits *traits, enum evidence evidence,
                        const struct gate_settings *gate);
/*
 * What to add to both sides' values before they are divided, so that a change in an amount too
 * small to matter does not count. `old` is a series of `profile`, and `at` its compared point.
 */
double policy_padding(const struct profile *profile, const struct series *old,
                      struct size_median at);
/* What makes a step or a drift in a history of stored values. */
struct step_rules policy_step_rules(const struct traits *traits);

/* The verdict on a ratio of new to old that is taken at its word. It is unknown for NaN. */
enum verdict policy_judge(const struct traits *traits, double ratio, double threshold);
/* The same with a confidence interval, which may be NaN. One that holds 1 shows no change. */
enum verdict policy_judge_interval(const struct traits *traits, double ratio, double low,
                                   double high, double threshold);
/*
 * What remains of a verdict on two stored values, given the new one's ratio to the level that is
 * usual for the old one. The old one alone may have been lucky.
 */
enum verdict policy_judge_level(const struct traits *traits, enum verdict verdict, double ratio,
                                double threshold, struct usual_level usual);
/* The verdict of a series that follows another, given that one's. */
enum verdict policy_follow(enum verdict own, enum verdict leader);
/* Both in one, for stored values. `leader_ratio` is NaN unless the series follows another. */
enum verdict policy_judge_stored(const struct traits *traits, double ratio, double threshold,
                                 double leader_ratio);

/* How many times worse it got: under 1 if better, and infinite if there is no ratio to tell. */
double policy_severity(const struct traits *traits, double ratio, bool is_of_growth);
/* For choosing the change to name. An exact change weighs as much as a timing of its square. */
double policy_weight(double severity, enum evidence evidence);

/* A number that is higher for a class that grows faster. NaN for none. */
double policy_class_order(const char *class_name, double exponent);
/* Whether two such orders differ by more than caches or rough counts can make them. */
bool policy_classes_differ(double from, double to);
/* Whether the value moved enough to believe a new class that only one commit shows. */
bool policy_confirms_class(double ratio);
/* Whether a better class and a gain at the largest size make up for a loss at the smaller ones. */
bool policy_is_trade(const struct traits *traits, double from, double to, double ratio);

/* What is known of a series whose two sides each have a growth class. */
struct class_change {
    const struct series *old, *new; /* both with sizes and classes */
    double size, ratio;             /* where the values were compared, and what that gave */
    enum verdict verdict;           /* likewise */
    bool is_slight;                 /* the old value is smaller than its padding */
};
/* The verdict that the change of class carries, or VERDICT_UNKNOWN if it decides nothing. */
enum verdict policy_judge_classes(const struct class_change *change);

#endif
