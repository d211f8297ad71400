/* The tree view: who calls whom, indented, for the terminal. */
#include <stdlib.h>

#include "plugin/call_root.h"
#include "plugin/text_view.h"
#include "profile/call_cut.h"
#include "profile/size_tree.h"
#include "util/error.h"
#include "util/text.h"

enum {
    INDENTED_LEVELS_MAX = 20,
    SMALL_TREE_NODES_MAX = 100, /* such a tree is shown whole unless a threshold is given */
};
#define LARGE_TREE_THRESHOLD 0.005

struct tree_options {
    int64_t depth;
    char *threshold; /* as text, to tell 0 from none */
    char *callers;
};

struct request {
    size_t depth;
    double threshold; /* negative leaves it to the tree's size */
    const char *callers;
};

/* A node in an order that puts siblings together, the largest first. */
struct branch {
    uint32_t parent, node;
    double total;
};

struct outline {
    const struct call_tree *tree;
    size_t depth;
    double threshold;
    bool is_upside_down;

    struct branch *branches;
    size_t *first_child; /* for each node, a place in `branches`; the tree's count if it has none */
    double whole;
    bool has_more[INDENTED_LEVELS_MAX + 1]; /* whether a level's guide line goes on */
    struct table table;
};

static int compare_branches(const void *left, const void *right)
{
    const struct branch *a = left;
    const struct branch *b = right;
    if (a->parent != b->parent)
        return a->parent > b->parent ? -1 : 1; /* the roots come first */
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static void sort_branches(struct outline *outline)
{
    const struct call_tree *tree = outline->tree;
    double *totals = call_tree_totals(tree);
    outline->branches = xcalloc(tree->count, sizeof(*outline->branches));
    outline->first_child = xcalloc(tree->count, sizeof(*outline->first_child));
    for (uint32_t i = 0; i < tree->count; i++) {
        outline->branches[i] = (struct branch){tree->nodes[i].parent, i, totals[i]};
        outline->first_child[i] = tree->count;
        outline->whole += tree->nodes[i].parent == CALL_NONE ? totals[i] : 0;
    }
    free(totals);
    qsort(outline->branches, tree->count, sizeof(*outline->branches), compare_branches);
    for (size_t i = tree->count; i-- > 0;)
        if (outline->branches[i].parent != CALL_NONE)
            outline->first_child[outline->branches[i].parent] = i;
}

static size_t next_sibling(const struct outline *outline, size_t at)
{
    const size_t none = outline->tree->count;
    const struct branch *branches = outline->branches;
    return at + 1 < none && branches[at + 1].parent == branches[at].parent ? at + 1 : none;
}

/* Ends a row. Levels count from 0, and deep ones get a number in place of more indentation. */
static void add_label(struct outline *outline, enum style style, const char *text, size_t level,
                      bool is_last)
{
    struct buffer label = {0};
    for (size_t i = 1; i < level && i <= INDENTED_LEVELS_MAX; i++)
        buffer_add_text(&label, outline->has_more[i] ? "│  " : "   ");
    if (level > INDENTED_LEVELS_MAX) {
        buffer_printf(&label, "[%zu] ", level + 1);
    } else if (level) {
        buffer_add_text(&label, is_last ? "└─ " : "├─ ");
        outline->has_more[level] = !is_last;
    }
    buffer_add_text(&label, text);
    table_add(&outline->table, style, buffer_text(&label));
    table_end_row(&outline->table);
    buffer_free(&label);
}

static void add_share(struct outline *outline, enum style style, double cost)
{
    text_view_add_tree_share(&outline->table, style, outline->tree, cost,
                             outline->tree->is_distorted ? 0 : outline->whole);
}

static void add_branch(struct outline *outline, size_t at, size_t level)
{
    const struct call_tree *tree = outline->tree;
    const struct branch *branch = &outline->branches[at];
    struct table *table = &outline->table;
    text_view_add_calls(table, tree, tree->nodes[branch->node].calls);
    text_view_add_cost(table, STYLE_BOLD, tree, branch->total);
    if (outline->is_upside_down)
        table_add(table, STYLE_PLAIN, "");
    else
        text_view_add_cost(table, STYLE_PLAIN, tree, tree->nodes[branch->node].self);
    add_share(outline, STYLE_CYAN, branch->total);
    add_label(outline, STYLE_PLAIN, call_tree_name(tree, branch->node), level,
              next_sibling(outline, at) == tree->count);
}

/* One row for the siblings from `at` on. */
static void add_hidden(struct outline *outline, size_t at, size_t level)
{
    size_t count = 0;
    double total = 0;
    for (; at < outline->tree->count; at = next_sibling(outline, at), count++)
        total += outline->branches[at].total;
    char *text = level < outline->depth
                     ? xformat("… %zu more under %g%%", count, 100 * outline->threshold)
                     : xformat("… %zu more past depth %zu", count, outline->depth);
    table_add(&outline->table, STYLE_FAINT, "");
    text_view_add_cost(&outline->table, STYLE_FAINT, outline->tree, total);
    table_add(&outline->table, STYLE_FAINT, "");
    add_share(outline, STYLE_FAINT, total);
    add_label(outline, STYLE_FAINT, text, level, true);
    free(text);
}

static bool is_small(const struct outline *outline, size_t at)
{
    return outline->whole > 0 && outline->branches[at].total / outline->whole < outline->threshold;
}

static void add_rows(struct outline *outline)
{
    const size_t none = outline->tree->count;
    size_t *next = xcalloc(none + 1, sizeof(*next)); /* for each open level, the branch to come */
    for (size_t open = 1; open;) {
        const size_t level = open - 1;
        const size_t at = next[level];
        if (at == none) {
            open--;
        } else if (level >= outline->depth || is_small(outline, at)) {
            add_hidden(outline, at, level);
            open--;
        } else {
            add_branch(outline, at, level);
            next[level] = next_sibling(outline, at);
            next[open++] = outline->first_child[outline->branches[at].node];
        }
    }
    free(next);
}

static void add_outline(struct buffer *out, struct outline *outline)
{
    const char *const headings[] = {outline->tree->lacks_calls ? "" : "calls",
                                    "total",
                                    outline->is_upside_down ? "" : "self",
                                    "share",
                                    outline->is_upside_down ? "function, then its callers"
                                                            : size_tree_node_noun(outline->tree),
                                    NULL};
    table_add_headings(&outline->table, headings);
    sort_branches(outline);
    add_rows(outline);
    table_render(out, &outline->table);
    free(outline->branches);
    free(outline->first_child);
}

static void add_tree(struct buffer *out, const struct view_input *input,
                     const struct profile *profile, const void *values)
{
    const struct call_tree *tree = &profile->tree;
    const struct request *request = values;
    const double usual = tree->count > SMALL_TREE_NODES_MAX ? LARGE_TREE_THRESHOLD : 0;
    struct outline outline = {tree, request->depth,
                              request->threshold < 0 ? usual : request->threshold,
                              request->callers != NULL, .table = text_view_table(input, "rrrrl")};
    if (!request->callers) {
        add_outline(out, &outline);
        return;
    }
    bool *marks = call_root_find(tree, request->callers);
    if (!marks) {
        buffer_add_text(out, "    no function matches --callers\n");
        return;
    }
    struct call_tree callers;
    outline.depth = call_cut_callers(&callers, tree, marks, outline.depth, outline.threshold);
    callers.sample_cost = tree->sample_cost;
    outline.tree = &callers;
    add_outline(out, &outline);
    call_tree_free(&callers);
    free(marks);
}

static int check_callers(const struct view_input *input, const char *callers)
{
    for (size_t i = 0; i < input->source_count; i++) {
        for (size_t j = 0; j < input->sources[i].profile_count; j++) {
            bool *marks = call_root_find(&input->sources[i].profiles[j].tree, callers);
            const bool is_found = marks != NULL;
            free(marks);
            if (is_found)
                return 0;
        }
    }
    const struct view_source *newest = &input->sources[input->source_count - 1];
    return call_root_refuse("--callers", callers, newest->profiles, newest->profile_count);
}

static int parse_threshold(double *share, const char *text)
{
    static const struct option_spec specs[] = {{"threshold", OPTION_REAL, 0, .most = 1}};
    static const struct option_table table = OPTION_TABLE(specs, double);
    struct options parsed;
    options_init(&parsed, &table);
    const int result = options_set(&parsed, specs, text);
    *share = *(const double *)parsed.values;
    options_free(&parsed);
    return result ? error_set("--threshold: expected a share such as 5%% or 0.05, not '%s'", text)
                  : 0;
}

static int draw_tree(struct buffer *out, const struct view_input *input, const void *values)
{
    const struct tree_options *options = values;
    struct request request = {options->depth ? (size_t)options->depth : SIZE_MAX, -1,
                              options->callers};
    if (options->threshold && parse_threshold(&request.threshold, options->threshold) < 0)
        return ERROR_FAILED;
    if (options->callers && check_callers(input, options->callers) < 0)
        return ERROR_FAILED;
    text_view_add_trees(out, input, add_tree, &request);
    return 0;
}

static const struct option_spec specs[] = {
    {"depth", OPTION_INT, offsetof(struct tree_options, depth), .value_name = "N",
     .fallback = "100", .help = "the levels to show, counting the root; 0 for all"},
    {"threshold", OPTION_TEXT, offsetof(struct tree_options, threshold), .value_name = "SHARE",
     .help = "sum up what takes less than this; 0.5% in a tree of over 100 paths"},
    {"callers", OPTION_TEXT, offsetof(struct tree_options, callers), .value_name = "FUNCTION",
     .help = "upside down: this function's time, divided among its callers"},
};
static const struct option_table options = OPTION_TABLE(specs, struct tree_options);

const struct view tree_view = {
    .about =
        {
            .name = "tree",
            .summary = "who calls whom and where the time goes, in the terminal",
            .description =
                "One line for each call path, the largest first. What --depth and --threshold\n"
                "hide is summed up in a line of its own.\n",
            .options = &options,
        },
    .needs = "a call tree (as from the collector sample)",
    .fits = text_view_has_tree,
    .draw = draw_tree,
};
