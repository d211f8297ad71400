/*
 * Running the user's commands: builds, setups and measured runs. Each runs under perf-runner, in a
 * process group of its own, with a timeout, and with the tail of its output kept. Whatever it
 * leaves running is ended with it, unless it has `keepers`.
 *
 * Ctrl-Z pauses the command too. A pause, which may also be SIGSTOP or a suspended machine, never
 * becomes a timeout, and spoils a measured run.
 */
#ifndef PERF_UTIL_SUPERVISE_H
#define PERF_UTIL_SUPERVISE_H

#include <stdint.h>

#include "util/buffer.h"
#include "util/strlist.h"

struct counter_event;

enum output_stream { OUTPUT_STDOUT, OUTPUT_STDERR, OUTPUT_STREAMS };
enum { OUTPUT_KEPT_MAX = 64 << 20 };

/* The error of a measured run that was paused. The caller may run it again. */
enum { SUPERVISED_SPOILT = -100 };

/* What a caller that leaves the running to a collector needs to know of it. */
struct supervised_trace {
    bool has_lost_output; /* a stream was discarded */
    size_t printed_bytes; /* that we read, of a stream that is not kept */
};

/* The runners that hold what commands have left running. */
struct keepers {
    int *pids;
    size_t count, capacity;
};

struct supervised_command {
    struct strlist argv;
    struct strlist env; /* NAME=VALUE to add */
    const char *folder;
    char *input;        /* a file for stdin, relative to `folder`; or NULL */
    int64_t timeout_ns; /* 0 for none */
    bool has_low_priority;
    bool has_fixed_addresses;      /* without randomisation, where the system allows that */
    bool keeps[OUTPUT_STREAMS];    /* the whole of that stream; more than OUTPUT_KEPT_MAX fails */
    bool discards[OUTPUT_STREAMS]; /* to /dev/null, unless it is kept */
    bool is_measured;
    bool may_pause_itself;          /* a pause of the command alone does not spoil it */
    struct keepers *keepers;        /* takes what a success leaves running; or NULL */
    struct supervised_trace *trace; /* filled when it has run; or NULL */
    void (*tick)(void *context);    /* called about once a second while it runs; or NULL */
    void *tick_context;
    const struct counter_event *counter; /* what to count, from util/runner/counter.h; or NULL */
};

enum supervised_end { SUPERVISED_OK, SUPERVISED_FAILED, SUPERVISED_SIGNAL, SUPERVISED_TIMEOUT };

struct supervised_result {
    enum supervised_end end;
    char *reason;       /* "exited with 3", when the end is not OK */
    struct buffer tail; /* the last lines of stdout and stderr together */
    struct buffer kept[OUTPUT_STREAMS];
    int64_t wall_ns, user_ns, system_ns, rss_bytes;
    int64_t count; /* of `counter`; 0 if it missed any of the run */
    size_t printed_bytes;
    int pid;
};

/* A command that fails is a result, not an error. Free the result in either case. */
int supervise_run(struct supervised_result *result, const struct supervised_command *command);
void supervised_result_free(struct supervised_result *result);
/* Puts a library, whose path has no space or colon, before those that the user preloads. */
void supervised_command_preload(struct supervised_command *command, const char *library);
void supervised_command_free(struct supervised_command *command);
/* Ends the processes that they hold, and waits for that. */
void keepers_end(struct keepers *keepers);

#endif
