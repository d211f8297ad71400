#include "collectors/complexity/tally.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "collectors/runtime/counts/layout.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

/* Counts gather this many times the samples that stay, to be thinned evenly at the end. */
enum { EXACT_SURPLUS = 16 };

struct reading {
    struct tally *tally;
    const struct tallied_run *run;
    struct call_tree tree; /* of this run */
    int fd;
};

static double to_cost(const struct reading *reading, double fine_ticks)
{
    return fine_ticks / reading->run->ticks_per_unit / (1 << RUNTIME_TICK_SHIFT);
}

/* Taking out the hooks can leave a very short call at or below zero. */
static double to_sample(const struct reading *reading, double fine_ticks)
{
    return fmax(round(to_cost(reading, fine_ticks)), 1);
}

/* Read, not mapped: a process that escaped the run may still be writing. */
static bool read_at(void *out, const struct reading *reading, size_t offset, size_t length)
{
    return pread(reading->fd, out, length, (off_t)offset) == (ssize_t)length;
}

/* Where only some calls were timed, they stand for the rest. */
static double estimate_total(const struct runtime_node *node)
{
    const double ended =
        (double)node->calls - (double)node->settled_calls - (double)node->abandoned;
    const double scale = node->every > 1 && node->timed ? ended / (double)node->timed : 1;
    return node->is_folded ? 0 : (double)node->settled_total + (double)node->total * scale;
}

static void add_nodes(struct reading *reading, const struct runtime_node *nodes, size_t count)
{
    double *below = xcalloc(count, sizeof(*below));
    double *self = xcalloc(count, sizeof(*self));
    uint32_t *places = xcalloc(count, sizeof(*places));
    for (size_t i = count; i-- > 1;) {
        /* A call that never returned took at least what its callees did. */
        self[i] = fmax(to_cost(reading, estimate_total(&nodes[i])) - below[i], 0);
        below[nodes[i].parent] += self[i] + below[i];
    }
    places[0] = CALL_NONE;
    for (size_t i = 1; i < count; i++) {
        const struct runtime_node *node = &nodes[i];
        places[i] = call_tree_child(&reading->tree, places[node->parent], node->function);
        reading->tree.nodes[places[i]].calls += (double)node->calls;
        reading->tree.nodes[places[i]].self += self[i];
        reading->tally->functions[node->function].unfinished +=
            node->every == 1 && !node->settled_calls && node->calls > node->timed
                ? (double)(node->calls - node->timed)
                : (double)node->abandoned;
    }
    free(places);
    free(self);
    free(below);
}

/* A root's hooks lie outside the tree. */
static void add_hook_costs(struct reading *reading, const struct runtime_node *nodes, size_t count,
                           const struct runtime_costs *costs)
{
    for (size_t i = 1; i < count; i++) {
        const double calls = nodes[i].parent ? (double)nodes[i].calls : 0;
        const double timed = fmin((double)nodes[i].timed, calls);
        reading->tally->nested_calls += calls;
        reading->tally->hook_cost += to_cost(reading, timed * (double)costs->timed +
                                                          (calls - timed) * (double)costs->counted);
    }
}

static bool read_nodes(struct reading *reading, const struct runtime_arena *arena)
{
    if (!arena->node_count || arena->node_count > RUNTIME_NODES_MAX)
        return false;
    const size_t count = arena->node_count;
    struct runtime_node *nodes = xcalloc(count, sizeof(*nodes));
    bool is_sound =
        read_at(nodes, reading, offsetof(struct runtime_arena, nodes), count * sizeof(*nodes));
    for (size_t i = 1; is_sound && i < count; i++) {
        unsigned char flag = 0;
        memcpy(&flag, &nodes[i].is_folded, sizeof(flag));
        is_sound = nodes[i].parent < i && nodes[i].function < reading->run->plan->function_count &&
                   flag <= 1;
    }
    if (is_sound) {
        add_nodes(reading, nodes, count);
        add_hook_costs(reading, nodes, count, &arena->costs);
    }
    free(nodes);
    return is_sound;
}

static void add_samples(struct reading *reading, const struct runtime_reservoir *reservoir)
{
    const struct tallied_run *run = reading->run;
    struct function_tally *function = &reading->tally->functions[reservoir->function];
    const bool is_sized = reservoir->stratum != RUNTIME_STRATUM_UNSIZED;
    struct pooled_sample *samples = xcalloc(reservoir->count, sizeof(*samples));
    double mean_size = 0;
    for (size_t i = 0; i < reservoir->count; i++) {
        samples[i].size = is_sized ? (double)reservoir->samples[i].size : run->size;
        samples[i].value = to_sample(reading, (double)reservoir->samples[i].elapsed);
        mean_size += samples[i].size / (double)reservoir->count;
    }
    if (is_sized && reservoir->count && reservoir->seen &&
        function->means.count < run->plan->reservoir_capacity) {
        series_add_sized(
            &function->means, round(mean_size),
            to_sample(reading, (double)reservoir->seen_total / (double)reservoir->seen));
        series_add_sized(&function->worsts, (double)reservoir->worst.size,
                         to_sample(reading, (double)reservoir->worst.elapsed));
    }
    pool_add(is_sized ? &function->sized : &function->unsized,
             is_sized ? reservoir->stratum : run->size, samples, reservoir->count,
             (double)reservoir->seen,
             (size_t)run->plan->reservoir_capacity *
                 (run->plan->counts_instructions ? EXACT_SURPLUS : 1),
             &reading->tally->random);
    function->elapsed += to_cost(reading, (double)reservoir->elapsed_sum);
    function->overhead += to_cost(reading, (double)reservoir->overhead_sum);
    free(samples);
}

static bool read_reservoirs(struct reading *reading, const struct runtime_arena *arena)
{
    const struct runtime_plan *plan = reading->run->plan;
    const size_t capacity = plan->reservoir_capacity;
    struct runtime_reservoir *reservoir = xmalloc(runtime_reservoir_bytes(capacity));
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < arena->reservoir_count; i++) {
        const size_t offset = runtime_reservoir_offset(i, capacity);
        is_sound = read_at(reservoir, reading, offset, sizeof(*reservoir)) &&
                   reservoir->count <= capacity && reservoir->function < plan->function_count &&
                   reservoir->stratum <= RUNTIME_STRATUM_UNSIZED &&
                   read_at(reservoir->samples, reading, offset + sizeof(*reservoir),
                           reservoir->count * sizeof(struct runtime_sample));
        if (is_sound)
            add_samples(reading, reservoir);
    }
    free(reservoir);
    return is_sound;
}

static bool add_strays(struct reading *reading, const struct runtime_arena *arena)
{
    for (size_t i = 0; i < RUNTIME_STRAYS_MAX && arena->strays[i].calls; i++) {
        const struct runtime_stray *stray = &arena->strays[i];
        if (stray->function >= reading->run->plan->function_count)
            return false;
        const uint32_t root = call_tree_child(&reading->tree, CALL_NONE, (uint32_t)stray->function);
        reading->tree.nodes[root].calls += (double)stray->calls;
        reading->tally->stray_calls += (double)stray->calls;
    }
    return true;
}

static int read_arena(struct reading *reading, const char *path)
{
    struct runtime_arena arena;
    int result = 0;
    reading->fd = open(path, O_RDONLY | O_CLOEXEC);
    if (reading->fd < 0)
        return error_set_errno("cannot read %s", path);
    /* Without the magic number, the thread was ended before it recorded anything. */
    if (read_at(&arena, reading, 0, sizeof(arena)) && arena.magic) {
        if (arena.magic == RUNTIME_MAGIC && arena.lacks_clock)
            result = error_set("a thread had no count of instructions of its own: over %d ran at "
                               "once, or the program escaped the compiler shims; set clock: time",
                               COUNTS_SLOTS - 1);
        else if (arena.magic != RUNTIME_MAGIC || !read_nodes(reading, &arena) ||
                 !read_reservoirs(reading, &arena) || !add_strays(reading, &arena))
            result = error_set("the program overwrote the runtime's records; look for a stray "
                               "write with a sanitizer");
        reading->tally->timed_call_cost = to_cost(reading, (double)arena.costs.timed);
        reading->tally->was_full |= arena.is_full != 0;
    }
    file_close(&reading->fd);
    return result;
}

/* Gives the tree one name for each function, as src/profile expects; the names are the numbers. */
static void number_functions(struct call_tree *tree, size_t count)
{
    for (size_t i = tree->functions.list.count; i < count; i++) {
        char *name = xformat("%zu", i);
        names_intern(&tree->functions, name);
        free(name);
    }
}

static void add_run_totals(struct reading *reading)
{
    struct tally *tally = reading->tally;
    struct function_figures *figures = call_tree_functions(&reading->tree);
    for (size_t i = 0; i < tally->function_count; i++) {
        if (figures[i].calls == 0)
            continue;
        series_add_sized(&tally->functions[i].totals, reading->run->size,
                         fmax(round(figures[i].total), figures[i].calls));
        series_add_sized(&tally->functions[i].calls, reading->run->size, figures[i].calls);
    }
    free(figures);
}

int tally_add_run(struct tally *tally, const char *folder, const struct tallied_run *run)
{
    struct reading reading = {.tally = tally, .run = run};
    struct strlist names = {0};
    while (tally->function_count < run->plan->function_count)
        (void)ARRAY_PUSH(tally->functions, tally->function_count, tally->function_capacity);
    number_functions(&tally->tree, tally->function_count);
    number_functions(&reading.tree, tally->function_count);
    int result = folder_list(&names, folder);
    for (size_t i = 0; i < names.count && !result; i++) {
        char *path = path_join(folder, names.items[i]);
        result = text_after(names.items[i], RUNTIME_ARENA_PREFIX) ? read_arena(&reading, path) : 0;
        free(path);
    }
    if (!result && run->has_size && run->is_complete)
        add_run_totals(&reading);
    call_tree_merge(&tally->tree, &reading.tree);
    const bool has_calls = reading.tree.count > 0;
    call_tree_free(&reading.tree);
    strlist_free(&names);
    return result < 0 ? result : has_calls;
}

void tally_free(struct tally *tally)
{
    for (size_t i = 0; i < tally->function_count; i++) {
        pool_free(&tally->functions[i].sized);
        pool_free(&tally->functions[i].unsized);
        series_free(&tally->functions[i].totals);
        series_free(&tally->functions[i].calls);
        series_free(&tally->functions[i].means);
        series_free(&tally->functions[i].worsts);
    }
    free(tally->functions);
    call_tree_free(&tally->tree);
    *tally = (struct tally){0};
}
