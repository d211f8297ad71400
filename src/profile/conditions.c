#include "profile/conditions.h"

#include <stdlib.h>

#include "util/text.h"

/* The header's own field, which profiles without conditions have too. */
#define MAIN_COMPILER "compiler"

enum { NAMED_MAX = 3 };

char *conditions_text(const struct profile_header *header)
{
    struct buffer text = {0};
    if (header->compiler)
        buffer_printf(&text, MAIN_COMPILER "=%s\n", header->compiler);
    for (size_t i = 0; i < header->conditions.count; i++)
        buffer_printf(&text, "%s\n", header->conditions.items[i]);
    return buffer_detach(&text);
}

/* A missing variable, overlay or option was not set. Of the rest, missing means unknown. */
static bool is_known_when_missing(const struct strlist *conditions, const char *name)
{
    return strlist_lookup(conditions, CONDITION_CHECKOUT) &&
           (text_after(name, CONDITION_VARIABLE) || text_equal(name, CONDITION_OVERLAY) ||
            text_equal(name, CONDITION_OPTIONS));
}

static void list_differing(struct strlist *names, const struct strlist *own,
                           const struct strlist *other)
{
    for (size_t i = 0; i < own->count; i++) {
        char *name = xstrndup(own->items[i], strcspn(own->items[i], "="));
        const char *value = strlist_lookup(other, name);
        const bool differs = value ? !text_equal(value, strlist_lookup(own, name))
                                   : is_known_when_missing(other, name);
        char *shown =
            text_after(name, CONDITION_VARIABLE)
                ? xstrdup(name)
                : xformat("the %s", text_after(name, MAIN_COMPILER) ? MAIN_COMPILER : name);
        if (differs && !strlist_has(names, shown))
            strlist_add(names, shown);
        free(shown);
        free(name);
    }
}

static char *join_names(const struct strlist *names)
{
    struct buffer text = {0};
    const size_t named = names->count < NAMED_MAX ? names->count : NAMED_MAX;
    for (size_t i = 0; i < named; i++)
        buffer_printf(&text, "%s%s",
                      !i                      ? ""
                      : i + 1 == names->count ? " and "
                                              : ", ",
                      names->items[i]);
    if (named < names->count)
        buffer_printf(&text, " and %zu more", names->count - named);
    return named ? buffer_detach(&text) : NULL;
}

char *conditions_difference(const char *old, const char *new)
{
    if (text_equal(old, new))
        return NULL;
    struct strlist before = {0};
    struct strlist after = {0};
    struct strlist names = {0};
    strlist_split(&before, old, strlen(old), '\n');
    strlist_split(&after, new, strlen(new), '\n');
    list_differing(&names, &after, &before);
    list_differing(&names, &before, &after);
    char *difference = join_names(&names);
    strlist_free(&names);
    strlist_free(&after);
    strlist_free(&before);
    return difference;
}

char *conditions_difference_of(const struct profile_header *old, const struct profile_header *new)
{
    char *before = conditions_text(old);
    char *after = conditions_text(new);
    char *difference = conditions_difference(before, after);
    free(after);
    free(before);
    return difference;
}
