#include "mark/edit.h"

#include "util/text.h"

#define TAG "/* perf mark */"
#define INCLUDE_ON_EMPTY_LINE "#include <" MARK_HEADER "> /* perf mark: was empty */"

static void copy_up_to(struct buffer *out, const char **copied, const char *end)
{
    buffer_add(out, *copied, (size_t)(end - *copied));
    *copied = end;
}

/* A new line ends as the one before it does, or else as the first one. */
static void add_include(struct buffer *out, const struct lexer *source, const char *at)
{
    if (lexer_newline_length(source, at)) {
        buffer_add_text(out, INCLUDE_ON_EMPTY_LINE);
        return;
    }
    const char *ending = at > source->at ? at - 1 : at + strcspn(at, "\r\n");
    if (ending > source->at && ending[0] == '\n' && ending[-1] == '\r')
        ending--;
    const size_t length = lexer_newline_length(source, ending);
    buffer_add_text(out, MARK_INCLUDE_LINE);
    buffer_add(out, length ? ending : "\n", length ? length : 1);
}

size_t mark_insert(struct buffer *out, const struct buffer *source, const struct mark_sites *sites)
{
    const struct lexer start = lexer_start(source);
    const char *copied = buffer_text(source);
    size_t count = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const struct mark_site *site = &sites->items[i];
        if (site->doubt || site->has_mark)
            continue;
        if (site->include_at && site->include_at >= copied) {
            copy_up_to(out, &copied, site->include_at);
            add_include(out, &start, site->include_at);
        }
        copy_up_to(out, &copied, site->body);
        buffer_add_text(out, " " MARK_MACRO " " TAG);
        count++;
    }
    copy_up_to(out, &copied, start.end);
    return count;
}

/* Where our include that starts with `token` ends, or NULL if it is none. */
static const char *end_of_include(const struct lexer *lexer, const struct token *token)
{
    const char *end = text_after(token->text, MARK_INCLUDE_LINE);
    return end ? end + lexer_newline_length(lexer, end)
               : text_after(token->text, INCLUDE_ON_EMPTY_LINE);
}

/* The same for a mark, which a formatter may have spaced out. */
static const char *end_of_mark(const struct token *token)
{
    const char *behind = token->text + token->length;
    return token_is(token, MARK_MACRO) ? text_after(behind + strspn(behind, " \t\r\n"), TAG) : NULL;
}

size_t mark_remove(struct buffer *out, const struct buffer *source)
{
    struct lexer lexer = lexer_start(source);
    const char *copied = buffer_text(source);
    size_t count = 0;
    for (struct token token = lexer_next(&lexer); token.kind != TOKEN_END;
         token = lexer_next(&lexer)) {
        const bool is_directive = token.kind == TOKEN_DIRECTIVE;
        const char *end = is_directive ? end_of_include(&lexer, &token) : end_of_mark(&token);
        if (!end)
            continue;
        const bool has_space = !is_directive && token.text > copied && token.text[-1] == ' ';
        copy_up_to(out, &copied, token.text - has_space);
        copied = end;
        count += !is_directive;
    }
    copy_up_to(out, &copied, lexer.end);
    return count;
}
