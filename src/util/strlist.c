#include "util/strlist.h"

#include <stdlib.h>

#include "util/buffer.h"
#include "util/text.h"

void strlist_take(struct strlist *list, char *text)
{
    list->items = array_reserve(list->items, &list->capacity, list->count + 2, sizeof(char *));
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void strlist_add(struct strlist *list, const char *text)
{
    strlist_take(list, xstrdup(text));
}

void strlist_add_once(struct strlist *list, const char *format, va_list values)
{
    struct buffer text = {0};
    buffer_vprintf(&text, format, values);
    if (!strlist_has(list, buffer_text(&text)))
        strlist_add(list, buffer_text(&text));
    buffer_free(&text);
}

void strlist_add_list(struct strlist *list, const struct strlist *more)
{
    strlist_add_array(list, strlist_array(more));
}

void strlist_add_array(struct strlist *list, const char *const *array)
{
    for (; array && *array; array++)
        strlist_add(list, *array);
}

void strlist_split(struct strlist *list, const char *text, size_t length, char separator)
{
    size_t start = 0;
    for (size_t i = 0; i <= length; i++) {
        if (i < length && text[i] != separator)
            continue;
        if (i > start)
            strlist_take(list, xstrndup(text + start, i - start));
        start = i + 1;
    }
}

bool strlist_has(const struct strlist *list, const char *text)
{
    return text_is_one_of(text, strlist_array(list));
}

bool strlist_matches(const struct strlist *globs, const char *text)
{
    for (size_t i = 0; i < globs->count; i++)
        if (text_matches(globs->items[i], text))
            return true;
    return false;
}

static int compare_items(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

bool strlist_selects(const struct strlist *globs, const char *text)
{
    return !globs || !globs->count || strlist_matches(globs, text);
}

struct strlist_choices strlist_quote_choices(const struct strlist *list)
{
    struct strlist_choices choices;
    char *joined = strlist_join(list, "' or '");
    char *quoted = xformat("'%s'", joined);
    text_copy_valid(choices.text, sizeof(choices.text), quoted);
    free(quoted);
    free(joined);
    return choices;
}

const char *strlist_last(const struct strlist *list)
{
    return list->count ? list->items[list->count - 1] : NULL;
}

void strlist_sort(struct strlist *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof(char *), compare_items);
}

char *strlist_join(const struct strlist *list, const char *separator)
{
    struct buffer joined = {0};
    for (size_t i = 0; i < list->count; i++)
        buffer_printf(&joined, "%s%s", i ? separator : "", list->items[i]);
    return buffer_detach(&joined);
}

const char *const *strlist_array(const struct strlist *list)
{
    static const char *const empty[] = {NULL};
    return list->items ? (const char *const *)list->items : empty;
}

void strlist_free(struct strlist *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strlist){0};
}

const char *strlist_lookup(const struct strlist *pairs, const char *name)
{
    for (size_t i = pairs->count; i-- > 0;) {
        const char *rest = text_after(pairs->items[i], name);
        if (rest && *rest == '=')
            return rest + 1;
    }
    return NULL;
}
