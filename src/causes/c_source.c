#include "causes/c_source.h"

#include <stdlib.h>

#include "mark/lexer.h"
#include "util/text.h"

struct declaration {
    size_t depth; /* of the braces of its body */
    bool has_begun, has_parentheses, may_hold_functions;
};

static bool is_like_c(const char *path)
{
    static const char *const endings[] = {".c",   ".h",   ".cc",  ".hh",   ".cpp", ".hpp",  ".cxx",
                                          ".hxx", ".c++", ".h++", ".C",    ".H",   ".inc",  ".inl",
                                          ".ipp", ".tpp", ".tcc", ".def",  ".cu",  ".cppm", ".m",
                                          ".mm",  ".rs",  ".go",  ".java", ".js",  NULL};
    const char *ending = strrchr(path, '.');
    return ending && text_is_one_of(ending, endings);
}

void c_source_strip(struct buffer *text, const char *path)
{
    if (!is_like_c(path))
        return;
    struct buffer code = {0};
    struct lexer lexer = lexer_start(text);
    for (const char *at = buffer_text(text); at < lexer.end; at = lexer.at) {
        const struct token token = lexer_next(&lexer);
        for (; at < token.text; at++)
            if (*at == '\n')
                buffer_add_char(&code, '\n');
        buffer_add(&code, token.text, token.length);
    }
    if (text->length && text->data[text->length - 1] != '\n')
        buffer_add_char(&code, '\n');
    buffer_free(text);
    *text = code;
}

/* The braces of a class or a namespace are no body, so its members stand by themselves. */
static void add_token(struct declaration *open, const struct token *token)
{
    static const char *const holders[] = {"namespace", "class", "struct", "union", "extern", NULL};
    open->has_begun = true;
    open->has_parentheses |= token->sign == '(';
    open->may_hold_functions |= token_is_one_of(token, holders);
    open->depth +=
        token->sign == '{' && (open->depth || open->has_parentheses || !open->may_hold_functions);
    open->depth -= token->sign == '}' && open->depth;
    if (!open->depth && token->sign && strchr(";{}", token->sign))
        *open = (struct declaration){0};
}

struct line_range *c_source_declarations(const struct strlist *lines, const char *path)
{
    struct line_range *ranges = xcalloc(lines->count + 2, sizeof(*ranges));
    struct buffer text = {0};
    for (size_t i = 0; is_like_c(path) && i < lines->count; i++)
        buffer_printf(&text, "%s\n", lines->items[i]);
    struct lexer lexer = lexer_start(&text);
    struct declaration open = {0};
    size_t seen = 0;
    for (struct token token;
         (token = lexer_next(&lexer)).kind != TOKEN_END && token.line <= lines->count;) {
        if (token.kind == TOKEN_NEWLINE)
            continue;
        if (!open.has_begun && token.line > seen)
            ranges[token.line].first = (uint32_t)token.line;
        seen = token.line;
        if (token.kind != TOKEN_DIRECTIVE)
            add_token(&open, &token);
        else
            while (!token_ends_line(&token))
                token = lexer_next(&lexer);
    }
    const uint32_t end = (uint32_t)lines->count + 1;
    for (uint32_t line = end, last = end; line; line--) {
        ranges[line].last = last;
        last = ranges[line].first ? line - 1 : last;
    }
    for (uint32_t line = 1; line <= end; line++)
        ranges[line].first = ranges[line].first ? line : ranges[line - 1].first;
    buffer_free(&text);
    return ranges;
}
