/*
 * usage: wide_teams MEGABYTES
 *
 * Makes the recorder take about that much room: it sets some aside for each thread that a region
 * asks for, though a nested region gets only one.
 */
#include <omp.h>
#include <stdlib.h>

enum { THREADS_PER_MEGABYTE = 13000 };

static volatile int shared;

int main(int argc, char **argv)
{
    const long megabytes = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    omp_set_max_active_levels(1);
#pragma omp parallel num_threads(2)
#pragma omp single
    for (long i = 0; i < megabytes; i++) {
#pragma omp parallel num_threads(THREADS_PER_MEGABYTE)
        shared = 0;
    }
    return 0;
}
