/* OpenMP programs whose work and span are known, in units of 4 ms of processor time. */
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile int shared;

static double processor_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void work(int units)
{
    const double end = processor_ms() + 4 * units;
    while (processor_ms() < end)
        shared = 0;
}

static void tree(int depth)
{
    if (depth == 0)
        return;
#pragma omp task untied
    tree(depth - 1);
#pragma omp task
    tree(depth - 1);
#pragma omp taskwait
    shared = 0;
}

static void start_grandchild(void)
{
#pragma omp task
    {
#pragma omp task
        work(2);
    }
}

static void taskwait(void)
{
    start_grandchild();
#pragma omp taskwait
    work(1);
}

static void taskgroup(void)
{
#pragma omp taskgroup
    start_grandchild();
    work(1);
}

static void taskloop(void)
{
#pragma omp taskloop grainsize(1)
    for (int i = 0; i < 3; i++)
        work(1);
    work(1);
}

/* The inner wait is not for the first task. */
static void undeferred(void)
{
#pragma omp task
    work(2);
#pragma omp task if (0)
    {
#pragma omp task
        work(1);
#pragma omp taskwait
        work(1);
    }
    work(1);
}

static void final(void)
{
#pragma omp task final(1)
    for (int i = 0; i < 2; i++) {
#pragma omp task
        work(1);
    }
    work(1);
}

static void barrier(void)
{
#pragma omp parallel
    {
        work(omp_get_thread_num() == 0 ? 2 : 0);
#pragma omp barrier
        work(omp_get_thread_num() > 1);
    }
}

static void static_loop(void)
{
    omp_set_num_threads(omp_get_num_procs());
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 4; i++)
        work(1);
}

static void dynamic_loop(void)
{
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 6; i++)
        work(1);
}

static void sections(void)
{
#pragma omp parallel sections
    {
#pragma omp section
        work(1);
#pragma omp section
        work(2);
    }
}

static void *idle(void *argument)
{
    return argument;
}

static void gaps(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel
    {
#pragma omp task depend(inout : shared) /* depend */
        shared = 1;
#pragma omp critical /* critical */
        shared = 2;
        omp_set_lock(&lock); /* lock */
        omp_unset_lock(&lock);
#pragma omp for ordered
        for (int i = 0; i < 8; i++) {
#pragma omp ordered /* ordered */
            shared = i;
        }
#pragma omp parallel /* inside another */
        shared = 3;
        shared = 4;
    }
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL); /* outside OpenMP */
    pthread_join(thread, NULL);
}

static void rare_gaps(void)
{
    int copy = 0;
#pragma omp target map(tofrom : copy) /* target */
    copy = 1;
#pragma omp teams num_teams(2) /* teams */
    shared = copy;
#pragma omp parallel
    {
#pragma omp cancel parallel /* cancel */
        shared = 2;
    }
    shared = 3;
}

static void detach(void)
{
    omp_event_handle_t event = 0;
#pragma omp task detach(event)
    shared = 9; /* gcc would fold a body that equals another, and lose its line */
    omp_fulfill_event(event);
#pragma omp taskwait
}

static void leave(void)
{
#pragma omp task
    exit(0);
#pragma omp taskwait
}

static void trees(void)
{
    tree(6);
}

static const struct {
    const char *name;
    void (*play)(void);
    int is_in_region;
} scenes[] = {
    {"trees", trees, 1},           {"taskwait", taskwait, 1},
    {"taskgroup", taskgroup, 1},   {"taskloop", taskloop, 1},
    {"undeferred", undeferred, 1}, {"final", final, 1},
    {"no-region", taskloop, 0},    {"barrier", barrier, 0},
    {"static", static_loop, 0},    {"dynamic", dynamic_loop, 0},
    {"sections", sections, 0},     {"gaps", gaps, 0},
    {"detach", detach, 1},         {"exit", leave, 1},
    {"rare-gaps", rare_gaps, 0},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < sizeof(scenes) / sizeof(*scenes); i++) {
        if (strcmp(scenes[i].name, argv[1]) != 0)
            continue;
        if (scenes[i].is_in_region) { /* NOLINT(bugprone-branch-clone): the directives differ */
#pragma omp parallel
#pragma omp single nowait
            scenes[i].play();
        } else {
            scenes[i].play();
        }
        return 0;
    }
    return 2;
}
