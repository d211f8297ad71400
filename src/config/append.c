#include "config/append.h"

#include <stdlib.h>

#include "config/config.h"
#include "config/tree.h"
#include "util/text.h"

/* Lines count from 1. Past the last one, this is the end of the text. */
static const char *find_line(const char *text, size_t line)
{
    for (; *text && line > 1; text++)
        line -= *text == '\n';
    return text;
}

static size_t indent_of(const char *text, const struct node *key)
{
    return strspn(find_line(text, key->line), " ");
}

/* After the last indented line, so that a comment above the next key stays with that. */
static const char *find_end_of_jobs(const char *text, const struct node *last_job)
{
    const char *end = NULL;
    for (const char *line = find_line(text, last_job->line); *line && strchr(" \t#\r\n", *line);
         line = find_line(line, 2))
        if (*line == ' ' && !strchr("\r\n", line[strspn(line, " \t")]))
            end = find_line(line, 2);
    return end;
}

static void add_job(struct buffer *out, const char *text, const struct entry *model,
                    const char *name, const struct strlist *entries)
{
    const char *line_end = strstr(text, "\r\n") ? "\r\n" : "\n";
    const size_t outer = indent_of(text, model->key);
    const size_t inner = model->value->count ? indent_of(text, model->value->entries->key) : 0;
    if (out->data[out->length - 1] != '\n')
        buffer_add_text(out, line_end);
    buffer_add_repeated(out, ' ', outer);
    if (text_is_shell_safe(name) && !strpbrk(name, ":,@%="))
        buffer_add_text(out, name);
    else
        json_text(&(struct json){out}, NULL, name);
    buffer_printf(out, ":%s", line_end);
    for (size_t i = 0; i < entries->count; i++)
        buffer_printf(out, "%*s%s%s", (int)(inner > outer ? inner : 2 * outer), "",
                      entries->items[i], line_end);
}

int config_append_job(struct buffer *text, const char *path, const char *name,
                      const struct strlist *entries)
{
    const char *old = buffer_text(text);
    struct tree tree;
    struct buffer new = {0};
    struct config config = {0};
    int result = tree_parse(&tree, old, text->length, path);
    const struct node *jobs = !result && tree.root ? node_find(tree.root, "jobs") : NULL;
    const struct entry *last =
        jobs && jobs->kind == NODE_MAP && jobs->count ? &jobs->entries[jobs->count - 1] : NULL;
    const char *end = last ? find_end_of_jobs(old, last->key) : NULL;
    if (end) {
        buffer_add(&new, old, (size_t)(end - old));
        add_job(&new, old, last, name, entries);
        buffer_add(&new, end, text->length - (size_t)(end - old));
    }
    if (end && config_parse(&config, new.data, new.length, path) == 0 &&
        config.job_count == jobs->count + 1) {
        buffer_resize(text, 0);
        buffer_add(text, new.data, new.length);
    } else if (result == 0) {
        char *lines = strlist_join(entries, "\n  ");
        result =
            error_set("%s: a job can be added only where each job under 'jobs' starts an indented "
                      "line; add this one yourself:\n%s:\n  %s",
                      path, name, lines);
        free(lines);
    }
    config_free(&config);
    buffer_free(&new);
    tree_free(&tree);
    return result;
}
