/* Printing what a hunt found: as text, for a pull request, or as JSON. */
#ifndef PERF_VERDICT_FINDINGS_H
#define PERF_VERDICT_FINDINGS_H

#include "hunt/findings.h"

struct hunt_report {
    const struct findings *jobs;
    size_t job_count;
    const struct target *own, *base; /* the second may be NULL */
    uint64_t seed;
};

/* Of growth, and not in the base. */
size_t hunt_report_count(const struct hunt_report *report);
void hunt_report_add_text(struct buffer *out, const struct hunt_report *report, bool is_markdown,
                          bool colour);
void hunt_report_add_json(struct json *json, const struct hunt_report *report);

#endif
