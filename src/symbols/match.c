/*
 * Matching patterns with names. The name is spelt out in each way that a user may shorten it, and
 * both sides lose their blanks, so that a plain glob can compare them.
 */
#include <stdlib.h>

#include "symbols/name.h"
#include "symbols/scope.h"
#include "util/text.h"

/* Stands for the * of a pointer or an operator, which is no wildcard. */
#define LITERAL_STAR '\1'

/* What a spelling may leave out. */
enum omission {
    OMIT_SCOPE_ARGUMENTS = 1,
    OMIT_OWN_ARGUMENTS = 2,
    OMIT_SCOPE_PARAMETERS = 4, /* of the function around a lambda or a local class */
    OMIT_UNNAMED_SCOPES = 8,
};

struct glob {
    struct buffer text;
    bool is_anchored; /* typed with a leading :: */
    bool has_parameters, has_qualifiers;
};

/* Whether the name holds the pattern's first word. This turns most names away at little cost. */
static bool shares_first_word(const char *pattern, const char *name)
{
    char word[32];
    size_t length = 0;
    while (*pattern && !name_is_word_char(*pattern))
        pattern++;
    for (; length < sizeof(word) - 1 && name_is_word_char(pattern[length]); length++)
        word[length] = pattern[length];
    word[length] = '\0';
    return strstr(name, word);
}

static void add_squeezed(struct buffer *out, const char *at, const char *end, char star)
{
    char *to = buffer_reserve(out, (size_t)(end - at));
    for (; at < end; at++) {
        if (*at != ' ' && *at != '\t')
            *to++ = *at == '*' ? star : *at;
    }
    buffer_resize(out, (size_t)(to - out->data));
}

/* Rewrites each `const T` as the demangler has it, `T const`. */
static void move_const_behind(char *types)
{
    static const char keyword[] = " const";
    const size_t length = sizeof(keyword) - 1;
    for (char *at = types; (at = strpbrk(at, "(<,"));) {
        at += 1 + strspn(at + 1, " ");
        const char *type = text_after(at, "const ");
        if (!type)
            continue;
        const char *end = type;
        while (name_is_word_char(*end) || *end == ':' || *end == ' ' || *end == '<')
            end = *end == '<' ? name_skip_brackets(end) : end + 1;
        memmove(at, type, (size_t)(end - type));
        memcpy(at + (end - type), keyword, length);
    }
}

/* Stars in a list of types are pointers, unless one stands where no pointer can: `(int, *)`. */
static bool has_wildcard(const char *types)
{
    for (const char *at = types; (at = strchr(at, '*')); at++) {
        if (at - types <= 1 || at[-1] == ',' || at[-1] == '<' || name_is_word_char(at[1]))
            if (!text_after(at + 1, "const") && !text_after(at + 1, "volatile"))
                return true;
    }
    return false;
}

static void add_types(struct buffer *out, const char *start, const char *end)
{
    char *types = xstrndup(start, (size_t)(end - start));
    struct buffer squeezed = {0};
    move_const_behind(types);
    add_squeezed(&squeezed, types, types + strlen(types), '*');
    const char *text = strcmp(buffer_text(&squeezed), "(void)") ? buffer_text(&squeezed) : "()";
    add_squeezed(out, text, text + strlen(text), has_wildcard(text) ? '*' : LITERAL_STAR);
    buffer_free(&squeezed);
    free(types);
}

static struct glob read_glob(const char *pattern)
{
    struct glob glob = {.is_anchored = text_after(pattern, "::") != NULL};
    for (const char *at = glob.is_anchored ? pattern + 2 : pattern; at;) {
        const struct name_part part = name_first_part(at);
        const char *star = memchr(part.start, '*', (size_t)(part.arguments - part.start));
        /* `operator*` and `operator char*` mean themselves, and `operator<*` is a glob. */
        const bool is_literal = star && name_is_operator(part.start) &&
                                (name_is_word_char(star[-1]) || star[-1] == ' ' || star[-1] == '>');
        add_squeezed(&glob.text, part.start, part.arguments, is_literal ? LITERAL_STAR : '*');
        add_types(&glob.text, part.arguments, part.parameters);
        add_types(&glob.text, part.parameters, part.qualifiers);
        const size_t unqualified = glob.text.length;
        add_squeezed(&glob.text, part.qualifiers, part.end, '*');
        glob.has_parameters = part.parameters != part.qualifiers;
        glob.has_qualifiers = glob.text.length > unqualified;
        if ((at = part.next))
            buffer_add_text(&glob.text, "::");
    }
    return glob;
}

static bool is_unnamed_scope(const struct name_part *part)
{
    return text_after(part->start, "(anonymous namespace)::") ||
           text_after(part->start, "__cxx11::") || text_after(part->start, "__1::");
}

/* The omissions that would change the name. */
static unsigned possible_omissions(const char *name)
{
    unsigned omissions = 0;
    for (const char *at = name; at;) {
        const struct name_part part = name_first_part(at);
        if (part.arguments != part.parameters)
            omissions |= part.next ? OMIT_SCOPE_ARGUMENTS : OMIT_OWN_ARGUMENTS;
        if (part.next && part.parameters != part.end)
            omissions |= OMIT_SCOPE_PARAMETERS;
        if (is_unnamed_scope(&part))
            omissions |= OMIT_UNNAMED_SCOPES;
        at = part.next;
    }
    return omissions;
}

static void add_part(struct buffer *out, const struct name_part *part, const struct glob *glob,
                     unsigned omissions)
{
    add_squeezed(out, part->start, part->arguments, LITERAL_STAR);
    if (!(omissions & (part->next ? OMIT_SCOPE_ARGUMENTS : OMIT_OWN_ARGUMENTS)))
        add_squeezed(out, part->arguments, part->parameters, LITERAL_STAR);
    if (part->next) {
        if (!(omissions & OMIT_SCOPE_PARAMETERS))
            add_squeezed(out, part->parameters, part->end, LITERAL_STAR);
        buffer_add_text(out, "::");
    } else if (glob->has_parameters) {
        const char *end = glob->has_qualifiers ? part->end : part->qualifiers;
        add_squeezed(out, part->parameters, end, LITERAL_STAR);
    }
}

/* Tries one spelling, from each of its scopes on. */
static bool matches_spelling(const struct glob *glob, const char *name, unsigned omissions)
{
    struct buffer spelling = {0};
    size_t *starts = NULL, count = 0, capacity = 0;
    for (const char *at = name; at;) {
        const struct name_part part = name_first_part(at);
        if (!(omissions & OMIT_UNNAMED_SCOPES) || !is_unnamed_scope(&part)) {
            *ARRAY_PUSH(starts, count, capacity) = spelling.length;
            add_part(&spelling, &part, glob, omissions);
        }
        at = part.next;
    }
    bool matches = false;
    for (size_t i = 0; i < count && !matches && !(i && glob->is_anchored); i++)
        matches = text_matches(buffer_text(&glob->text), buffer_text(&spelling) + starts[i]);
    free(starts);
    buffer_free(&spelling);
    return matches;
}

bool symbol_matches(const char *pattern, const char *name)
{
    if (!shares_first_word(pattern, name))
        return false;
    if (!strcmp(pattern, name))
        return true;

    struct glob glob = read_glob(pattern);
    const unsigned possible = possible_omissions(name);
    bool matches = false;
    for (unsigned omissions = 0; omissions <= possible && !matches; omissions++)
        matches = !(omissions & ~possible) && matches_spelling(&glob, name, omissions);
    buffer_free(&glob.text);
    return matches;
}
