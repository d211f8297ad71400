#include "picture/call_scene.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "profile/size_tree.h"
#include "svg/label.h"
#include "util/hash.h"
#include "util/text.h"

enum {
    NAME_END_BYTES = 250, /* of a very long name, this much of each end is kept */
    ESCAPE_BYTES = 7,     /* the longest that a character gets, in JSON inside XML */
    NAME_BYTES = 18,      /* its quotes, its hash and their commas */
    CALL_BYTES = 20,      /* its size, its name's number, its flag and the commas */
    CHANGE_BYTES = 32,    /* what is usual for its grade and its description */
    CUT_NAME_WIDTH = 48,  /* pixels for about six letters and an ellipsis */
    LIST_SHARE = 5,       /* the list of functions may take a fifth of the bytes */
};

struct candidate {
    uint32_t node, parent;
    uint32_t rank;
    double total;
    const char *name;
};

struct builder {
    struct call_scene *scene;
    uint32_t *name_of; /* by function; CALL_NONE until it is needed */
    const struct path_change *changes;
    size_t bytes;
};

static char *printable_name(const char *name)
{
    struct buffer clean = {0};
    text_add_clean(&clean, name);
    if (clean.length <= (size_t)2 * NAME_END_BYTES)
        return buffer_detach(&clean);
    const char *head_end = clean.data + NAME_END_BYTES;
    const char *tail = clean.data + clean.length - NAME_END_BYTES;
    while ((*head_end & 0xC0) == 0x80)
        head_end--;
    while ((*tail & 0xC0) == 0x80)
        tail++;
    char *cut = xformat("%.*s…%s", (int)(head_end - clean.data), clean.data, tail);
    buffer_free(&clean);
    return cut;
}

static uint32_t use_name(struct builder *builder, uint32_t function)
{
    struct call_scene *scene = builder->scene;
    if (builder->name_of[function] == CALL_NONE) {
        char *name = printable_name(scene->tree->functions.list.items[function]);
        builder->bytes += NAME_BYTES;
        for (const char *at = name; *at; at++)
            builder->bytes += strchr("<>&\"\\", *at) ? ESCAPE_BYTES : 1;
        builder->name_of[function] = (uint32_t)scene->names.count;
        strlist_take(&scene->names, name);
    }
    return builder->name_of[function];
}

static size_t figures_bytes(double calls, double self, double total)
{
    return CALL_BYTES + strlen(number_exact(calls).text) + strlen(number_exact(self).text) +
           strlen(number_exact(total).text);
}

static void list_functions(struct builder *builder, size_t bytes)
{
    struct call_scene *scene = builder->scene;
    const struct call_tree *tree = scene->tree;
    bool *is_called = xcalloc(tree->functions.list.count, sizeof(*is_called));
    for (size_t i = 0; i < tree->count; i++)
        is_called[tree->nodes[i].function] = true;
    scene->functions = call_tree_functions(tree);
    for (size_t i = 0; i < tree->functions.list.count; i++)
        if (is_called[i])
            scene->functions[scene->function_count++] = scene->functions[i];
    free(is_called);

    function_figures_sort(scene->functions, scene->function_count);
    while (scene->listed_count < scene->function_count && builder->bytes < bytes) {
        struct function_figures *row = &scene->functions[scene->listed_count++];
        row->function = use_name(builder, row->function);
        builder->bytes += figures_bytes(row->calls, row->self, row->total);
    }
}

static int compare_as_made(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return (a->node > b->node) - (a->node < b->node);
}

static int compare_costs(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->total != b->total ? (a->total < b->total ? 1 : -1) : compare_as_made(a, b);
}

static int compare_names(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    const int order = strcmp(a->name, b->name);
    return order ? order : compare_as_made(a, b);
}

/* Moves the paths to keep to the front, the largest first, and returns how many they are. */
static size_t choose_paths(struct builder *builder, struct candidate *paths, size_t bytes)
{
    const struct call_tree *tree = builder->scene->tree;
    bool *is_kept = xcalloc(tree->count, sizeof(*is_kept));
    size_t kept = 0;
    qsort(paths, tree->count, sizeof(*paths), compare_costs);
    for (size_t i = 0; i < tree->count && (!kept || builder->bytes < bytes); i++) {
        struct candidate path = paths[i];
        if (path.parent != CALL_NONE && !is_kept[path.parent])
            continue;
        const struct call_node *node = &tree->nodes[path.node];
        use_name(builder, node->function);
        builder->bytes += figures_bytes(node->calls, node->self, path.total);
        builder->bytes += builder->changes ? CHANGE_BYTES : 0;
        is_kept[path.node] = true;
        path.rank = (uint32_t)kept;
        paths[kept++] = path;
    }
    free(is_kept);
    return kept;
}

/* Where a node of the tree goes. The entry after the last node's stands for what is above roots. */
struct place {
    uint32_t size; /* with its descendants; 0 for a path that is left out */
    uint32_t leaves;
    uint32_t offset; /* from its caller */
    uint32_t next_offset;
    uint32_t at;
    bool is_pruned;
};

static struct place *caller_place(struct place *places, const struct call_tree *tree, size_t node)
{
    const uint32_t parent = tree->nodes[node].parent;
    return &places[parent == CALL_NONE ? tree->count : parent];
}

/* `paths` are in the order that siblings shall have. */
static struct place *place_paths(const struct call_scene *scene, const struct candidate *paths,
                                 size_t count)
{
    const struct call_tree *tree = scene->tree;
    struct place *places = xcalloc(tree->count + 1, sizeof(*places));
    for (size_t i = 0; i < count; i++)
        places[paths[i].node].size = 1;
    for (size_t node = tree->count; node-- > 0;) {
        struct place *place = &places[node];
        struct place *caller = caller_place(places, tree, node);
        if (place->size == 1)
            place->leaves = 1;
        caller->size += place->size;
        caller->leaves += place->leaves;
        caller->is_pruned = caller->is_pruned || !place->size;
    }
    for (size_t i = 0; i < count; i++) {
        struct place *caller = caller_place(places, tree, paths[i].node);
        places[paths[i].node].offset = caller->next_offset;
        caller->next_offset += places[paths[i].node].size;
    }
    for (size_t node = 0; node < tree->count; node++) {
        const bool is_first = tree->nodes[node].parent == CALL_NONE && !scene->has_many_roots;
        places[node].at =
            is_first ? 0 : caller_place(places, tree, node)->at + 1 + places[node].offset;
    }
    return places;
}

static void add_calls(struct builder *builder, const struct candidate *paths, size_t count,
                      double total)
{
    struct call_scene *scene = builder->scene;
    struct place *places = place_paths(scene, paths, count);
    scene->count = count + scene->has_many_roots;
    scene->calls = xcalloc(scene->count, sizeof(*scene->calls));
    if (scene->has_many_roots) {
        const struct place *top = &places[scene->tree->count];
        scene->calls[0] = (struct scene_call){(uint32_t)scene->names.count,
                                              (uint32_t)scene->count,
                                              top->leaves,
                                              0,
                                              top->is_pruned,
                                              .total = total};
        strlist_add(&scene->names, "all");
        if (builder->changes)
            scene->calls[0].change = builder->changes[scene->tree->count];
    }
    for (size_t i = 0; i < count; i++) {
        const struct call_node *node = &scene->tree->nodes[paths[i].node];
        const struct place *place = &places[paths[i].node];
        scene->calls[place->at] = (struct scene_call){.name = builder->name_of[node->function],
                                                      .end = place->at + place->size,
                                                      .leaves = place->leaves,
                                                      .rank = paths[i].rank,
                                                      .is_pruned = place->is_pruned,
                                                      .calls = node->calls,
                                                      .self = node->self,
                                                      .total = paths[i].total};
        if (builder->changes)
            scene->calls[place->at].change = builder->changes[paths[i].node];
    }
    free(places);
}

void call_scene_init(struct call_scene *scene, const struct call_tree *tree,
                     const struct path_change *changes, enum call_order order, size_t bytes)
{
    static int (*const comparisons[])(const void *, const void *) = {
        [CALLS_BY_COST] = compare_costs,
        [CALLS_BY_NAME] = compare_names,
        [CALLS_AS_MADE] = compare_as_made,
    };
    *scene = (struct call_scene){tree, .is_compared = changes != NULL};
    struct builder builder = {scene, xcalloc(tree->functions.list.count, sizeof(uint32_t)),
                              changes};
    memset(builder.name_of, 0xFF, tree->functions.list.count * sizeof(uint32_t));
    list_functions(&builder, bytes / LIST_SHARE);

    double *totals = call_tree_totals(tree);
    struct candidate *paths = xcalloc(tree->count, sizeof(*paths));
    double total = 0;
    for (uint32_t i = 0; i < tree->count; i++) {
        const uint32_t parent = tree->nodes[i].parent;
        paths[i] = (struct candidate){i, parent, 0, totals[i], call_tree_name(tree, i)};
        if (parent == CALL_NONE) {
            scene->has_many_roots = i > 0;
            total += totals[i];
        }
    }
    const size_t kept = choose_paths(&builder, paths, bytes);
    scene->left_out = tree->count - kept;
    qsort(paths, kept, sizeof(*paths), comparisons[order]);
    add_calls(&builder, paths, kept, total);
    free(paths);
    free(totals);
    free(builder.name_of);
}

void call_scene_free(struct call_scene *scene)
{
    strlist_free(&scene->names);
    free(scene->calls);
    free(scene->functions);
    *scene = (struct call_scene){0};
}

const char *call_scene_name(const struct call_scene *scene, uint32_t call)
{
    return scene->names.items[scene->calls[call].name];
}

bool call_name_is_legible(const char *name, double room)
{
    return room >= CUT_NAME_WIDTH || label_width(FONT_SMALL, name) <= room;
}

unsigned call_scene_name_hash(const char *name)
{
    /* A prime, so that every bit counts: the high ones barely tell f1 from f2. */
    return (unsigned)(hash_text(HASH_START, name) % 251);
}

double call_scene_share(const struct call_scene *scene, double cost)
{
    return scene->calls[0].total > 0 ? fmin(fmax(cost / scene->calls[0].total, 0), 1) : 0;
}

struct number_text call_scene_share_text(const struct call_scene *scene, double cost)
{
    struct number_text out = {"-"};
    if (!scene->tree->is_distorted)
        snprintf(out.text, sizeof(out.text), "%.1f%%",
                 round(call_scene_share(scene, cost) * 1000) / 10);
    return out;
}

char *call_scene_describe(const struct call_scene *scene, uint32_t call)
{
    const struct scene_call *figures = &scene->calls[call];
    const char *unit = scene->tree->unit;
    struct buffer text = {0};
    buffer_printf(&text, "%s: %s (%s), self %s", call_scene_name(scene, call),
                  number_human(figures->total, unit).text,
                  call_scene_share_text(scene, figures->total).text,
                  number_human(figures->self, unit).text);
    if (!scene->tree->lacks_calls && figures->calls > 0)
        buffer_printf(&text, ", %s call%s", number_human(figures->calls, "count").text,
                      figures->calls == 1 ? "" : "s");
    if (scene->is_compared) {
        char *change = path_change_describe(figures->change, figures->total, unit);
        buffer_printf(&text, "; %s", change);
        free(change);
    }
    return buffer_detach(&text);
}

static void write_figures(struct json *json, uint32_t name, double calls, double self, double total)
{
    json_int(json, NULL, name);
    json_number(json, NULL, calls);
    json_number(json, NULL, self);
    json_number(json, NULL, total);
}

/* A grade and a description for each call. */
static void write_changes(struct json *json, const struct call_scene *scene)
{
    json_open_array(json, "changes");
    for (size_t i = 0; i < scene->count; i++) {
        const struct scene_call *call = &scene->calls[i];
        char *text = path_change_describe(call->change, call->total, scene->tree->unit);
        json_int(json, NULL, path_change_grade(call->change, call->total));
        json_text(json, NULL, text);
        free(text);
    }
    json_close_array(json);
}

void call_scene_write(struct json *json, const struct call_scene *scene)
{
    json_open_object(json, NULL);
    json_text(json, "unit", scene->tree->unit);
    json_text(json, "noun", size_tree_node_noun(scene->tree));
    json_bool(json, "lacksCalls", scene->tree->lacks_calls);
    json_bool(json, "isDistorted", scene->tree->is_distorted);
    json_bool(json, "hasManyRoots", scene->has_many_roots);
    json_int(json, "functionCount", (int64_t)scene->function_count);
    json_strings(json, "names", &scene->names);
    json_open_array(json, "hashes");
    for (size_t i = 0; i < scene->names.count; i++)
        json_int(json, NULL, call_scene_name_hash(scene->names.items[i]));
    json_close_array(json);

    json_open_array(json, "functions");
    for (size_t i = 0; i < scene->listed_count; i++) {
        const struct function_figures *row = &scene->functions[i];
        write_figures(json, row->function, row->calls, row->self, row->total);
    }
    json_close_array(json);

    json_open_array(json, "inlined");
    for (size_t i = 0; i < scene->listed_count; i++)
        if (scene->functions[i].is_inlined && scene->functions[i].calls > 0)
            json_int(json, NULL, scene->functions[i].function);
    json_close_array(json);

    json_open_array(json, "calls");
    for (size_t i = 0; i < scene->count; i++) {
        const struct scene_call *call = &scene->calls[i];
        write_figures(json, call->name, call->calls, call->self, call->total);
        json_int(json, NULL, (int64_t)(call->end - i));
        json_int(json, NULL, call->is_pruned);
    }
    json_close_array(json);
    if (scene->is_compared)
        write_changes(json, scene);
    json_close_object(json);
}
