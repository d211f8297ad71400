#include "collectors/complexity/exclusion.h"

#include <ctype.h>

#include "collectors/complexity/build.h"
#include "util/text.h"

static const char name_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

bool complexity_names_system(const char *pattern)
{
    /* Parameters only pick an overload: parse(std::string) is the project's. */
    const char *scope = text_after(pattern, "(anonymous namespace)");
    for (const char *at = scope ? scope : pattern; *at && *at != '(' && *at != '<';) {
        if (text_after(at, "std::") ||
            (at[0] == '_' && (at[1] == '_' || isupper((unsigned char)at[1]))))
            return true;
        const size_t length = strspn(at, name_characters);
        at += length ? length : 1;
    }
    return false;
}

bool exclusion_covers_system(const struct complexity_options *options)
{
    for (size_t i = 0; i < options->functions.count; i++)
        if (complexity_names_system(options->functions.items[i]))
            return false;
    return true;
}

static bool is_part_of_any(const char *part, const struct strlist *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (strstr(names->items[i], part))
            return true;
    return false;
}

static bool are_identifiers(const struct strlist *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (patterns->items[i][strspn(patterns->items[i], name_characters)])
            return false;
    return patterns->count > 0;
}

/* gcc can only exclude, and by substring: a name with a part that none of `names` has is not one.
 */
static void list_absent_parts(struct strlist *parts, const struct strlist *names)
{
    char present[sizeof(name_characters)] = "";
    size_t count = 0;
    for (const char *at = name_characters; *at; at++) {
        const char single[] = {*at, '\0'};
        if (is_part_of_any(single, names))
            present[count++] = *at;
        else
            strlist_add(parts, single);
    }
    for (size_t i = 0; i < count * count; i++) {
        const char pair[] = {present[i / count], present[i % count], '\0'};
        if (!is_part_of_any(pair, names))
            strlist_add(parts, pair);
    }
}

char *exclusion_list_functions(const struct complexity_options *options)
{
    struct strlist parts = {0};
    if (are_identifiers(&options->functions))
        list_absent_parts(&parts, &options->functions);
    for (size_t i = 0; i < options->exclude.count; i++) {
        const char *text = text_after(options->exclude.items[i], "*");
        const size_t length = text ? strspn(text, name_characters) : 0;
        if (length && text_equal(text + length, "*"))
            strlist_take(&parts, xstrndup(text, length));
    }
    char *list = parts.count ? strlist_join(&parts, ",") : NULL;
    strlist_free(&parts);
    return list;
}
