#include "causes/cost_map.h"

#include <math.h>
#include <stdlib.h>

#include "causes/library_costs.h"

/* One side, whose lines include what library functions cost them. */
struct map_side {
    int side;
    const struct line_table *counted; /* as it was before that */
    struct line_table table;
    size_t *places;      /* of the map's sizes in the table */
    uint32_t *functions; /* in the map, for each of the table's */
};

struct builder {
    struct cost_map *map;
    const struct source_change *change;
    struct map_side sides[MAP_SIDES];
    struct names places; /* the new side's lines, by file and number */
    uint32_t *owners;    /* the function at each of those */
    size_t new_count;    /* the map's functions below this one are on the new side */
    bool *is_on_old;     /* for each of those */
};

static bool is_foreign(const char *file)
{
    return *file == '/';
}

static void open_side(struct map_side *out, int side, const struct line_table *table)
{
    *out = (struct map_side){side, table, .places = xcalloc(table->size_count, sizeof(size_t))};
    line_table_merge(&out->table, table);
}

static void share_sizes(struct cost_map *map, struct map_side *old, struct map_side *new)
{
    map->sizes = xcalloc(new->table.size_count, sizeof(double));
    for (size_t i = 0, j = 0; i < old->table.size_count && j < new->table.size_count;) {
        const double left = old->table.sizes[i], right = new->table.sizes[j];
        if (left == right || (isnan(left) && isnan(right))) {
            old->places[map->size_count] = i;
            new->places[map->size_count] = j;
            map->sizes[map->size_count++] = right;
        }
        i += !(left > right);
        j += !(right > left);
    }
}

/* Drops template arguments, and what a compiler adds to the name of a clone or a part. */
static uint32_t function_named(struct cost_map *map, const char *name)
{
    struct buffer plain = {0};
    const bool is_operator = strstr(name, "operator<") || strstr(name, "operator>");
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        if (!depth && at > name && (strncmp(at, " [clone", 7) == 0 || (*at == '.' && at[1] >= 'a')))
            break;
        depth += *at == '<' && !is_operator;
        if (!depth)
            buffer_add_char(&plain, *at);
        depth -= *at == '>' && depth;
    }
    const size_t number = names_intern(&map->names, plain.length ? plain.data : name);
    buffer_free(&plain);
    if (number == map->function_count) {
        struct map_function *function =
            ARRAY_PUSH(map->functions, map->function_count, map->function_capacity);
        for (int side = 0; side < MAP_SIDES; side++)
            function->by_size[side] = xcalloc(map->size_count, sizeof(double));
    }
    return (uint32_t)number;
}

static struct line_fate fate_of(const struct builder *builder, int side, const char *file,
                                uint32_t line)
{
    return side == MAP_OLD ? source_change_follow(builder->change, file, line)
                           : (struct line_fate){file, line, LINE_KEPT};
}

static struct line_fate fate_of_line(const struct builder *builder, const struct map_side *side,
                                     size_t index)
{
    const struct costed_line *line = &side->table.lines[index];
    return fate_of(builder, side->side, side->table.files.list.items[line->file], line->number);
}

static size_t place_of(struct builder *builder, struct line_fate fate)
{
    const uint32_t file = (uint32_t)names_intern(&builder->map->files, fate.file);
    return names_intern_key(&builder->places, (const uint32_t[NAMES_KEY_PARTS]){file, fate.line});
}

/* The function of the new side that has this line, or MAP_NONE. */
static uint32_t owner_of(struct builder *builder, struct line_fate fate)
{
    const size_t place = place_of(builder, fate);
    return fate.line && place < builder->sides[MAP_NEW].table.count ? builder->owners[place] - 1
                                                                    : MAP_NONE;
}

static void add_line(struct builder *builder, const struct map_side *side, size_t index,
                     uint32_t number)
{
    struct cost_map *map = builder->map;
    const struct line_fate fate = fate_of_line(builder, side, index);
    const uint32_t file = (uint32_t)names_intern(&map->files, fate.file);
    const double *costs = line_table_costs(&side->table, index);
    const double cost = costs[side->places[map->size_count - 1]];
    struct map_function *function = &map->functions[number];
    const size_t place = names_intern_key(
        &map->line_index, (const uint32_t[NAMES_KEY_PARTS]){number, file, fate.line});
    if (place == map->line_count)
        *ARRAY_PUSH(map->lines, map->line_count, map->line_capacity) =
            (struct map_line){number, file, fate.line};
    map->lines[place].cost[side->side] += cost;
    function->cost[side->side] += cost;
    if (!is_foreign(fate.file))
        function->guessed[side->side] +=
            cost - (index < side->counted->count
                        ? line_table_costs(side->counted, index)[side->places[map->size_count - 1]]
                        : 0);
    for (size_t i = 0; i < map->size_count; i++)
        function->by_size[side->side][i] += costs[side->places[i]];
    if (side->side == MAP_OLD) {
        function->has_kept_lines |= fate.state == LINE_KEPT;
    } else if (fate.line && !is_foreign(fate.file) && (!function->last || function->file == file)) {
        function->file = file;
        function->first =
            function->last && function->first < fate.line ? function->first : fate.line;
        function->last = function->last > fate.line ? function->last : fate.line;
    }
}

static bool is_fresh(const struct builder *builder, uint32_t function)
{
    return function < builder->new_count && !builder->is_on_old[function];
}

/* The fresh function that a vanished one became: it took over its lines, or costs just the same. */
static uint32_t find_new_name(struct builder *builder, uint32_t vanished, uint32_t in_table)
{
    const struct map_side *old = &builder->sides[MAP_OLD];
    uint32_t heir = vanished;
    double cost = 0, best = -1;
    for (size_t i = 0; i < old->table.count; i++) {
        if (old->table.lines[i].function != in_table)
            continue;
        const struct line_fate fate = fate_of_line(builder, old, i);
        const uint32_t owner = owner_of(builder, fate);
        const double own =
            line_table_costs(&old->table, i)[old->places[builder->map->size_count - 1]];
        const double vote = fate.state == LINE_CHANGED ? 0 : own;
        cost += own;
        if (is_fresh(builder, owner) && vote > best) {
            heir = owner;
            best = vote;
        }
    }
    for (uint32_t i = 0; best <= 0 && cost > 0 && i < builder->new_count; i++)
        if (is_fresh(builder, i) && builder->map->functions[i].cost[MAP_NEW] == cost)
            return i;
    return heir;
}

static void add_new_lines(struct builder *builder)
{
    struct map_side *new = &builder->sides[MAP_NEW];
    new->functions = xcalloc(new->table.functions.list.count, sizeof(uint32_t));
    builder->owners = xcalloc(new->table.count, sizeof(uint32_t));
    for (size_t i = 0; i < new->table.functions.list.count; i++)
        new->functions[i] = function_named(builder->map, new->table.functions.list.items[i]);
    builder->new_count = builder->map->function_count;
    for (size_t i = 0; i < new->table.count; i++) {
        const uint32_t function = new->functions[new->table.lines[i].function];
        builder->owners[place_of(builder, fate_of_line(builder, new, i))] = function + 1;
        add_line(builder, new, i, function);
    }
}

static void add_old_lines(struct builder *builder)
{
    struct map_side *old = &builder->sides[MAP_OLD];
    old->functions = xcalloc(old->table.functions.list.count, sizeof(uint32_t));
    builder->is_on_old = xcalloc(builder->new_count, sizeof(bool));
    for (size_t i = 0; i < old->table.functions.list.count; i++) {
        old->functions[i] = function_named(builder->map, old->table.functions.list.items[i]);
        if (old->functions[i] < builder->new_count)
            builder->is_on_old[old->functions[i]] = true;
    }
    for (uint32_t i = 0; i < old->table.functions.list.count; i++)
        if (old->functions[i] >= builder->new_count)
            old->functions[i] = find_new_name(builder, old->functions[i], i);
    for (size_t i = 0; i < old->table.count; i++) {
        const struct line_fate fate = fate_of_line(builder, old, i);
        const uint32_t own = old->functions[old->table.lines[i].function];
        const uint32_t owner = fate.state == LINE_CHANGED ? MAP_NONE : owner_of(builder, fate);
        /* A line takes its cost along into another function. A line may also hold two of them. */
        const bool has_left =
            owner != MAP_NONE &&
            (fate.state == LINE_MOVED || own >= builder->new_count || is_fresh(builder, owner));
        add_line(builder, old, i, has_left ? owner : own);
    }
}

static uint32_t function_on_side(struct cost_map *map, const struct map_side *side,
                                 const char *name)
{
    size_t number = 0;
    return names_find(&number, &side->table.functions, name) ? side->functions[number]
                                                             : function_named(map, name);
}

static void add_calls(struct builder *builder, const struct map_side *side)
{
    struct cost_map *map = builder->map;
    const struct call_sites *sites = &side->table.calls;
    if (side->places[map->size_count - 1] + 1 != side->table.size_count)
        return; /* they are of a size that the other side lacks */
    for (size_t i = 0; i < sites->count; i++) {
        const struct call_site *site = &sites->items[i];
        char *const *names = sites->names.list.items;
        const struct line_fate fate = fate_of(builder, side->side, names[site->file], site->line);
        struct map_call call = {.line = fate.line};
        call.caller = function_on_side(map, side, names[site->caller]);
        call.callee = function_on_side(map, side, names[site->callee]);
        call.file = (uint32_t)names_intern(&map->files, fate.file);
        const size_t place = names_intern_key(
            &map->call_index,
            (const uint32_t[NAMES_KEY_PARTS]){call.caller, call.callee, call.file, call.line});
        if (place == map->call_count)
            *ARRAY_PUSH(map->calls, map->call_count, map->call_capacity) = call;
        map->calls[place].calls[side->side] += site->calls;
        map->calls[place].inlined[side->side] += site->inlined;
        map->functions[call.callee].calls[side->side] += site->calls;
        map->functions[call.callee].inlined[side->side] += site->inlined;
    }
}

void cost_map_build(struct cost_map *out, const struct line_table *old,
                    const struct line_table *new, const struct source_change *change)
{
    struct builder builder = {out, change};
    *out = (struct cost_map){0};
    open_side(&builder.sides[MAP_OLD], MAP_OLD, old);
    open_side(&builder.sides[MAP_NEW], MAP_NEW, new);
    share_sizes(out, &builder.sides[MAP_OLD], &builder.sides[MAP_NEW]);
    if (out->size_count) {
        struct map_side *sides = builder.sides;
        library_costs_share(
            (const struct library_side[]){{&sides[MAP_OLD].table, sides[MAP_OLD].places},
                                          {&sides[MAP_NEW].table, sides[MAP_NEW].places}},
            out->size_count, change);
        add_new_lines(&builder);
        add_old_lines(&builder);
        add_calls(&builder, &builder.sides[MAP_NEW]);
        add_calls(&builder, &builder.sides[MAP_OLD]);
    }
    for (int side = 0; side < MAP_SIDES; side++) {
        line_table_free(&builder.sides[side].table);
        free(builder.sides[side].places);
        free(builder.sides[side].functions);
    }
    names_free(&builder.places);
    free(builder.owners);
    free(builder.is_on_old);
}

void cost_map_free(struct cost_map *map)
{
    for (size_t i = 0; i < map->function_count; i++)
        for (int side = 0; side < MAP_SIDES; side++)
            free(map->functions[i].by_size[side]);
    names_free(&map->names);
    names_free(&map->files);
    names_free(&map->line_index);
    names_free(&map->call_index);
    free(map->sizes);
    free(map->functions);
    free(map->lines);
    free(map->calls);
}
