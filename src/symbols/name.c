#include "symbols/name.h"

#include <stdlib.h>
#include <strings.h>

#include "symbols/demangler.h"
#include "symbols/scope.h"
#include "util/text.h"

static void drop_abi_tags(char *name)
{
    char *out = strstr(name, "[abi:");
    if (!out)
        return;
    for (const char *at = out; *at;) {
        if (text_after(at, "[abi:"))
            at = name_skip_brackets(at);
        else
            *out++ = *at++;
    }
    *out = '\0';
}

char *symbol_demangle(const char *raw)
{
    char *name = text_after(raw, "_Z") ? demangler_run(raw) : NULL;
    if (!name)
        return xstrndup(raw, strlen(raw));
    drop_abi_tags(name);
    return name;
}

static bool is_one_of(const char *word, size_t length, const char *const *choices)
{
    for (; *choices; choices++) {
        if (strlen(*choices) == length && !memcmp(word, *choices, length))
            return true;
    }
    return false;
}

size_t symbol_plain_length(bool *is_clone, const char *raw)
{
    static const char *const clones[] = {"cold", "part", "isra", "constprop", "specialized", NULL};
    static const char *const renamings[] = {"lto_priv", "llvm", "localalias", "__uniq", NULL};
    /* Go and Rust have dots within names, so only a run of known suffixes at the end is dropped. */
    size_t length = strcspn(raw, "@");
    *is_clone = false;
    for (const char *dot; (dot = memrchr(raw, '.', length)) && dot > raw;) {
        const size_t word = length - (size_t)(dot + 1 - raw);
        const bool marks_clone = is_one_of(dot + 1, word, clones);
        if (!marks_clone && strspn(dot + 1, "0123456789") != word &&
            !is_one_of(dot + 1, word, renamings))
            break;
        *is_clone |= marks_clone;
        length = (size_t)(dot - raw);
    }
    return length;
}

char *symbol_lasting_name(const char *raw)
{
    enum { RUST_HASH_DIGITS = 16 };
    bool is_clone = false;
    const size_t length = symbol_plain_length(&is_clone, raw);
    char *plain = xstrndup(raw, length ? length : strlen(raw));
    char *name = symbol_demangle(plain);
    char *last = strrchr(name, ':');
    if (last && last > name && last[1] == 'h' && strlen(last + 2) == RUST_HASH_DIGITS &&
        strspn(last + 2, TEXT_HEX_DIGITS) == RUST_HASH_DIGITS)
        last[-1] = '\0';
    free(plain);
    return name;
}

char *symbol_identifier(const char *name)
{
    const struct name_part own = name_last_part(name);
    const size_t length =
        name_is_operator(own.start) ? strlen("operator") : (size_t)(own.arguments - own.start);
    return xstrndup(own.start, length);
}

struct suggestion {
    const char *name;
    size_t own_distance, whole_distance;
};

static int compare_suggestions(const void *left_item, const void *right_item)
{
    const struct suggestion *left = left_item, *right = right_item;
    if (left->own_distance != right->own_distance)
        return left->own_distance < right->own_distance ? -1 : 1;
    if (left->whole_distance != right->whole_distance)
        return left->whole_distance < right->whole_distance ? -1 : 1;
    return strcmp(left->name, right->name);
}

/* The identifier, without the stars of a glob. */
static char *typed_word(const char *pattern)
{
    char *word = symbol_identifier(pattern), *out = word;
    for (const char *at = word; *at; at++) {
        if (*at != '*')
            *out++ = *at;
    }
    *out = '\0';
    return word;
}

/* The word itself, then what starts with it, then what holds it, then by slips of the finger. */
static size_t own_distance(const char *word, const char *name)
{
    enum { SAME, STARTS, HOLDS };
    char *identifier = symbol_identifier(name);
    size_t distance = HOLDS + text_distance(word, identifier);
    if (*word && !strncasecmp(identifier, word, strlen(word)))
        distance = identifier[strlen(word)] ? STARTS : SAME;
    else if (strlen(word) > 2 && strcasestr(identifier, word))
        distance = HOLDS;
    free(identifier);
    return distance;
}

void symbol_suggest(struct strlist *nearest, const char *pattern, const struct strlist *names,
                    size_t most)
{
    /* Whole names can be very long, so only the front runners are compared in full. */
    enum { FRONT_RUNNERS = 200 };
    struct suggestion *ranked = xcalloc(names->count + 1, sizeof(*ranked));
    char *word = typed_word(pattern);
    for (size_t i = 0; i < names->count; i++)
        ranked[i] = (struct suggestion){names->items[i], own_distance(word, names->items[i]), 0};
    qsort(ranked, names->count, sizeof(*ranked), compare_suggestions);

    const size_t front = names->count < FRONT_RUNNERS ? names->count : FRONT_RUNNERS;
    for (size_t i = 0; i < front; i++)
        ranked[i].whole_distance = text_distance(pattern, ranked[i].name);
    qsort(ranked, front, sizeof(*ranked), compare_suggestions);

    for (size_t i = 0, added = 0; i < names->count && added < most; i++) {
        if (!strlist_has(nearest, ranked[i].name)) {
            strlist_add(nearest, ranked[i].name);
            added++;
        }
    }
    free(word);
    free(ranked);
}
