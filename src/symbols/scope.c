#include "symbols/scope.h"

#include <ctype.h>

#include "util/text.h"

bool name_is_word_char(char character)
{
    const unsigned char byte = (unsigned char)character;
    return isalnum(byte) || byte == '_' || byte == '$' || byte >= 0x80;
}

bool name_is_operator(const char *text)
{
    const char *rest = text_after(text, "operator");
    return rest && !name_is_word_char(*rest);
}

const char *name_skip_brackets(const char *at)
{
    size_t angles = 0, others = 0;
    do {
        /* Within other brackets, < and > may be comparisons. */
        if (*at == '(' || *at == '{' || *at == '[')
            others++;
        else if (others && (*at == ')' || *at == '}' || *at == ']'))
            others--;
        else if (!others && *at == '<')
            angles++;
        else if (!others && *at == '>')
            angles--;
        at++;
    } while (*at && (angles || others));
    return at;
}

static const char *skip_operator(const char *at)
{
    /* The signs that could be taken for brackets, longest first. */
    static const char *const signs[] = {"()", "<=>", "<<=", ">>=", "->*", "<<",
                                        ">>", "<=",  ">=",  "->",  "<",   ">"};
    at += strlen("operator");
    at += strspn(at, " ");
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *rest = text_after(at, signs[i]);
        if (rest)
            return rest + strspn(rest, " ");
    }
    if (!name_is_word_char(*at))
        return at + strcspn(at, "<(");

    /* `new`, `delete`, or a conversion to a type that may have scopes of its own. */
    while (*at && *at != '(')
        at = *at == '<' ? name_skip_brackets(at) : at + 1;
    return at;
}

static bool ends_part(const char *at)
{
    return !*at || (at[0] == ':' && at[1] == ':');
}

static const char *skip_identifier(const char *at)
{
    if (name_is_operator(at))
        return skip_operator(at);
    if (*at == '(')
        return name_skip_brackets(at);
    while (!ends_part(at) && *at != '<' && *at != '(')
        at = *at == '{' ? name_skip_brackets(at) : at + 1;
    return at;
}

struct name_part name_first_part(const char *name)
{
    struct name_part part = {.start = name + strspn(name, " ")};
    const char *at = part.arguments = skip_identifier(part.start);
    while (!ends_part(at) && *at != '(')
        at = *at == '<' ? name_skip_brackets(at) : at + 1;
    part.parameters = at;
    if (*at == '(')
        at = name_skip_brackets(at);
    part.qualifiers = at;
    while (!ends_part(at))
        at++;
    part.end = at;
    part.next = *at ? at + 2 : NULL;
    return part;
}

struct name_part name_last_part(const char *name)
{
    struct name_part part = name_first_part(name);
    while (part.next)
        part = name_first_part(part.next);
    return part;
}
