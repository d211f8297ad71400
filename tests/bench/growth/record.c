/* Times every workload into the current folder: NAME.csv for each, and truth.tsv. */
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/clock.h"
#include "workload.h"

enum { SAMPLES = 300, EVEN_SIZES = 30, DOUBLINGS_MIN = 4, ARRAY_ROOM = ITEMS_MAX + 8 };

/* The ways in which people choose sizes. */
enum spacing { SPACING_DOUBLING, SPACING_EVEN, SPACING_GEOMETRIC, SPACING_COUNT };

static size_t size_of_sample(const struct workload *workload, enum spacing spacing, size_t sample)
{
    const double span = (double)workload->to / (double)workload->from;
    const size_t doublings = (size_t)log2(span);
    if (spacing == SPACING_DOUBLING && doublings >= DOUBLINGS_MIN)
        return workload->from << sample % (doublings + 1);
    if (spacing == SPACING_GEOMETRIC)
        return (size_t)lround((double)workload->from * pow(span, (double)sample / (SAMPLES - 1)));
    return workload->from +
           (workload->to - workload->from) * (sample % EVEN_SIZES) / (EVEN_SIZES - 1);
}

static void arrange(struct input *input, enum arrangement arrangement)
{
    if (arrangement == ITEMS_UNUSED)
        return;
    size_t *order = arrangement == ITEMS_CYCLE ? input->spare : input->items;
    for (size_t i = 0; i < input->n; i++)
        order[i] = i;
    if (arrangement != ITEMS_ASCENDING)
        random_shuffle(&input->random, order, input->n);
    if (arrangement == ITEMS_CYCLE)
        for (size_t i = 0; i < input->n; i++)
            input->items[order[i]] = order[(i + 1) % input->n];
}

static int compare_sizes(const void *left, const void *right)
{
    return (*(const size_t *)left > *(const size_t *)right) -
           (*(const size_t *)left < *(const size_t *)right);
}

/* Takes up to a fifth off the range's width in log-size, so that no one range decides a score. */
static struct workload with_other_range(struct workload workload, struct random *random)
{
    const double span = (double)workload.to / (double)workload.from;
    workload.to = (size_t)((double)workload.to / pow(span, random_unit(random) / 5));
    return workload;
}

static bool record(const struct workload *workload, enum spacing spacing, bool is_ascending,
                   struct input *input)
{
    char path[64];
    snprintf(path, sizeof(path), "%s.csv", workload->name);
    FILE *file = fopen(path, "w");
    if (!file)
        return false;

    size_t sizes[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        sizes[i] = size_of_sample(workload, spacing, i);
    /* Ascending is how most people measure, though drift then looks like growth. */
    if (is_ascending)
        qsort(sizes, SAMPLES, sizeof(*sizes), compare_sizes);
    else
        random_shuffle(&input->random, sizes, SAMPLES);

    fputs("size,time_ns\n", file);
    for (size_t i = 0; i < SAMPLES; i++) {
        input->n = sizes[i];
        arrange(input, workload->arrangement);
        if (workload->prepare)
            workload->prepare(input);
        const int64_t start = clock_steady_ns();
        input->spare[ITEMS_MAX] = workload->run(input);
        fprintf(file, "%zu,%" PRId64 "\n", sizes[i], clock_steady_ns() - start);
    }
    return fclose(file) == 0;
}

static bool record_all(struct input *input, size_t seed)
{
    size_t turn = seed;
    FILE *truth = fopen("truth.tsv", "w");
    if (!truth)
        return false;
    fputs("file\tclass\twhat\n", truth);
    const struct workload *const lists[] = {cheap_workloads, costly_workloads, textbook_workloads,
                                            NULL};
    bool ok = true;
    for (const struct workload *const *list = lists; *list; list++) {
        for (const struct workload *workload = *list; ok && workload->name; workload++) {
            fprintf(truth, "%s.csv\t%s\t%s\n", workload->name, workload->class_name,
                    workload->what);
            const struct workload varied = with_other_range(*workload, &input->random);
            ok = record(&varied, (enum spacing)(turn++ % SPACING_COUNT), seed % 2, input);
        }
    }
    return fclose(truth) == 0 && ok;
}

int main(int argc, char **argv)
{
    static size_t items[ARRAY_ROOM];
    static size_t spare[ARRAY_ROOM];
    /* Takes the page faults now. */
    for (size_t i = 0; i < ARRAY_ROOM; i++)
        items[i] = spare[i] = i;

    const size_t seed = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    struct input input = {.items = items, .spare = spare, .random = {seed}};
    if (!record_all(&input, seed)) {
        perror("cannot write the timings");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
