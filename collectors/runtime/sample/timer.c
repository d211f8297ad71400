/* SPDX-License-Identifier: MIT */
/* Gives each thread a timer on its CPU time, whose signal writes down registers and stack. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "collectors/runtime/sample/record.h"

/* Unlike SIGPROF, it does no harm to a program that resets its handlers or calls exec. */
#define TIMER_SIGNAL SIGURG

#ifndef sigev_notify_thread_id /* glibc long had no public name for it */
#define sigev_notify_thread_id _sigev_un._tid
#endif

static char path[PATH_MAX];
static struct itimerspec pace;
static pthread_key_t ending;
static atomic_flag is_reading_maps = ATOMIC_FLAG_INIT;
static uint64_t known_libraries;

static _Thread_local struct {
    uintptr_t low, high; /* of its stack */
    timer_t timer;
    bool has_timer;
} thread;

/* Files are opened anew each time, as a program may close any descriptor. These are raw system
 * calls, since libc's are points at which a thread can be cancelled. */
static long open_file(const char *name, int flags)
{
    return syscall(SYS_openat, AT_FDCWD, name, flags | O_CLOEXEC);
}

static void append(enum timer_record_kind kind, struct iovec first, struct iovec second)
{
    struct timer_record record = {kind, (uint32_t)getpid(), first.iov_len + second.iov_len};
    const struct iovec parts[] = {{&record, sizeof(record)}, first, second};
    const long fd = open_file(path, O_WRONLY | O_APPEND);
    syscall(SYS_writev, fd, parts, 3);
    syscall(SYS_close, fd);
}

/* A number that changes when a library is loaded: the digits of the libraries' size. */
static uint64_t measure_libraries(char *text, size_t room)
{
    const long fd = open_file("/proc/self/status", O_RDONLY);
    const long length = syscall(SYS_read, fd, text, room - 1);
    syscall(SYS_close, fd);
    text[length > 0 ? length : 0] = '\0';
    uint64_t digest = 1;
    for (const char *at = strstr(text, "VmLib:"); at && *at && *at != '\n'; at++)
        digest = digest * 31 + (unsigned char)*at;
    return digest;
}

static void append_changed_maps(void)
{
    static char text[2 * PATH_MAX];
    if (atomic_flag_test_and_set(&is_reading_maps))
        return;
    const uint64_t libraries = measure_libraries(text, sizeof(text));
    if (libraries != known_libraries) {
        known_libraries = libraries;
        const long fd = open_file("/proc/self/maps", O_RDONLY);
        size_t held = 0;
        for (long got; (got = syscall(SYS_read, fd, text + held, sizeof(text) - held)) > 0;) {
            held += (size_t)got;
            const char *last = memrchr(text, '\n', held);
            const size_t whole = last ? (size_t)(last + 1 - text) : 0;
            append(TIMER_MAPS, (struct iovec){text, whole}, (struct iovec){0});
            held -= whole;
            memmove(text, text + whole, held);
        }
        syscall(SYS_close, fd);
    }
    atomic_flag_clear(&is_reading_maps);
}

static void copy_registers(uint64_t registers[REGISTERS], const mcontext_t *machine)
{
#ifdef __aarch64__
    memcpy(registers, machine->regs, sizeof(machine->regs));
    registers[REGISTER_SP] = machine->sp;
    registers[REGISTER_PC] = machine->pc;
#else
    static const int order[REGISTERS] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                         REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                         REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (size_t i = 0; i < REGISTERS; i++)
        registers[i] = (uint64_t)machine->gregs[order[i]];
#endif
}

static void take_sample(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number;
    if (info->si_code != SI_TIMER)
        return;
    const int saved = errno;
    uint64_t registers[REGISTERS];
    copy_registers(registers, &((const ucontext_t *)context)->uc_mcontext);
    /* Nothing tells where a coroutine's stack ends, so none of it is read. */
    const uintptr_t top = registers[REGISTER_SP];
    const size_t used = top >= thread.low && top < thread.high ? thread.high - top : 0;
    append_changed_maps();
    append(TIMER_SAMPLE, (struct iovec){registers, sizeof(registers)},
           (struct iovec){(void *)top, used < SAMPLED_STACK_BYTES ? used : SAMPLED_STACK_BYTES});
    errno = saved;
}

static void start_timer(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TIMER_SIGNAL};
    event.sigev_notify_thread_id = (pid_t)syscall(SYS_gettid);
    thread.has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer) == 0;
    if (thread.has_timer)
        timer_settime(thread.timer, 0, &pace, NULL);
}

static void end_thread(void *unused)
{
    (void)unused;
    if (thread.has_timer)
        timer_delete(thread.timer);
}

static void begin_thread(void)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *low = NULL;
        size_t size = 0;
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
        thread.low = (uintptr_t)low;
        thread.high = thread.low + size;
    }
    /* Pools often start their threads with every signal blocked. */
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, TIMER_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
    pthread_setspecific(ending, &thread);
    start_timer();
}

static void begin_forked_child(void)
{
    known_libraries = 0;
    atomic_flag_clear(&is_reading_maps);
    start_timer();
}

static struct timespec take_time(char **text)
{
    const long long time_ns = strtoll(*text, text, 10);
    *text += **text == ':';
    return (struct timespec){time_ns / 1000000000, time_ns % 1000000000};
}

static void set_up(void)
{
    char *setting = getenv(TIMER_VARIABLE);
    if (!setting || strlen(setting) >= sizeof(path) || pthread_key_create(&ending, end_thread))
        return;
    pace.it_value = take_time(&setting);
    pace.it_interval = take_time(&setting);
    memcpy(path, setting, strlen(setting) + 1);
    struct sigaction action = {.sa_sigaction = take_sample,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(TIMER_SIGNAL, &action, NULL);
    pthread_atfork(NULL, NULL, begin_forked_child);
    begin_thread();
}

/* Another library's constructor may start a thread before this one has run. */
__attribute__((constructor)) static void begin_process(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
}

struct launch {
    void *(*routine)(void *);
    void *argument;
};

static void *run_thread(void *held)
{
    const struct launch launch = *(struct launch *)held;
    free(held);
    begin_thread();
    return launch.routine(launch.argument);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
__attribute__((visibility("default"))) int pthread_create(pthread_t *id,
                                                          const pthread_attr_t *attributes,
                                                          void *(*routine)(void *), void *argument)
{
    int (*create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) = NULL;
    *(void **)&create = dlsym(RTLD_NEXT, "pthread_create");
    begin_process();
    struct launch *launch = *path ? malloc(sizeof(*launch)) : NULL;
    if (!launch)
        return create(id, attributes, routine, argument);
    *launch = (struct launch){routine, argument};
    const int error = create(id, attributes, run_thread, launch);
    if (error)
        free(launch);
    return error;
}
