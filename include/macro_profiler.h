/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Put PROFILE first in a function, and the program logs each call of it to profile.log:
 *
 *     long fact(int n) { PROFILE return n < 2 ? 1 : n * fact(n - 1); }
 *
 *     fact -- time : 1375041850.230136s
 *     END -- time : 1375041850.230233s
 *
 * `perf show profile.log treemap` draws the log. Further threads and forked children write
 * profile.PID.N.log. There is nothing to link or to define, in however many source files it is
 * used, and -DNPROFILE compiles it away.
 */
#ifndef __MACRO__PROFILAGE__
/* NOLINTBEGIN(*reserved-identifier*,cert-dcl*,misc-definitions-in-headers): weak, and meant so */
#define __MACRO__PROFILAGE__

#ifdef NPROFILE
#define PROFILE
#else

/** @cond */
#ifdef __cplusplus
#define PERF_LOG_AS_(type, value) static_cast<type>(value)
#else
#define PERF_LOG_AS_(type, value) ((type)(value))
#endif

#if defined(__GNUC__) && defined(__linux__) && !defined(PERF_PROFILE_PORTABLE)

/*
 * No header is included, so that this one brings no names into a marked file and settles none of
 * its feature macros. libc's functions are declared under names of ours.
 */
struct perf_log_time_ {
    long seconds, nanoseconds;
};
extern int perf_log_clock_(int, struct perf_log_time_ *) __asm__("clock_gettime");
extern void *perf_log_fopen_(const char *, const char *) __asm__("fopen");
extern int perf_log_setvbuf_(void *, char *, int, __SIZE_TYPE__) __asm__("setvbuf");
extern __SIZE_TYPE__ perf_log_fwrite_(const void *, __SIZE_TYPE__, __SIZE_TYPE__,
                                      void *) __asm__("fwrite_unlocked");
extern int perf_log_fclose_(void *) __asm__("fclose");
extern void perf_log_perror_(const char *) __asm__("perror");
extern char *perf_log_getenv_(const char *) __asm__("getenv");
extern int perf_log_getpid_(void) __asm__("getpid");
extern int *perf_log_errno_(void) __asm__("__errno_location");
extern int perf_log_atexit_(void (*)(void)) __asm__("atexit");
extern int perf_log_atfork_(void (*)(void), void (*)(void),
                            void (*)(void)) __asm__("pthread_atfork");
extern int perf_log_key_create_(unsigned *, void (*)(void *)) __asm__("pthread_key_create");
extern int perf_log_key_delete_(unsigned) __asm__("pthread_key_delete");
extern int perf_log_key_set_(unsigned, const void *) __asm__("pthread_setspecific");

enum {
    PERF_LOG_BYTES_ = 1 << 17,
    PERF_LOG_NAME_MAX_ = 4096,
    PERF_LOG_STAMP_MAX_ = 32,
    PERF_LOG_EAGER_LINES_ = 256 /* of a forked child, which often leaves by _exit or exec */
};

/* One thread's log. When the thread ends, the next new one reuses the memory. */
struct perf_log_ {
    unsigned long used;
    unsigned long depth;
    unsigned long inherited; /* of `depth`, the calls that are the parent's after a fork */
    unsigned long eager_lines;
    long second; /* that `stamp` stands for */
    unsigned long stamp_length;
    char stamp[PERF_LOG_STAMP_MAX_]; /* " -- time : 1375041850." */
    void *file;
    struct perf_log_ *next;
    int is_taken, is_writing;
    char text[PERF_LOG_BYTES_ + PERF_LOG_NAME_MAX_ + 2 * PERF_LOG_STAMP_MAX_];
};

struct perf_log_process_ {
    struct perf_log_ *logs;
    const char *folder;           /* set under perf collect, where times have nine decimals */
    struct perf_log_time_ origin; /* a steady clock plus this never runs backwards */
    unsigned files, key;
    int state; /* 0, then 1 while starting, 2 when running, 3 after exit */
    int is_child;
};

struct perf_log_thread_ {
    struct perf_log_ *log;
    volatile int is_busy; /* keeps out signal handlers, and a marked malloc */
};

#define PERF_LOG_SHARED_ __attribute__((__weak__, __visibility__("default")))
extern struct perf_log_process_ perf_log_process_v1_ PERF_LOG_SHARED_;
extern __thread struct perf_log_thread_ perf_log_thread_v1_ PERF_LOG_SHARED_;
struct perf_log_process_ perf_log_process_v1_;
__thread struct perf_log_thread_ perf_log_thread_v1_;

#define PERF_LOG_FUNCTION_ \
    static __attribute__((__noinline__, __unused__, __no_instrument_function__))
#define PERF_LOG_INLINE_ \
    static __inline__ __attribute__((__always_inline__, __no_instrument_function__))

/* At exit, another thread writes this log too; whoever comes second leaves it alone. */
PERF_LOG_FUNCTION_ void perf_log_flush_(struct perf_log_ *log, int is_own)
{
    const int saved_errno = *perf_log_errno_();
    if (!__atomic_exchange_n(&log->is_writing, 1, __ATOMIC_ACQUIRE)) {
        const unsigned long used = __atomic_load_n(&log->used, __ATOMIC_ACQUIRE);
        if (log->file && used)
            perf_log_fwrite_(log->text, 1, used, log->file);
        __atomic_store_n(&log->is_writing, !is_own, __ATOMIC_RELEASE);
    }
    if (is_own)
        __atomic_store_n(&log->used, 0, __ATOMIC_RELEASE);
    *perf_log_errno_() = saved_errno;
}

PERF_LOG_INLINE_ void perf_log_digits_(char *at, unsigned three)
{
    at[0] = PERF_LOG_AS_(char, '0' + three / 100);
    at[1] = PERF_LOG_AS_(char, '0' + three / 10 % 10);
    at[2] = PERF_LOG_AS_(char, '0' + three % 10);
}

/* Writing once a second also bounds what a crash can lose. */
PERF_LOG_FUNCTION_ void perf_log_new_second_(struct perf_log_ *log, long second)
{
    perf_log_flush_(log, 1);
    log->second = second;
    log->stamp_length = PERF_LOG_AS_(
        unsigned long, __builtin_snprintf(log->stamp, sizeof(log->stamp), " -- time : %lu.",
                                          PERF_LOG_AS_(unsigned long, second) % 4000000000UL));
}

PERF_LOG_INLINE_ void perf_log_line_(struct perf_log_ *log, const char *name, unsigned long length)
{
    const struct perf_log_process_ *process = &perf_log_process_v1_;
    struct perf_log_time_ now;
    unsigned nanoseconds;
    char *at;
    perf_log_clock_(1 /* CLOCK_MONOTONIC */, &now);
    nanoseconds = PERF_LOG_AS_(unsigned, now.nanoseconds + process->origin.nanoseconds);
    now.seconds += process->origin.seconds + (nanoseconds >= 1000000000U);
    nanoseconds -= nanoseconds >= 1000000000U ? 1000000000U : 0;
    if (now.seconds != log->second)
        perf_log_new_second_(log, now.seconds);

    at = log->text + log->used;
    if (length > 16) {
        __builtin_memcpy(at, name, length);
        at += length;
    } else {
        while (length--)
            *at++ = *name++;
    }
    __builtin_memcpy(at, log->stamp, PERF_LOG_STAMP_MAX_);
    at += log->stamp_length;
    perf_log_digits_(at, nanoseconds / 1000000);
    perf_log_digits_(at + 3, nanoseconds / 1000 % 1000);
    at += 6;
    if (process->folder) {
        perf_log_digits_(at, nanoseconds % 1000);
        at += 3;
    }
    *at++ = 's';
    *at++ = '\n';
    __atomic_store_n(&log->used, PERF_LOG_AS_(unsigned long, at - log->text), __ATOMIC_RELEASE);
    if (log->used >= PERF_LOG_BYTES_ || log->eager_lines) {
        log->eager_lines -= log->eager_lines != 0;
        perf_log_flush_(log, 1);
    }
}

/* It closes deeper calls too, which a longjmp has skipped. */
PERF_LOG_FUNCTION_ void perf_log_leave_(const unsigned long *depth)
{
    struct perf_log_thread_ *thread = &perf_log_thread_v1_;
    struct perf_log_ *log = thread->log;
    if (!*depth || !log)
        return;
    thread->is_busy = 1;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    for (; log->depth >= *depth; log->depth--) {
        if (log->depth > log->inherited)
            perf_log_line_(log, "END", 3);
        else
            log->inherited--;
    }
    if (perf_log_process_v1_.is_child && log->depth == log->inherited)
        perf_log_flush_(log, 1);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->is_busy = 0;
}

PERF_LOG_FUNCTION_ void perf_log_end_thread_(void *value)
{
    const unsigned long outermost = 1;
    struct perf_log_ *log = perf_log_thread_v1_.log;
    if (log != value)
        return;
    perf_log_leave_(&outermost);
    perf_log_thread_v1_.is_busy = 1;
    perf_log_flush_(log, 1);
    if (!__atomic_exchange_n(&log->is_writing, 1, __ATOMIC_ACQUIRE)) {
        if (log->file)
            perf_log_fclose_(log->file);
        __atomic_store_n(&log->is_taken, 0, __ATOMIC_RELEASE);
    }
    perf_log_thread_v1_.log = 0;
    perf_log_thread_v1_.is_busy = 0;
}

/* Destructors may still make marked calls after this, so those are written at once. */
PERF_LOG_FUNCTION_ void perf_log_end_program_(void)
{
    const unsigned long outermost = 1;
    struct perf_log_ *log = __atomic_load_n(&perf_log_process_v1_.logs, __ATOMIC_ACQUIRE);
    perf_log_leave_(&outermost);
    __atomic_store_n(&perf_log_process_v1_.state, 3, __ATOMIC_RELEASE);
    perf_log_key_delete_(perf_log_process_v1_.key);
    for (; log; log = log->next)
        perf_log_flush_(log, log == perf_log_thread_v1_.log);
    if (perf_log_thread_v1_.log)
        perf_log_thread_v1_.log->eager_lines = ~0UL;
}

PERF_LOG_FUNCTION_ void perf_log_before_fork_(void)
{
    if (perf_log_thread_v1_.log && !perf_log_thread_v1_.is_busy)
        perf_log_flush_(perf_log_thread_v1_.log, 1);
}

PERF_LOG_FUNCTION_ void perf_log_in_child_(void)
{
    struct perf_log_ *log = perf_log_thread_v1_.log;
    perf_log_process_v1_.is_child = 1;
    perf_log_process_v1_.logs = log;
    if (!log)
        return;
    log->next = 0;
    log->file = 0;
    log->used = 0;
    log->second = -1; /* asks for a file */
    log->inherited = log->depth;
}

/* Also a constructor, so that a fork before the first marked call is noticed. */
PERF_LOG_FUNCTION_ __attribute__((__constructor__)) void perf_log_start_process_(void)
{
    struct perf_log_process_ *process = &perf_log_process_v1_;
    struct perf_log_time_ steady;
    const int was_busy = perf_log_thread_v1_.is_busy;
    int unstarted = 0;
    if (!__atomic_compare_exchange_n(&process->state, &unstarted, 1, 0, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE)) {
        while (__atomic_load_n(&process->state, __ATOMIC_ACQUIRE) == 1)
            continue;
        return;
    }
    perf_log_thread_v1_.is_busy = 1;
    process->folder = perf_log_getenv_("PERF_MACRO_LOG");
    perf_log_clock_(0 /* CLOCK_REALTIME */, &process->origin);
    perf_log_clock_(1, &steady);
    process->origin.seconds -= steady.seconds + (process->origin.nanoseconds < steady.nanoseconds);
    process->origin.nanoseconds =
        (process->origin.nanoseconds - steady.nanoseconds + 1000000000) % 1000000000;
    perf_log_key_create_(&process->key, perf_log_end_thread_);
    perf_log_atfork_(perf_log_before_fork_, 0, perf_log_in_child_);
    perf_log_atexit_(perf_log_end_program_);
    perf_log_thread_v1_.is_busy = was_busy;
    __atomic_store_n(&process->state, 2, __ATOMIC_RELEASE);
}

/* Under perf a name is never used twice, which after an exec it could be. */
PERF_LOG_FUNCTION_ void perf_log_open_file_(struct perf_log_ *log)
{
    struct perf_log_process_ *process = &perf_log_process_v1_;
    char path[PERF_LOG_NAME_MAX_];
    do {
        const unsigned number = __atomic_fetch_add(&process->files, 1, __ATOMIC_RELAXED);
        if (number || process->folder || process->is_child)
            __builtin_snprintf(path, sizeof(path), "%.4000s/profile.%d.%u.log",
                               process->folder ? process->folder : ".", perf_log_getpid_(), number);
        else
            __builtin_snprintf(path, sizeof(path), "profile.log");
        log->file = perf_log_fopen_(path, process->folder ? "wxe" : "we");
    } while (!log->file && *perf_log_errno_() == 17 /* EEXIST */);
    if (log->file)
        perf_log_setvbuf_(log->file, 0, 2 /* _IONBF */, 0);
    else
        perf_log_perror_(path);
    log->second = 0;
    log->eager_lines = process->is_child ? PERF_LOG_EAGER_LINES_ : 0;
    if (__atomic_load_n(&process->state, __ATOMIC_ACQUIRE) == 3)
        log->eager_lines = ~0UL;
    __atomic_store_n(&log->is_writing, 0, __ATOMIC_RELEASE);
}

PERF_LOG_FUNCTION_ struct perf_log_ *perf_log_take_(void)
{
    struct perf_log_process_ *process = &perf_log_process_v1_;
    struct perf_log_ *log = __atomic_load_n(&process->logs, __ATOMIC_ACQUIRE);
    while (log && __atomic_exchange_n(&log->is_taken, 1, __ATOMIC_ACQUIRE))
        log = log->next;
    if (log)
        return log;
    log = PERF_LOG_AS_(struct perf_log_ *, __builtin_calloc(1, sizeof(*log)));
    if (!log)
        return log;
    log->is_taken = log->is_writing = 1;
    while (!__atomic_compare_exchange_n(&process->logs, &log->next, log, 0, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
        continue;
    return log;
}

PERF_LOG_FUNCTION_ struct perf_log_ *perf_log_start_thread_(void)
{
    const int saved_errno = *perf_log_errno_();
    struct perf_log_thread_ *thread = &perf_log_thread_v1_;
    perf_log_start_process_();
    if (!thread->log)
        thread->log = perf_log_take_();
    if (thread->log)
        perf_log_open_file_(thread->log);
    if (__atomic_load_n(&perf_log_process_v1_.state, __ATOMIC_ACQUIRE) != 3)
        perf_log_key_set_(perf_log_process_v1_.key, thread->log);
    *perf_log_errno_() = saved_errno;
    return thread->log;
}

/* Returns the call's depth, or 0 if it is not logged. */
PERF_LOG_FUNCTION_ unsigned long perf_log_enter_(const char *name, unsigned long length)
{
    struct perf_log_thread_ *thread = &perf_log_thread_v1_;
    struct perf_log_ *log = thread->log;
    unsigned long depth = 0;
    if (thread->is_busy)
        return 0;
    thread->is_busy = 1;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (!log || log->second < 0)
        log = perf_log_start_thread_();
    if (log) {
        perf_log_line_(log, name, length < PERF_LOG_NAME_MAX_ ? length : +PERF_LOG_NAME_MAX_);
        depth = ++log->depth;
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->is_busy = 0;
    return depth;
}

#define PERF_LOG_ENTER_() perf_log_enter_(__func__, sizeof(__func__) - 1)

#else /* Standard C alone: slow, and for one thread. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Source files cannot share state here, so each line is appended at once, and main starts the file.
 */
static unsigned long perf_log_depth_;

static void perf_log_line_(const char *name, int starts_file)
{
    FILE *file = fopen("profile.log", starts_file ? "w" : "a");
#ifdef TIME_UTC
    struct timespec now;
    const long microseconds = timespec_get(&now, TIME_UTC) ? now.tv_nsec / 1000 : 0;
    const long seconds = PERF_LOG_AS_(long, now.tv_sec);
#else
    const double now = PERF_LOG_AS_(double, clock()) / CLOCKS_PER_SEC;
    const long seconds = PERF_LOG_AS_(long, now);
    const long microseconds = PERF_LOG_AS_(long, (now - PERF_LOG_AS_(double, seconds)) * 1e6);
#endif
    if (file) {
        fprintf(file, "%s -- time : %ld.%06lds\n", name, seconds, microseconds);
        fclose(file);
    }
}

static void perf_log_leave_(const unsigned long *depth)
{
    for (; *depth && perf_log_depth_ >= *depth; perf_log_depth_--)
        perf_log_line_("END", 0);
}

static void perf_log_end_program_(void)
{
    const unsigned long outermost = 1;
    perf_log_leave_(&outermost);
}

static inline unsigned long perf_log_enter_(const char *name)
{
    static int has_started;
    if (!has_started)
        atexit(perf_log_end_program_);
    perf_log_line_(name, !has_started && strcmp(name, "main") == 0);
    has_started = 1;
    return ++perf_log_depth_;
}

#define PERF_LOG_ENTER_() perf_log_enter_(__func__)
#endif

#if defined(__has_attribute) && !defined(__GNUC__)
#if __has_attribute(__cleanup__)
#define PERF_LOG_HAS_CLEANUP_
#endif
#elif defined(__GNUC__)
#define PERF_LOG_HAS_CLEANUP_
#endif

#define PERF_LOG_PASTE_(name, line) name##line
#define PERF_LOG_VARIABLE_(line) PERF_LOG_PASTE_(perf_log_call_, line)
/** @endcond */

#if defined(PERF_LOG_HAS_CLEANUP_) && !defined(PERF_PROFILE_PATCH_RETURN)

/** Logs this call, and its end on every way out. A semicolon may follow. */
#define PROFILE                                      \
    const unsigned long PERF_LOG_VARIABLE_(__LINE__) \
        __attribute__((__cleanup__(perf_log_leave_), __unused__)) = PERF_LOG_ENTER_();

#else

/*
 * Without the cleanup attribute, `return` ends the call, before its value is worked out. A void
 * function that just runs to its end is closed with its caller. In a function without PROFILE,
 * `return` sees this variable instead.
 */
static const unsigned long perf_log_call_ = 0;
#define PROFILE const unsigned long perf_log_call_ = PERF_LOG_ENTER_();
#define return                               \
    for (perf_log_leave_(&perf_log_call_);;) \
    return

#endif
#endif
/* NOLINTEND(*reserved-identifier*,cert-dcl*,misc-definitions-in-headers) */
#endif
