/*
 * usage: loop SHAPE BATCHES FILE. Writes the nanoseconds that a malloc and its free took in each
 * batch. The shapes: `churn` frees at once, `hold` at the end of the batch, and `threaded` churns
 * while a second thread exists.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BATCH_ALLOCATIONS = 20000 };

static void *volatile blocks[BATCH_ALLOCATIONS];

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

__attribute__((noinline)) static void allocate(size_t i)
{
    blocks[i] = malloc(16 + i % 8 * 12);
}

__attribute__((noinline)) static void run_batch(bool holds)
{
    for (size_t i = 0; i < BATCH_ALLOCATIONS; i++) {
        allocate(i);
        if (!holds)
            free(blocks[i]);
    }
    for (size_t i = 0; holds && i < BATCH_ALLOCATIONS; i++)
        free(blocks[i]);
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

int main(int argc, char **argv)
{
    FILE *out = argc == 4 ? fopen(argv[3], "w") : NULL;
    pthread_t thread;
    if (!out || (!strcmp(argv[1], "threaded") && pthread_create(&thread, NULL, idle, NULL)))
        return 2;
    for (long batch = strtol(argv[2], NULL, 10); batch > 0; batch--) {
        const double start = now_ns();
        run_batch(!strcmp(argv[1], "hold"));
        fprintf(out, "%f\n", (now_ns() - start) / BATCH_ALLOCATIONS);
    }
    return fclose(out) != 0;
}
