#include "picture/slices.h"

#include <math.h>

enum { SMALL_TREE_CALLS = 40 };

/* Least lengths may take this much among siblings, so that the costly ones still stand out. */
#define LEAST_SHARE_MAX 0.6

struct cut {
    const struct scene_call *calls;
    uint32_t first, end;
    bool is_timeless; /* then the callees weigh the same */
    double per_leaf, per_call, per_callee;
};

static double weight_of(const struct cut *cut, uint32_t call)
{
    return cut->is_timeless ? 1 : fmax(cut->calls[call].total, 0);
}

static double least_of(const struct cut *cut, uint32_t call)
{
    return cut->per_callee + cut->per_leaf * cut->calls[call].leaves +
           cut->per_call * (cut->calls[call].end - call);
}

/* Room for all that lies in each callee, or else for each callee alone, or else for none. */
static void choose_least(struct cut *cut, const struct slicing *slicing, double callees)
{
    const double room = slicing->length * (callees > 1 ? LEAST_SHARE_MAX : 1);
    const double for_all = slicing->per_leaf * cut->calls[cut->first - 1].leaves +
                           slicing->per_call * (cut->end - cut->first);
    if (for_all <= room) {
        cut->per_leaf = slicing->per_leaf;
        cut->per_call = slicing->per_call;
    } else if ((slicing->per_leaf + slicing->per_call) * callees <= room) {
        cut->per_callee = slicing->per_leaf + slicing->per_call;
    }
}

/* Pixels for each unit of weight, once the callees that need their least length have it. */
static double find_scale(const struct cut *cut, double length, double whole)
{
    double scale = length / whole;
    for (int pass = 0; pass < SMALL_TREE_CALLS; pass++) {
        double free_length = length;
        double free_weight = whole;
        for (uint32_t i = cut->first; i < cut->end; i = cut->calls[i].end) {
            if (least_of(cut, i) > scale * weight_of(cut, i)) {
                free_length -= least_of(cut, i);
                free_weight -= weight_of(cut, i);
            }
        }
        if (free_weight <= 0 || free_length / free_weight >= scale)
            break;
        scale = free_length / free_weight;
    }
    return scale;
}

void slices_cut(struct slices *out, const struct call_scene *scene, uint32_t call,
                struct slicing slicing)
{
    const struct scene_call *caller = &scene->calls[call];
    struct cut cut = {scene->calls, call + 1, caller->end, !(caller->total > 0)};
    double callees = 0;
    for (uint32_t i = cut.first; i < cut.end; i = scene->calls[i].end)
        callees++;
    if (scene->count <= SMALL_TREE_CALLS)
        choose_least(&cut, &slicing, callees);
    const double scale =
        find_scale(&cut, slicing.length, cut.is_timeless ? fmax(callees, 1) : caller->total);

    *out = (struct slices){out->items, 0, out->capacity, .hides_calls = caller->is_pruned};
    for (uint32_t i = cut.first; i < cut.end; i = scene->calls[i].end) {
        const double earned = scale * weight_of(&cut, i);
        const double length = fmax(earned, least_of(&cut, i));
        if (length < slicing.thinnest || scene->calls[i].rank >= slicing.rank_limit) {
            out->hides_calls = true;
            continue;
        }
        *ARRAY_PUSH(out->items, out->count, out->capacity) =
            (struct slice){i, out->rest_from, length, cut.is_timeless || length > earned + 1};
        out->rest_from += length;
    }
    out->own_from = fmax(slicing.length - scale * caller->self, out->rest_from);
}
