/* Each scene calls spin a known number of times, in a way that could lose or double its counts. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "perf_region.h"

enum { TURNS = 2000000, THREADS = 4, MANY_THREADS = 100 };

static sigjmp_buf back;
static pthread_barrier_t barrier;

__attribute__((noinline)) static void spin(void)
{
    for (volatile int i = 0; i < TURNS; i++)
        continue;
}

static void *spin_in_thread(void *unused)
{
    pthread_barrier_wait(&barrier);
    spin();
    return unused;
}

static int spin_in_c11_thread(void *unused)
{
    spin_in_thread(unused);
    return 7;
}

static void run_threads(unsigned count)
{
    pthread_t threads[MANY_THREADS];
    pthread_barrier_init(&barrier, NULL, count);
    for (unsigned i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, spin_in_thread, NULL);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&barrier);
}

static void once(void)
{
    spin();
}
static void threads(void)
{
    run_threads(THREADS);
}
static void crowd(void)
{
    run_threads(MANY_THREADS);
}

static void succession(void)
{
    for (int i = 0; i < MANY_THREADS; i++)
        run_threads(1);
}

static void c11(void)
{
    thrd_t thread;
    int result = 0;
    pthread_barrier_init(&barrier, NULL, 2);
    if (thrd_create(&thread, spin_in_c11_thread, NULL) != thrd_success)
        abort();
    spin_in_thread(NULL);
    if (thrd_join(thread, &result) != thrd_success || result != 7)
        abort();
}

static void forks(void)
{
    spin();
    const pid_t child = fork();
    spin();
    if (!child)
        _exit(0);
    waitpid(child, NULL, 0);
}

static void execs(void)
{
    spin();
    execl("/proc/self/exe", "scenes", "once", NULL);
}

static void spin_and_jump(int signal_number)
{
    spin();
    siglongjmp(back, signal_number);
}

static void jumps(void)
{
    signal(SIGUSR1, spin_and_jump);
    if (!sigsetjmp(back, 1)) {
        raise(SIGUSR1);
        spin();
    }
    spin();
}

static void plugin(void)
{
    for (int i = 0; i < 2; i++) {
        void *library = dlopen("./plugin.so", RTLD_NOW);
        void (*function)(void) = NULL;
        *(void **)&function = library ? dlsym(library, "plugin_run") : NULL;
        if (!function)
            abort();
        function();
        dlclose(library);
    }
}

static void crash(void)
{
    spin();
    raise(SIGKILL);
}

static void hang(void)
{
    spin();
    pause();
}

static void regions(void)
{
    spin();
    PERF_REGION_BEGIN("outer");
    spin();
    for (int i = 0; i < 2; i++) {
        PERF_REGION_BEGIN("inner");
        spin();
        PERF_REGION_END("inner");
    }
    run_threads(2);
    PERF_REGION_BEGIN("left open");
    PERF_REGION_END("outer");
    spin();
}

static void restless(void)
{
    FILE *file = fopen("runs", "a");
    fputc('x', file);
    for (long runs = ftell(file); runs > 0; runs--)
        spin();
    fclose(file);
}

static void elsewhere(void)
{
    for (struct timespec now = {0}; now.tv_nsec < 200000000 && !now.tv_sec;) {
        static char text[1 << 16];
        memfrob(text, sizeof(text));
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    }
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {{"once", once},         {"threads", threads},
                  {"crowd", crowd},       {"succession", succession},
                  {"c11", c11},           {"forks", forks},
                  {"execs", execs},       {"jumps", jumps},
                  {"plugin", plugin},     {"crash", crash},
                  {"hang", hang},         {"regions", regions},
                  {"restless", restless}, {"elsewhere", elsewhere}};
    for (size_t i = 0; count > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
        if (strcmp(words[1], scenes[i].name) == 0) {
            scenes[i].run();
            return 0;
        }
    }
    return 2;
}
