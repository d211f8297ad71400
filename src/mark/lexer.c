#include "mark/lexer.h"

#include <ctype.h>

#include "util/decode.h"
#include "util/text.h"

enum { END_OF_TEXT = -1, RAW_DELIMITER_MAX = 16 };

struct lexer lexer_start(const struct buffer *source)
{
    const char *text = buffer_text(source);
    const char *after_mark = text_after(text, UTF8_BYTE_ORDER_MARK);
    return (struct lexer){after_mark ? after_mark : text, text + source->length, 1, true};
}

size_t lexer_newline_length(const struct lexer *lexer, const char *at)
{
    if (at == lexer->end || (*at != '\n' && *at != '\r'))
        return 0;
    return at[0] == '\r' && at[1] == '\n' ? 2 : 1;
}

/* The next byte, after any continuations. Compilers allow blanks behind their backslash. */
static int peek(struct lexer *lexer)
{
    while (*lexer->at == '\\') {
        const char *behind = lexer->at + 1 + strspn(lexer->at + 1, " \t");
        const size_t newline = lexer_newline_length(lexer, behind);
        if (!newline)
            break;
        lexer->at = behind + newline;
        lexer->line++;
    }
    return lexer->at < lexer->end ? (unsigned char)*lexer->at : END_OF_TEXT;
}

static void advance(struct lexer *lexer)
{
    const size_t newline = lexer_newline_length(lexer, lexer->at);
    lexer->line += newline > 0;
    lexer->at += newline ? newline : lexer->at < lexer->end;
}

/* Takes the next byte if it is `wanted`, and otherwise does not move. */
static bool accept(struct lexer *lexer, char wanted)
{
    struct lexer ahead = *lexer;
    if (peek(&ahead) != wanted)
        return false;
    advance(&ahead);
    *lexer = ahead;
    return true;
}

static bool ends_line(int byte)
{
    return byte == '\n' || byte == '\r' || byte == END_OF_TEXT;
}

static bool is_word_byte(int byte)
{
    return byte >= 0x80 || isalnum(byte) || byte == '_' || byte == '$';
}

/* The opening slash has been taken. */
static bool skip_comment(struct lexer *lexer)
{
    if (accept(lexer, '/')) {
        while (!ends_line(peek(lexer)))
            advance(lexer);
        return true;
    }
    if (!accept(lexer, '*'))
        return false;
    for (int byte = peek(lexer); byte != END_OF_TEXT; byte = peek(lexer)) {
        advance(lexer);
        if (byte == '*' && accept(lexer, '/'))
            break;
    }
    return true;
}

static void skip_quoted(struct lexer *lexer, int quote)
{
    for (int byte = peek(lexer); !ends_line(byte); byte = peek(lexer)) {
        advance(lexer);
        if (byte == quote)
            return;
        if (byte == '\\' && !ends_line(peek(lexer)))
            advance(lexer);
    }
}

/* R"x(...)x", which GNU C takes from C++. The prefix has been read into `word`. */
static bool skip_raw_string(struct lexer *lexer, const struct token *word)
{
    static const char *const prefixes[] = {"R", "LR", "uR", "UR", "u8R", NULL};
    if (*lexer->at != '"' || !token_is_one_of(word, prefixes))
        return false;
    const char *delimiter = lexer->at + 1;
    const char *opening = memchr(delimiter, '(', strnlen(delimiter, RAW_DELIMITER_MAX + 1));
    if (!opening || strcspn(delimiter, "( )\\\t\r\n") != (size_t)(opening - delimiter))
        return false;
    const size_t length = (size_t)(opening - delimiter);
    for (lexer->at = opening; lexer->at < lexer->end; advance(lexer))
        if (*lexer->at == ')' && strncmp(lexer->at + 1, delimiter, length) == 0 &&
            lexer->at[length + 1] == '"') {
            lexer->at += length + 2;
            break;
        }
    return true;
}

static void read_word_or_number(struct token *token, struct lexer *lexer)
{
    const bool is_number = isdigit((unsigned char)*token->text);
    for (struct lexer ahead = *lexer;; *lexer = ahead) {
        const int byte = peek(&ahead);
        const bool is_separator =
            is_number && byte == '\'' && is_word_byte((unsigned char)ahead.at[1]);
        if (!is_word_byte(byte) && !is_separator)
            break;
        advance(&ahead);
    }
    token->kind = is_number ? TOKEN_LITERAL : TOKEN_WORD;
    token->length = (size_t)(lexer->at - token->text);
    if (skip_raw_string(lexer, token))
        token->kind = TOKEN_LITERAL;
}

static void read_sign(struct token *token, struct lexer *lexer)
{
    static const char digraphs[][4] = {"<%{", "%>}", "<:[", ":>]", "%:#"};
    char sign = *token->text;
    for (size_t i = 0; i < COUNT_OF(digraphs); i++)
        if (*token->text == digraphs[i][0] && accept(lexer, digraphs[i][1])) {
            sign = digraphs[i][2];
            break;
        }
    token->kind = sign == '#' && lexer->is_line_start ? TOKEN_DIRECTIVE : TOKEN_SIGN;
    if (token->kind == TOKEN_SIGN)
        token->sign = sign;
}

struct token lexer_next(struct lexer *lexer)
{
    struct token token;
    int byte;
    do {
        byte = peek(lexer);
        token = (struct token){.text = lexer->at, .line = lexer->line};
        advance(lexer);
    } while ((isspace(byte) && !ends_line(byte)) || (byte == '/' && skip_comment(lexer)));
    if (ends_line(byte)) {
        token.kind = byte == END_OF_TEXT ? TOKEN_END : TOKEN_NEWLINE;
    } else if (byte == '"' || byte == '\'') {
        token.kind = TOKEN_LITERAL;
        skip_quoted(lexer, byte);
    } else if (is_word_byte(byte)) {
        read_word_or_number(&token, lexer);
    } else {
        read_sign(&token, lexer);
    }
    token.length = (size_t)(lexer->at - token.text);
    lexer->is_line_start = token.kind == TOKEN_NEWLINE;
    return token;
}

bool token_is(const struct token *token, const char *word)
{
    return token->length && *token->text == *word && token->length == strlen(word) &&
           memcmp(token->text, word, token->length) == 0;
}

bool token_is_one_of(const struct token *token, const char *const *words)
{
    for (; *words; words++)
        if (token_is(token, *words))
            return true;
    return false;
}

bool token_ends_line(const struct token *token)
{
    return token->kind == TOKEN_NEWLINE || token->kind == TOKEN_END;
}
