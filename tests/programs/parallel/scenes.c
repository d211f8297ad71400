/* usage: scenes NAME [NUMBER]. Small programs on perf_parallel.h, in the C that C++ shares. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <perf_parallel.h>

enum { SLOTS = 64, PATIENCE_MS = 20000 };

struct Job {
    long input, output;
};

void Fibonacci(struct Job *);

static long slots[SLOTS];
static int arrivals;

parallel(Fibonacci, Job)
{
    if (PChoice(P_(input) < 2)) {
        P_(output) = P_(input);
        return;
    }
    struct Job left = {P_(input) - 1, 0};
    struct Job right = {P_(input) - 2, 0};
    PCallInPlace(Fibonacci, &left);
    PCallInPlace(Fibonacci, &right);
    Wait();
    P_(output) = left.output + right.output;
}

static parallel(Fill, Job)
{
    PWrite(&slots[P_(input)], &P_(input), 1, sizeof(long));
    P_(output) = -1;
}

static parallel(FillAll, Job)
{
    for (long i = P_(input); i < SLOTS; i++) {
        const struct Job job = {i, 0};
        PCall(Fill, &job);
    }
}

static parallel(Sleep, Job)
{
    const struct timespec pause = {0, P_(input) * 1000000};
    nanosleep(&pause, NULL);
}

static parallel(Spin, Job)
{
    const clock_t end = clock() + P_(input) * (CLOCKS_PER_SEC / 1000);
    while (clock() < end)
        continue;
}

/* It succeeds only if two activations run at once. */
static parallel(Meet, Job)
{
    struct Job moment = {1, 0};
    __atomic_add_fetch(&arrivals, 1, __ATOMIC_SEQ_CST);
    for (int i = 0; i < PATIENCE_MS && !P_(output); i++) {
        P_(output) = __atomic_load_n(&arrivals, __ATOMIC_SEQ_CST) == 2;
        Sleep(&moment);
    }
}

static parallel(Say, Job)
{
    printf("said %ld\n", P_(input));
}

static parallel(Quit, Job)
{
    if (P_(input) == 1)
        _exit(0);
    if (P_(input) == 2)
        abort();
    exit(0);
}

static void ordinary(struct Job *job)
{
    job->output = 1;
}

static long sum_slots(void)
{
    long sum = 0;
    for (int i = 0; i < SLOTS; i++)
        sum += slots[i];
    return sum;
}

static void results(struct Job job)
{
    struct Job all = {SLOTS / 2, 0};
    FillAll(&all);
    const long half = sum_slots();
    all.input = 0;
    PCall(FillAll, &all);
    PCallInPlace(Fibonacci, &job);
    Wait();
    printf("%ld %ld %ld %d\n", half, sum_slots(), job.output, PBranch(-7));
    PCall(Say, &job);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the misuse is the scene */
static void memory(struct Job job)
{
    long copy[4] = {1, 2, 3, 4};
    void *shared = PAlloc(10, sizeof(long));
    PWrite(shared, copy, 4, sizeof(long));
    PFree(shared, (size_t)job.input, sizeof(long));
    PRead(copy, shared, 3, sizeof(long));
    PFree(shared, 10, sizeof(long));
    for (int i = 0; i < 1000; i++)
        PFree(PAlloc(2, 1), 2, 1);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

static void *call_from_thread(void *unused)
{
    struct Job job = {3, 0};
    Fibonacci(&job);
    return unused;
}

static void others(struct Job job)
{
    pthread_t thread;
    Fibonacci(&job);
    pthread_create(&thread, NULL, call_from_thread, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0) {
        Fibonacci(&job);
        exit(0);
    }
    wait(NULL);
    for (int fd = 3; fd < SLOTS; fd++)
        close(fd);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    struct Job job = {argc > 2 ? strtol(argv[2], NULL, 10) : 0, 0};
    struct Job other = job;
    if (strcmp(name, "results") == 0) {
        results(job);
    } else if (strcmp(name, "fibonacci") == 0) {
        PCall(Fibonacci, &job);
    } else if (strcmp(name, "fill") == 0) {
        PCall(FillAll, &job);
    } else if (strcmp(name, "sleep") == 0) {
        for (int i = 0; i < 12; i++)
            PCall(Sleep, &job);
    } else if (strcmp(name, "spin") == 0) {
        PCall(Spin, &job);
    } else if (strcmp(name, "meet") == 0) {
        PCallInPlace(Meet, &job);
        PCallInPlace(Meet, &other);
        Wait();
        return !job.output || !other.output;
    } else if (strcmp(name, "memory") == 0) {
        memory(job);
    } else if (strcmp(name, "others") == 0) {
        others(job);
    } else if (strcmp(name, "quit") == 0) {
        PCall(Quit, &job);
    } else if (strcmp(name, "ordinary") == 0) {
        PCall(ordinary, &job);
        Wait();
    }
    return 0;
}
