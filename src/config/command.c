/* Templates in the config: reading commands, and checking the variables that they use. */
#include <stdlib.h>

#include "config/scan.h"
#include "config/schema.h"
#include "config/template.h"
#include "util/text.h"

static int read_words(char **out, const struct node *list, const char *key)
{
    struct strlist words = {0};
    int result = 0;
    for (size_t i = 0; i < list->count && !result; i++) {
        const struct node *word = node_item(list, i);
        if (word->kind != NODE_TEXT)
            result =
                node_error(word, "each word of '%s' must be text; put quotes around this one", key);
        strlist_add(&words, word->text);
    }
    /* A list of whole commands, as CI files have them, would fail later as one missing program. */
    if (!result && words.count && strchr(words.items[0], ' ') &&
        strcspn(words.items[0], " ") < strcspn(words.items[0], "/"))
        result = node_error(list,
                            "a list in '%s' holds the words of one command, but '%s' is "
                            "several; for a script, write '%s: |' and a command a line",
                            key, words.items[0], key);
    if (!result && words.count)
        *out = template_from_words(strlist_array(&words), NULL);
    strlist_free(&words);
    return result;
}

int schema_read_command(char **out, const struct node *value, const char *key)
{
    if (value->kind == NODE_LIST)
        return read_words(out, value, key);
    if (value->kind == NODE_MAP)
        return node_error(value,
                          "'%s' must be text or a list of words, not a map; put quotes "
                          "around text that starts with { or holds ': '",
                          key);
    if (node_is_null(value) || !value->text[strspn(value->text, " \t\n")])
        return 0;
    size_t length = strlen(value->text);
    while (value->text[length - 1] == '\n')
        length--;
    *out = xstrndup(value->text, length);
    struct scan scan;
    scan_command(&scan, *out);
    const int result = scan.problem ? node_error(value, "in '%s', %s", key, scan.problem) : 0;
    scan_free(&scan);
    return result;
}

static int refuse_undefined(const struct reading *reading, const char *name, const char *key,
                            bool is_command)
{
    const char *const *defined = strlist_array(&reading->variables.list);
    char *hint = NULL;
    if (text_equal(name, "size") && !text_nearest(name, defined))
        hint = xstrdup("give the job sizes, as in matrix: {size: [1000, 2000]}");
    else if (scan_is_environment_name(name) && !text_nearest(name, defined))
        hint = xstrdup("set it in the environment or under 'env'");
    else
        hint = text_suggest(name, defined);
    error_record("undefined variable '$%s' in '%s' of job '%s'; %s (write $$%s to %s)", name, key,
                 reading->job->name, hint, name,
                 is_command ? "hand it to the shell" : "keep the dollar sign");
    free(hint);
    return ERROR_FAILED;
}

static int check_name(const struct reading *reading, const char *name, const char *key,
                      bool is_command)
{
    size_t number = 0;
    if (is_command && text_equal(key, "build") &&
        (text_equal(name, "size") ||
         template_uses(strlist_lookup(&reading->job->env, name), "size")))
        return error_set("'build' cannot use '$%s', since one build serves all sizes; use it in "
                         "'setup', or give the matrix a variable of another name",
                         name);
    const bool has_input = text_equal(key, "command") || text_equal(key, "setup");
    if (names_find(&number, &reading->variables, name) || text_equal(name, "PWD") ||
        (has_input && text_equal(name, "input")) ||
        (scan_is_environment_name(name) && getenv(name)))
        return 0;
    return refuse_undefined(reading, name, key, is_command);
}

static size_t line_at(const struct node *value, size_t offset)
{
    size_t line = value->line + value->is_literal;
    for (size_t i = 0; value->is_literal && i < offset && value->text[i]; i++)
        line += value->text[i] == '\n';
    return line;
}

/* Frees the scan. */
static int check_marks(const struct reading *reading, struct scan *scan, const struct node *value,
                       const char *key, bool is_command)
{
    int result = 0;
    for (size_t i = 0; i < scan->count && !result; i++) {
        const struct mark *mark = &scan->marks[i];
        if (mark->name && mark->context != CONTEXT_COMMENT &&
            check_name(reading, mark->name, key, is_command) < 0)
            result = error_prefix("%s:%zu", value->path, line_at(value, mark->start));
    }
    scan_free(scan);
    return result;
}

int schema_check_command(const struct reading *reading, const struct node *value, const char *key)
{
    for (size_t i = 0; i < node_item_count(value); i++) {
        const struct node *item = node_item(value, i);
        char *text = item == value
                         ? xstrdup(item->text)
                         : template_from_words((const char *const[]){item->text, NULL}, NULL);
        struct scan scan;
        scan_command(&scan, text);
        free(text);
        if (check_marks(reading, &scan, item, key, true) < 0)
            return ERROR_FAILED;
    }
    return 0;
}

int schema_check_plain(const struct reading *reading, const struct node *value, const char *key)
{
    struct scan scan;
    scan_plain(&scan, value->text);
    return check_marks(reading, &scan, value, key, false);
}
