/*
 * The heat equation u_t = u_xx on a rod whose ends are kept cold, by explicit finite differences.
 *
 * usage: heat POINTS [STEPS [BRANCHING [MIN]]]
 */
#include <stdio.h>
#include <stdlib.h>

#include <perf_parallel.h>

enum { WINDOW = 256 };

/* The time step over the square of the space step. Above 1/2 the scheme is unstable. */
static const double ratio = 0.25;

struct Layer {
    const double *old;
    double *next;
    size_t begin, end;
    size_t branching, min;
};

static void advance(const double *old, double *next, size_t begin, size_t end)
{
    double before[WINDOW + 2];
    double after[WINDOW];
    for (size_t at = begin; at < end; at += WINDOW) {
        const size_t count = end - at < WINDOW ? end - at : WINDOW;
        PRead(before, old + at - 1, count + 2, sizeof(double));
        for (size_t i = 0; i < count; i++)
            after[i] = before[i + 1] + ratio * (before[i] - 2 * before[i + 1] + before[i + 2]);
        PWrite(next + at, after, count, sizeof(double));
    }
}

parallel(NextLayer, Layer)
{
    const size_t count = P_(end) - P_(begin);
    if (PChoice(count <= P_(min))) {
        advance(P_(old), P_(next), P_(begin), P_(end));
        return;
    }
    for (size_t i = 0; i < P_(branching); i++) {
        struct Layer part = {P_(old), P_(next), 0, 0, P_(branching), P_(min)};
        part.begin = P_(begin) + count * i / P_(branching);
        part.end = P_(begin) + count * (i + 1) / P_(branching);
        PCall(NextLayer, &part);
    }
    Wait();
}

static size_t argument(int argc, char **argv, int index, size_t fallback, size_t least)
{
    char *end = NULL;
    const size_t value = index < argc ? strtoul(argv[index], &end, 10) : fallback;
    if ((end && (*end || *argv[index] == '-')) || value < least) {
        fputs("usage: heat POINTS [STEPS [BRANCHING [MIN]]]\n", stderr);
        exit(2);
    }
    return value;
}

int main(int argc, char **argv)
{
    const size_t points = argument(argc, argv, 1, 0, 3);
    const size_t steps = argument(argc, argv, 2, 20, 0);
    const size_t branching = argument(argc, argv, 3, 4, 2);
    const size_t min = argument(argc, argv, 4, 4096, 1);
    double *layers[2] = {PAlloc(points, sizeof(double)), NULL};
    layers[1] = PAlloc(points, sizeof(double));
    if (!layers[0] || !layers[1]) {
        perror("heat");
        exit(1);
    }

    double middle = 1000;
    PWrite(layers[0] + points / 2, &middle, 1, sizeof(double));
    for (size_t step = 0; step < steps; step++) {
        struct Layer layer = {
            layers[step % 2], layers[1 - step % 2], 1, points - 1, branching, min};
        PCall(NextLayer, &layer);
        Wait();
    }
    PRead(&middle, layers[steps % 2] + points / 2, 1, sizeof(double));
    printf("%.6f\n", middle);

    PFree(layers[0], points, sizeof(double));
    PFree(layers[1], points, sizeof(double));
    return 0;
}
