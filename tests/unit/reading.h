/* Reading a text as another tool's file, and comparing the profile with a description. */
#ifndef PERF_TESTS_READING_H
#define PERF_TESTS_READING_H

#include <stdlib.h>

#include "formats/format.h"
#include "unit.h"

/* Backquotes stand for double quotes. Without a name, the format is found by content. */
static inline int read_all_as(struct profile_list *out, const char *name, const char *source)
{
    char *text = xstrdup(source);
    for (char *at = text; (at = strchr(at, '`'));)
        *at = '"';
    struct input input;
    *out = (struct profile_list){0};
    input_open_text(&input, "f", text);
    const int result = format_read_input(out, &input, &(struct format_options){(char *)name});
    input_close(&input);
    free(text);
    return result;
}

/* The same for the first profile alone. */
static inline int read_as(struct profile *out, const char *name, const char *source)
{
    struct profile_list list;
    const int result = read_all_as(&list, name, source);
    *out = (struct profile){0};
    if (list.count)
        profile_copy(out, list.items);
    profile_list_free(&list);
    return result;
}

static inline void describe_path(struct buffer *out, const struct call_tree *tree, uint32_t node)
{
    if (tree->nodes[node].self <= 0)
        return;
    uint32_t *path = xcalloc(tree->count, sizeof(*path));
    const size_t depth = call_tree_path(path, tree, node);
    for (size_t i = 0; i < depth; i++)
        buffer_printf(out, "%s%s", i ? ";" : "", call_tree_name(tree, path[i]));
    buffer_printf(out, " %.12g\n", tree->nodes[node].self);
    free(path);
}

/* A line for each series, costly path and warning. ^ is higher-is-better, ~ a summary, and ? a
 * detail. */
static inline char *describe(const struct profile *profile)
{
    struct buffer out = {0};
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        buffer_printf(&out, "%s | %s %s%s%s%s |", series->name, series->metric, series->unit,
                      series->traits.higher_is_better ? "^" : "", series->is_summary ? "~" : "",
                      series->traits.is_detail ? "?" : "");
        for (size_t j = 0; j < series->count; j++) {
            if (series->sizes)
                buffer_printf(&out, " %.12g:%.12g", series->sizes[j], series->values[j]);
            else
                buffer_printf(&out, " %.12g", series->values[j]);
        }
        buffer_add_char(&out, '\n');
    }
    for (uint32_t i = 0; i < profile->tree.count; i++)
        describe_path(&out, &profile->tree, i);
    for (size_t i = 0; i < profile->warnings.count; i++)
        buffer_printf(&out, "%s\n", profile->warnings.items[i]);
    return buffer_detach(&out);
}

static inline void assert_reads(const char *text, const char *expected)
{
    struct profile profile;
    assert_ok(read_as(&profile, NULL, text));
    char *actual = describe(&profile);
    assert_string_equal(actual, expected);
    free(actual);
    profile_free(&profile);
}

static inline void assert_refused(const char *text, const char *message)
{
    struct profile profile;
    assert_error(read_as(&profile, NULL, text), message);
    profile_free(&profile);
}

#endif
