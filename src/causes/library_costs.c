#include "causes/library_costs.h"

#include <math.h>
#include <stdlib.h>

enum { LIBRARY_DEPTH_MAX = 24 };

/* What a library function cost the project's lines that call it, with its own callees. */
struct pool {
    double *costs[MAP_SIDES];
    size_t home[MAP_SIDES];          /* one of its lines */
    double steady, moved[MAP_SIDES]; /* the calls from lines that ran as before, and the others */
};

struct tally {
    double values[MAP_SIDES];
};

struct sharing {
    const struct library_side *sides;
    size_t size_count;
    const struct source_change *change;
    struct names callees, words, keys;
    struct pool *pools;    /* for each callee */
    struct tally *tallies; /* for each key: a line's own cost, or its calls of one function */
    size_t pool_count, pool_capacity, tally_count, tally_capacity;
};

static bool is_foreign(const char *file)
{
    return *file == '/';
}

static bool is_lifted_to(const struct call_site *site)
{
    return site->caller != site->callee && site->line && site->calls > 0;
}

static struct pool *pool_of(struct sharing *sharing, const char *callee)
{
    const size_t number = names_intern(&sharing->callees, callee);
    if (number == sharing->pool_count) {
        struct pool *pool = ARRAY_PUSH(sharing->pools, sharing->pool_count, sharing->pool_capacity);
        for (int side = 0; side < MAP_SIDES; side++)
            pool->costs[side] = xcalloc(sharing->size_count, sizeof(double));
    }
    return &sharing->pools[number];
}

/* Moves the cost of each library function one call outwards, in proportion to the calls. */
static bool lift(struct sharing *sharing, int side)
{
    struct line_table *table = sharing->sides[side].table;
    const size_t *places = sharing->sides[side].places;
    const struct call_sites *sites = &table->calls;
    char *const *names = sites->names.list.items;
    const size_t width = sharing->size_count;
    double *calls = xcalloc(sites->names.list.count, sizeof(double));
    double *costs = xcalloc(sites->names.list.count, width * sizeof(double));
    bool has_lifted = false;
    for (size_t i = 0; i < sites->count; i++)
        if (is_lifted_to(&sites->items[i]))
            calls[sites->items[i].callee] += sites->items[i].calls;
    for (size_t i = 0; i < table->count; i++) {
        size_t name = 0;
        if (!is_foreign(table->files.list.items[table->lines[i].file]) ||
            !names_find(&name, &sites->names,
                        table->functions.list.items[table->lines[i].function]) ||
            calls[name] == 0)
            continue;
        if (line_table_costs(table, i)[places[width - 1]] != 0)
            pool_of(sharing, names[name])->home[side] = i;
        for (size_t j = 0; j < width; j++) {
            costs[name * width + j] += line_table_costs(table, i)[places[j]];
            line_table_costs(table, i)[places[j]] = 0;
        }
    }
    for (size_t i = 0; i < sites->count; i++) {
        const struct call_site *site = &sites->items[i];
        const double *cost = &costs[site->callee * width];
        if (!is_lifted_to(site) || cost[width - 1] == 0)
            continue;
        const double part = site->calls / calls[site->callee];
        if (!is_foreign(names[site->file])) {
            const struct pool *pool = pool_of(sharing, names[site->callee]);
            for (size_t j = 0; j < width; j++)
                pool->costs[side][j] += cost[j] * part;
            continue;
        }
        const size_t line =
            line_table_add(table, names[site->file], site->line, names[site->caller]);
        for (size_t j = 0; j < width; j++)
            line_table_costs(table, line)[places[j]] += cost[j] * part;
        has_lifted = true;
    }
    free(costs);
    free(calls);
    return has_lifted;
}

/* With "" for the callee, it is the line's own. A line that changed is alone in its tally. */
static double *tally_of(struct sharing *sharing, int side, const char *file, uint32_t line,
                        const char *callee)
{
    const struct line_fate fate = side == MAP_OLD
                                      ? source_change_follow(sharing->change, file, line)
                                      : (struct line_fate){file, line, LINE_KEPT};
    const uint32_t key[NAMES_KEY_PARTS] = {(uint32_t)names_intern(&sharing->words, fate.file),
                                           fate.state == LINE_CHANGED ? 0 : fate.line,
                                           (uint32_t)names_intern(&sharing->words, callee)};
    const size_t number = names_intern_key(&sharing->keys, key);
    if (number == sharing->tally_count)
        *ARRAY_PUSH(sharing->tallies, sharing->tally_count, sharing->tally_capacity) =
            (struct tally){0};
    return sharing->tallies[number].values;
}

/* A call of the project's, on one side. */
struct call {
    int side;
    const char *file, *caller, *callee;
    uint32_t line;
    double count;
};

static bool is_steady(struct sharing *sharing, const struct call *call)
{
    const double *values = tally_of(sharing, call->side, call->file, call->line, call->callee);
    if (values[MAP_OLD] != values[MAP_NEW])
        return false;
    values = tally_of(sharing, call->side, call->file, call->line, "");
    return values[MAP_OLD] == values[MAP_NEW];
}

static void tally_call(struct sharing *sharing, const struct call *call)
{
    tally_of(sharing, call->side, call->file, call->line, call->callee)[call->side] += call->count;
}

static void sort_call(struct sharing *sharing, const struct call *call)
{
    struct pool *pool = pool_of(sharing, call->callee);
    if (!is_steady(sharing, call))
        pool->moved[call->side] += call->count;
    else if (call->side == MAP_NEW)
        pool->steady += call->count;
}

/* Steady calls cost the same on both sides, so the difference goes to the others. */
static double cost_of_call(const struct pool *pool, const struct call *call, bool has_moved,
                           size_t size)
{
    const double whole = pool->costs[call->side][size];
    if (pool->moved[MAP_OLD] + pool->moved[MAP_NEW] == 0)
        return call->count == pool->steady ? whole : 0;
    double steady = pool->steady > 0 ? INFINITY : 0;
    for (int side = 0; pool->steady > 0 && side < MAP_SIDES; side++) {
        const double moved = pool->moved[!side] > 0 ? pool->moved[side] : 0;
        steady = fmin(steady, pool->costs[side][size] * pool->steady / (pool->steady + moved));
    }
    return call->count *
           (has_moved ? (whole - steady) / pool->moved[call->side] : steady / pool->steady);
}

static void charge_call(struct sharing *sharing, const struct call *call)
{
    const struct library_side *side = &sharing->sides[call->side];
    const struct pool *pool = pool_of(sharing, call->callee);
    if (pool->costs[call->side][sharing->size_count - 1] == 0)
        return;
    const bool has_moved = !is_steady(sharing, call);
    const size_t line = line_table_add(side->table, call->file, call->line, call->caller);
    for (size_t i = 0; i < sharing->size_count; i++) {
        const double cost = cost_of_call(pool, call, has_moved, i);
        line_table_costs(side->table, line)[side->places[i]] += cost;
        line_table_costs(side->table, pool->home[call->side])[side->places[i]] +=
            pool->costs[call->side][i] * call->count / (pool->steady + pool->moved[call->side]) -
            cost;
    }
}

static void visit_calls(struct sharing *sharing,
                        void (*visit)(struct sharing *sharing, const struct call *call))
{
    for (int side = 0; side < MAP_SIDES; side++) {
        const struct call_sites *sites = &sharing->sides[side].table->calls;
        char *const *names = sites->names.list.items;
        for (size_t i = 0; i < sites->count; i++) {
            const struct call_site *site = &sites->items[i];
            if (is_lifted_to(site) && !is_foreign(names[site->file]))
                visit(sharing, &(struct call){side, names[site->file], names[site->caller],
                                              names[site->callee], site->line, site->calls});
        }
    }
}

void library_costs_share(const struct library_side sides[MAP_SIDES], size_t size_count,
                         const struct source_change *change)
{
    struct sharing sharing = {sides, size_count, change};
    for (int side = 0; side < MAP_SIDES; side++) {
        const struct line_table *table = sides[side].table;
        for (size_t i = 0; i < table->count; i++)
            tally_of(&sharing, side, table->files.list.items[table->lines[i].file],
                     table->lines[i].number, "")[side] +=
                line_table_costs(table, i)[sides[side].places[size_count - 1]];
        for (int depth = 0; depth < LIBRARY_DEPTH_MAX; depth++)
            if (!lift(&sharing, side))
                break;
    }
    visit_calls(&sharing, tally_call);
    visit_calls(&sharing, sort_call);
    visit_calls(&sharing, charge_call);
    for (size_t i = 0; i < sharing.pool_count; i++)
        for (int side = 0; side < MAP_SIDES; side++)
            free(sharing.pools[i].costs[side]);
    names_free(&sharing.callees);
    names_free(&sharing.words);
    names_free(&sharing.keys);
    free(sharing.pools);
    free(sharing.tallies);
}
