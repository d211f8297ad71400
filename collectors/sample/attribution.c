#include "collectors/sample/attribution.h"

#include <math.h>
#include <stdlib.h>

#include "collectors/sample/frames.h"
#include "profile/start_up.h"
#include "util/file.h"
#include "util/text.h"

#define UNKNOWN_CALLERS "[callers unknown]"
#define SEVERAL_NODES (CALL_NONE - 1)

struct attribution {
    struct profile *profile;
    const struct stacks *stacks;
    struct frames frames;
    uint32_t *sites; /* of the current stack, the innermost first */
    size_t depth, site_capacity;
    uint32_t *path; /* its functions in the profile's tree, the outermost first */
    size_t length, path_capacity;
    uint32_t *homes; /* for each function of the whole stacks: see find_homes */
    size_t home_count;
};

/* Returns the function of the stack's root. */
static uint32_t load_stack(struct attribution *work, uint32_t node)
{
    const struct call_node *nodes = work->stacks->tree.nodes;
    for (work->depth = 0; nodes[node].parent != CALL_NONE; node = nodes[node].parent)
        *ARRAY_PUSH(work->sites, work->depth, work->site_capacity) = nodes[node].function;
    return nodes[node].function;
}

static const struct frame *frame_at(const struct attribution *work, size_t level, size_t index)
{
    return &work->frames.items[work->frames.sites[work->sites[level]].first + index];
}

static size_t frame_count(const struct attribution *work, size_t level)
{
    return work->frames.sites[work->sites[level]].count;
}

/* The function that the linker knows, into which the level's other frames were inlined. */
static const char *function_at(const struct attribution *work, size_t level)
{
    return frame_at(work, level, frame_count(work, level) - 1)->function;
}

static bool lies_in(const struct attribution *work, size_t level, const char *glob)
{
    const struct code *code = &work->stacks->code;
    return text_matches(glob, path_base(code->files[code->sites[work->sites[level]].file].path));
}

/* Drops the frames that lead to main or to a thread's function. Returns whether it found the
 * stack's beginning. */
static bool drop_start_up(struct attribution *work, bool is_whole)
{
    if (!work->depth)
        return false;
    for (size_t level = work->depth; level-- > 0;) {
        if (text_equal(function_at(work, level), "main")) {
            work->depth = level + 1;
            return true;
        }
    }
    /* The loader's entry has no rules for unwinding, so its stacks never look whole. */
    if (!is_whole && !lies_in(work, work->depth - 1, "ld-*.so*") &&
        !start_up_has(function_at(work, work->depth - 1)))
        return false;
    work->depth--;
    while (work->depth && (start_up_has(function_at(work, work->depth - 1)) ||
                           lies_in(work, work->depth - 1, "libc.so*") ||
                           lies_in(work, work->depth - 1, "libc-*.so") ||
                           lies_in(work, work->depth - 1, "ld-*.so*")))
        work->depth--;
    return true;
}

static bool is_among(const uint32_t *functions, size_t count, uint32_t function)
{
    for (size_t i = 0; i < count; i++)
        if (functions[i] == function)
            return true;
    return false;
}

/*
 * A recursive call goes back to the function's last place on the path, unless that would take a
 * function off the path altogether. So paths stay short, and every function's total stays right.
 */
static void extend_path(struct attribution *work, const char *name)
{
    const uint32_t function = (uint32_t)names_intern(&work->profile->tree.functions, name);
    size_t kept = work->length;
    while (kept && work->path[kept - 1] != function)
        kept--;
    for (size_t i = kept; kept && i < work->length; i++)
        if (!is_among(work->path, kept, work->path[i]))
            kept = 0;
    if (kept)
        work->length = kept;
    else
        *ARRAY_PUSH(work->path, work->length, work->path_capacity) = function;
}

/* Notes for each function the one node at which whole stacks first enter it, if there is one. */
static void find_homes(struct attribution *work)
{
    const struct call_tree *tree = &work->profile->tree;
    work->home_count = tree->functions.list.count;
    work->homes = xcalloc(work->home_count, sizeof(*work->homes));
    for (size_t i = 0; i < work->home_count; i++)
        work->homes[i] = CALL_NONE;
    for (uint32_t i = 0; i < tree->count; i++) {
        uint32_t *home = &work->homes[tree->nodes[i].function];
        uint32_t above = tree->nodes[i].parent;
        while (above != CALL_NONE && above != *home)
            above = tree->nodes[above].parent;
        if (above == CALL_NONE)
            *home = *home == CALL_NONE ? i : SEVERAL_NODES;
    }
}

/* A stack that was too deep for its copy takes the callers that its outermost function has in all
 * the whole ones. */
static void guess_callers(struct attribution *work)
{
    const struct call_tree *tree = &work->profile->tree;
    size_t function = 0;
    if (!work->depth ||
        !names_find(&function, &tree->functions, function_at(work, work->depth - 1)) ||
        function >= work->home_count || work->homes[function] >= SEVERAL_NODES) {
        extend_path(work, UNKNOWN_CALLERS);
        return;
    }
    work->path = array_reserve(work->path, &work->path_capacity, tree->count, sizeof(*work->path));
    work->length = call_tree_path(work->path, tree, work->homes[function]);
    for (size_t i = 0; i < work->length; i++)
        work->path[i] = tree->nodes[work->path[i]].function;
}

static void charge_path(struct attribution *work, bool has_beginning, double cost)
{
    struct call_tree *tree = &work->profile->tree;
    work->length = 0;
    if (!has_beginning)
        guess_callers(work);
    for (size_t level = work->depth; level-- > 0;)
        for (size_t i = frame_count(work, level); i-- > 0;)
            extend_path(work, frame_at(work, level, i)->function);
    if (!work->length)
        extend_path(work, START_UP_NAME);
    uint32_t node = CALL_NONE;
    for (size_t i = 0; i < work->length; i++)
        node = call_tree_child(tree, node, work->path[i]);
    tree->nodes[node].self += cost;
}

static struct frame choose_line(const struct attribution *work, bool has_beginning)
{
    for (size_t level = 0; level < work->depth; level++)
        for (size_t i = 0; i < frame_count(work, level); i++)
            if (frame_at(work, level, i)->is_own)
                return *frame_at(work, level, i);
    return work->depth ? *frame_at(work, 0, 0)
                       : (struct frame){has_beginning ? START_UP_NAME : UNKNOWN_CALLERS, ""};
}

static void charge_stacks(struct attribution *work, double size, size_t runs, bool wants_beginning)
{
    const struct stacks *stacks = work->stacks;
    struct line_table *lines = &work->profile->lines;
    for (uint32_t i = 0; i < stacks->tree.count; i++) {
        if (stacks->tree.nodes[i].self == 0)
            continue;
        const uint32_t root = load_stack(work, i);
        const struct sampled_run *run = &stacks->runs[root / 2];
        if (!sampled_run_counts_at(run, size) ||
            drop_start_up(work, root % 2 == 0) != wants_beginning)
            continue;
        /* The samples that were lost are taken to be like the others. */
        const double weight = (double)(run->samples + run->lost) / (double)run->samples;
        const double cost =
            ceil(stacks->tree.nodes[i].self * weight * run->period_ns / (double)runs);
        const struct frame line = choose_line(work, wants_beginning);
        const size_t place = line_table_add(lines, line.file, line.line, line.function);
        *line_table_costs(lines, place) += cost;
        charge_path(work, wants_beginning, cost);
    }
}

void stacks_attribute(struct profile *profile, const struct stacks *stacks, double size,
                      const char *folder)
{
    size_t runs = 0, samples = 0;
    for (size_t i = 0; i < stacks->run_count; i++) {
        if (sampled_run_counts_at(&stacks->runs[i], size)) {
            runs++;
            samples += stacks->runs[i].samples;
        }
    }
    if (!samples)
        return;
    struct attribution work = {profile, stacks};
    frames_read(&work.frames, &stacks->code, folder);
    line_table_add_size(&profile->lines, size);
    charge_stacks(&work, size, runs, true);
    find_homes(&work);
    charge_stacks(&work, size, runs, false);
    profile->tree.is_sampled = profile->tree.lacks_calls = true;
    profile->tree.sample_cost = call_tree_whole_cost(&profile->tree) / (double)samples;
    frames_free(&work.frames);
    free(work.homes);
    free(work.path);
    free(work.sites);
}
