#include "collectors/memory/tree.h"

#include <math.h>
#include <stdlib.h>

#include "profile/call_summary.h"
#include "util/file.h"
#include "util/text.h"

#define NO_STACK "[unknown]"

/* Shares out an exact amount in proportion to estimates, in whole numbers that add up to it. */
struct share {
    double amount, estimated;
    double seen, given;
};

static double share_take(struct share *share, uint64_t estimate)
{
    if (!estimate)
        return 0;
    const double before = share->given;
    share->seen += (double)estimate;
    share->given = round(fmax(share->amount, 0) * (share->seen / share->estimated));
    return share->given - before;
}

static struct function_name name_frame(struct profile *profile, struct function_names *names,
                                       const struct ledger *ledger,
                                       const struct ledger_frame *frame)
{
    if (frame->module == LEDGER_MODULE_CUT)
        return (struct function_name){"[deep stack]"};
    const char *path =
        frame->module < LEDGER_MODULES_MAX ? ledger->module_paths[frame->module] : "";
    if (!*path || path[PATH_MAX - 1])
        return (struct function_name){NO_STACK, .is_passed_on = true};
    const struct function_name name = function_names_find(names, path, frame->address);
    if (name.is_stripped)
        profile_warn(profile,
                     "some functions of %s have no names; build it without strip or -s, and keep "
                     "the file until the command ends",
                     path_base(path));
    return name;
}

static void add_amount(struct call_tree *tree, uint32_t node, const char *otherwise,
                       double allocations, double bytes)
{
    if (allocations <= 0 && bytes <= 0)
        return;
    node = node == CALL_NONE ? call_tree_child_named(tree, CALL_NONE, otherwise) : node;
    tree->nodes[node].calls += fmax(allocations, 0);
    tree->nodes[node].self += fmax(bytes, 0);
}

void memory_tree_add(struct profile *profile, struct function_names *names,
                     const struct ledger *ledger, struct ledger_amount total)
{
    struct call_tree *tree = &profile->tree;
    const bool is_full = ledger->last_frame >= LEDGER_FRAMES_MAX;
    const uint32_t count = is_full ? LEDGER_FRAMES_MAX : ledger->last_frame + 1;
    struct share allocations = {(double)total.allocations};
    struct share bytes = {(double)total.bytes};
    for (const struct ledger_frame *frame = ledger->frames; frame < ledger->frames + count;
         frame++) {
        allocations.amount -= (double)frame->certain.allocations;
        allocations.estimated += (double)frame->estimated.allocations;
        bytes.amount -= (double)frame->certain.bytes;
        bytes.estimated += (double)frame->estimated.bytes;
    }
    uint32_t *nodes = xcalloc(count, sizeof(*nodes));
    for (uint32_t i = 0; i < count; i++) {
        const struct ledger_frame *frame = &ledger->frames[i];
        const struct function_name name =
            i ? name_frame(profile, names, ledger, frame) : (struct function_name){NO_STACK, true};
        const uint32_t caller = frame->caller < i ? nodes[frame->caller] : CALL_NONE;
        const bool stays =
            name.is_passed_on ||
            (caller != CALL_NONE && text_equal(call_tree_name(tree, caller), name.text));
        nodes[i] = stays ? caller : call_tree_child_named(tree, caller, name.text);
        add_amount(tree, nodes[i], name.text,
                   (double)frame->certain.allocations +
                       share_take(&allocations, frame->estimated.allocations),
                   (double)frame->certain.bytes + share_take(&bytes, frame->estimated.bytes));
    }
    add_amount(tree, CALL_NONE, NO_STACK, allocations.amount - allocations.given,
               bytes.amount - bytes.given);
    free(nodes);
    if (is_full)
        profile_warn(profile, "there were too many call paths to keep apart, so some allocations "
                              "are shown under a caller of their function; the totals are exact");
}

void memory_tree_finish(struct call_tree *tree, size_t rounds)
{
    if (!tree->count)
        return;
    call_tree_set_cost(tree, "bytes", "B");
    call_tree_average(tree, rounds);
    for (size_t i = tree->count; i-- > 0;)
        if (tree->nodes[i].parent != CALL_NONE)
            tree->nodes[tree->nodes[i].parent].calls += tree->nodes[i].calls;
}
