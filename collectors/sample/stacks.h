/* The stacks that were sampled, and the processes' mappings that they need. Start from `{0}`. */
#ifndef PERF_SAMPLE_STACKS_H
#define PERF_SAMPLE_STACKS_H

#include "collectors/sample/code.h"
#include "collectors/sample/unwind.h"
#include "profile/call_tree.h"

struct sampled_run {
    double size; /* or NaN */
    double period_ns;
    size_t samples, lost;
    bool is_kept;
};

struct stacks {
    struct code code;
    /*
     * A root's function is twice the number of a run, plus 1 for the stacks that lack their outer
     * part. Any other node's is a site. The cost is a number of samples.
     */
    struct call_tree tree;
    struct sampled_run *runs; /* samples go to the last */
    size_t run_count, run_capacity;

    struct names pids; /* the rest is private */
    struct process *processes;
    size_t process_count, process_capacity;
    uint32_t *path;
    size_t path_capacity;
};

/* Forgets the processes of the run before. The result holds until the next call. */
struct sampled_run *stacks_begin_run(struct stacks *stacks, double size, double period_ns);
void stacks_note_mapping(struct stacks *stacks, uint32_t pid, uint64_t start, uint64_t end,
                         uint64_t offset, const char *path);
void stacks_note_fork(struct stacks *stacks, uint32_t parent, uint32_t child);
/* The samples of a program that `is_ours`, and of its forks, are dropped. */
void stacks_note_exec(struct stacks *stacks, uint32_t pid, bool is_ours);
void stacks_add(struct stacks *stacks, uint32_t pid, struct unwinding *sample);
void stacks_free(struct stacks *stacks);

#endif
