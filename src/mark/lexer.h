/*
 * C tokens, straight from the source's bytes. Comments, blanks and line continuations are passed
 * over. Any bytes are accepted: a quote that is never closed ends with its line, as under `#if 0`.
 */
#ifndef PERF_MARK_LEXER_H
#define PERF_MARK_LEXER_H

#include <stdbool.h>

#include "util/buffer.h"

enum token_kind {
    TOKEN_END,
    TOKEN_NEWLINE,
    TOKEN_DIRECTIVE, /* the # that opens one; its tokens follow, up to a newline */
    TOKEN_WORD,
    TOKEN_LITERAL, /* a number, a string or a character */
    TOKEN_SIGN,
};

struct token {
    enum token_kind kind;
    char sign; /* of a TOKEN_SIGN, with digraphs translated; otherwise 0 */
    const char *text;
    size_t length;
    size_t line;
};

/* A copy looks ahead. */
struct lexer {
    const char *at, *end;
    size_t line;
    bool is_line_start;
};

/* Starts after the byte order mark, if there is one. */
struct lexer lexer_start(const struct buffer *source);
struct token lexer_next(struct lexer *lexer);
/* The bytes in the line ending (LF, CRLF or CR) at `at`, or 0. */
size_t lexer_newline_length(const struct lexer *lexer, const char *at);

bool token_is(const struct token *token, const char *word);
/* `words` ends in NULL. */
bool token_is_one_of(const struct token *token, const char *const *words);
bool token_ends_line(const struct token *token);

#endif
