/*
 * The output of valgrind's callgrind, and of Xdebug and other tools that write its format.
 * Several files, such as one for each process, may be summed: start from a zeroed `struct
 * callgrind`, and read each into it.
 */
#ifndef PERF_FORMATS_CALLGRIND_H
#define PERF_FORMATS_CALLGRIND_H

#include "formats/callgrind_graph.h"
#include "formats/input.h"
#include "profile/profile.h"

enum { CALLGRIND_EVENTS_MAX = 64 };

struct callgrind {
    struct strlist events;
    double totals[CALLGRIND_EVENTS_MAX]; /* for each event, the sum of the functions' own costs */
    struct callgrind_graph graph;        /* of the first event */
    struct line_table *lines;            /* NULL, or where cachegrind's costs by line go */
    bool is_cut;                         /* a file ended early */
};

int callgrind_read(struct callgrind *sum, struct input *input);
void callgrind_free(struct callgrind *sum);

/* Writes one profile: its lines at the largest size, or else its calls. */
int callgrind_write(struct buffer *out, const struct profile_list *profiles);

#endif
