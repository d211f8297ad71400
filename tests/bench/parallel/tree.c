/* usage: tree BATCHES FILE. Writes the ns for each activation of an empty binary tree, per batch.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <perf_parallel.h>

enum { DEPTH = 14, ACTIVATIONS = (2 << DEPTH) - 1 };

struct Node {
    int depth;
};

static parallel(Split, Node)
{
    if (!P_(depth))
        return;
    const struct Node child = {P_(depth) - 1};
    PCall(Split, &child);
    PCall(Split, &child);
    Wait();
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    FILE *out = argc == 3 ? fopen(argv[2], "w") : NULL;
    if (!out)
        return 2;
    for (long batches = strtol(argv[1], NULL, 10); batches > 0; batches--) {
        const double begin = now_ns();
        PCall(Split, &(struct Node){DEPTH});
        Wait();
        fprintf(out, "%f\n", (now_ns() - begin) / ACTIVATIONS);
    }
    return fclose(out) != 0;
}
