#include "plugin/call_root.h"

#include <ctype.h>
#include <stdlib.h>

#include "profile/call_cut.h"
#include "symbols/name.h"
#include "util/error.h"
#include "util/text.h"

enum { SUGGESTIONS_MAX = 5 };

/* The length of a name such as `operator>>=` at `at`, whose signs separate nothing; or 0. */
static size_t operator_length(const char *path, const char *at)
{
    static const char *const signs[] = {
        "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "/=", "<", ">", "/"};
    const char *sign = text_after(at, "operator");
    if (!sign || (at > path && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))
        return 0;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (text_after(sign, signs[i]))
            return (size_t)(sign - at) + strlen(signs[i]);
    return 0;
}

static void add_step(struct strlist *steps, const char *start, const char *end)
{
    while (start < end && *start == ' ')
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    if (start < end)
        strlist_take(steps, xstrndup(start, (size_t)(end - start)));
}

/* Returns whether `separator` occurs outside brackets. */
static bool split_at(struct strlist *steps, const char *path, const char *separator)
{
    const char *start = path;
    const char *at = path;
    for (size_t depth = 0; *at;) {
        const size_t skipped = operator_length(path, at);
        if (skipped) {
            at += skipped;
        } else if (!depth && text_after(at, separator)) {
            add_step(steps, start, at);
            start = at += strlen(separator);
        } else {
            depth += strchr("<([{", *at) != NULL;
            depth -= depth && strchr(">)]}", *at);
            at++;
        }
    }
    add_step(steps, start, at);
    return start != path;
}

/* For each function, whether `name` selects it; NULL if it selects none. */
static bool *select_functions(const struct names *functions, const char *name)
{
    bool *selected = xcalloc(functions->list.count, sizeof(*selected));
    size_t exact;
    if (names_find(&exact, functions, name)) {
        selected[exact] = true;
        return selected;
    }
    bool has_any = false;
    for (size_t i = 0; i < functions->list.count; i++) {
        selected[i] = symbol_matches(name, functions->list.items[i]);
        has_any |= selected[i];
    }
    if (has_any)
        return selected;
    free(selected);
    return NULL;
}

static bool selects_any(const struct names *functions, const char *name)
{
    bool *selected = select_functions(functions, name);
    const bool has_any = selected != NULL;
    free(selected);
    return has_any;
}

/* A path has one kind of separator. The slash is tried last, since names may hold it. */
static void split_path(struct strlist *steps, const struct names *functions, const char *path)
{
    static const char *const separators[] = {";", "->", ">", "/"};
    const bool is_one_name = selects_any(functions, path);
    for (size_t i = 0; !is_one_name && i < COUNT_OF(separators); i++) {
        if (split_at(steps, path, separators[i]) && steps->count)
            return;
        strlist_free(steps);
    }
    strlist_add(steps, path);
}

/* Moves the marks one call down. Backwards, so that a parent still has its old mark. */
static bool follow_step(bool *ends, const struct call_tree *tree, const char *name, bool is_first)
{
    bool *selected = select_functions(&tree->functions, name);
    bool has_any = false;
    for (size_t i = tree->count; selected && i-- > 0;) {
        const struct call_node *node = &tree->nodes[i];
        ends[i] = selected[node->function] &&
                  (is_first || (node->parent != CALL_NONE && ends[node->parent]));
        has_any |= ends[i];
    }
    free(selected);
    return has_any;
}

bool *call_root_find(const struct call_tree *tree, const char *path)
{
    struct strlist steps = {0};
    split_path(&steps, &tree->functions, path);
    bool *ends = xcalloc(tree->count, sizeof(*ends));
    bool has_any = true;
    for (size_t i = 0; has_any && i < steps.count; i++)
        has_any = follow_step(ends, tree, steps.items[i], i == 0);
    strlist_free(&steps);
    if (has_any)
        return ends;
    free(ends);
    return NULL;
}

static void refuse_name(const char *option, const char *name, const struct names *functions)
{
    struct strlist nearest = {0};
    symbol_suggest(&nearest, name, &functions->list, SUGGESTIONS_MAX);
    char *names = strlist_join(&nearest, ", ");
    error_record("%s: no function matches '%s'; %s%s", option, name,
                 nearest.count ? "nearest: " : "the view table lists them", names);
    free(names);
    strlist_free(&nearest);
}

int call_root_refuse(const char *option, const char *path, const struct profile *profiles,
                     size_t count)
{
    struct names functions = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < profiles[i].tree.functions.list.count; j++)
            names_intern(&functions, profiles[i].tree.functions.list.items[j]);
    struct strlist steps = {0};
    split_path(&steps, &functions, path);
    size_t known = 0;
    while (known < steps.count && selects_any(&functions, steps.items[known]))
        known++;
    if (!functions.list.count)
        error_record("%s needs a call tree, such as the collectors sample and complexity record",
                     option);
    else if (known < steps.count)
        refuse_name(option, steps.items[known], &functions);
    else
        error_record("%s: no calls follow the path '%s', in which each function must call the "
                     "next directly; the view tree shows the paths",
                     option, path);
    strlist_free(&steps);
    names_free(&functions);
    return ERROR_FAILED;
}

int call_root_apply(struct profile_list *profiles, const char *path)
{
    size_t kept = 0;
    for (size_t i = 0; i < profiles->count; i++) {
        struct profile profile = profiles->items[i];
        bool *ends = call_root_find(&profile.tree, path);
        if (!ends)
            continue;
        /* Once inlined code is merged with a function's real calls, those say nothing of it. */
        for (size_t j = 0; profile.lines.count && j < profile.tree.count; j++)
            profile.tree.lacks_calls |= ends[j] && profile.tree.nodes[j].parent != CALL_NONE;
        call_cut_below(&profile.tree, &profile.calls, ends);
        free(ends);
        profiles->items[i] = profiles->items[kept];
        profiles->items[kept++] = profile;
    }
    if (!kept)
        return call_root_refuse("--root", path, profiles->items, profiles->count);
    while (profiles->count > kept)
        profile_free(&profiles->items[--profiles->count]);
    return 0;
}
