/*
 * The part of a call tree that a picture holds: its largest paths, as many as fit in a number of
 * bytes, in the order of drawing. The figures of what is kept are exact.
 *
 * calls[0] is the only root; several roots get one above them, named "all". A call's descendants
 * follow it, so its callees are found by `for (i = at + 1; i < calls[at].end; i = calls[i].end)`.
 */
#ifndef PERF_PICTURE_CALL_SCENE_H
#define PERF_PICTURE_CALL_SCENE_H

#include "picture/call_change.h"
#include "util/json.h"
#include "util/number.h"

/* How the callees of one call are arranged. */
enum call_order { CALLS_BY_COST, CALLS_BY_NAME, CALLS_AS_MADE };

struct scene_call {
    uint32_t name; /* its number in `names` */
    uint32_t end;  /* the first call that is not below this one */
    uint32_t leaves;
    uint32_t rank;  /* 0 for the largest; a caller's is below its callees' */
    bool is_pruned; /* some of its callees were left out */
    double calls, self, total;
    struct path_change change; /* if the scene is compared */
};

struct call_scene {
    const struct call_tree *tree;
    struct strlist names; /* cleaned, and cut if they are very long */
    struct scene_call *calls;
    size_t count;
    bool has_many_roots, is_compared;
    size_t left_out; /* paths */

    /* Of the whole tree, the costliest first. `function` is a number in `names`. */
    struct function_figures *functions;
    size_t listed_count, function_count;
};

/*
 * `tree` is not empty, and outlives the scene. `changes` are the `paths` of call_changes_find, or
 * NULL. The scene's JSON takes at most about `bytes`.
 */
void call_scene_init(struct call_scene *scene, const struct call_tree *tree,
                     const struct path_change *changes, enum call_order order, size_t bytes);
void call_scene_free(struct call_scene *scene);

const char *call_scene_name(const struct call_scene *scene, uint32_t call);
/* Whether a label in `room` would show the whole name, or enough of it to be recognised. */
bool call_name_is_legible(const char *name, double room);
/* A number from 0 to 250 that depends on the name alone. */
unsigned call_scene_name_hash(const char *name);
/* `cost` over that of the root; 0 where the root took no time. */
double call_scene_share(const struct call_scene *scene, double cost);
/* "fact: 12 µs (40.0%), self 2 µs, 3 calls" */
NEVER_NULL char *call_scene_describe(const struct call_scene *scene, uint32_t call);
/* A percentage, or a dash in a distorted tree. */
struct number_text call_scene_share_text(const struct call_scene *scene, double cost);

/* Writes what call_scene.js reads. */
void call_scene_write(struct json *json, const struct call_scene *scene);

#endif
