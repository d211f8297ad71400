/*
 * Shares out a length between a call's callees and its own cost. slices.js does the same in the
 * browser, and tests/browser checks that the two agree.
 *
 * Lengths go by cost. Only in a small tree, where every call can be shown, does a call that would
 * vanish get a least length, and then it is flagged so that the picture can say so.
 */
#ifndef PERF_PICTURE_SLICES_H
#define PERF_PICTURE_SLICES_H

#include "picture/call_scene.h"

struct slicing {
    double length;
    double thinnest;           /* thinner callees go into the rest */
    double per_leaf, per_call; /* the least length in a small tree, by what lies in the callee */
    uint32_t rank_limit;       /* callees from this rank on go into the rest */
};

struct slice {
    uint32_t call;
    double from, length;
    bool is_enlarged;
};

/* From 0 come the items, then the rest, then the call's own cost. Start from `{0}`. */
struct slices {
    struct slice *items;
    size_t count, capacity;
    double rest_from, own_from;
    bool hides_calls;
};

/* Replaces what `out` holds. The caller frees out->items in the end. */
void slices_cut(struct slices *out, const struct call_scene *scene, uint32_t call,
                struct slicing slicing);

#endif
