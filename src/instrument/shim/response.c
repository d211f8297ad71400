#include "instrument/shim/response.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "util/error.h"
#include "util/file.h"

/* Files may name themselves. Past these limits the compiler gets to complain. */
enum { MOST_FILES = 2000, MOST_BYTES = 64 << 20 };

static const char *read_word(struct buffer *word, const char *text)
{
    for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
        if (*text == '\\' && text[1])
            buffer_add_char(word, *++text);
        else if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '\'' || *text == '"'))
            quote = *text;
        else
            buffer_add_char(word, *text);
    }
    return text;
}

static void split_words(struct strlist *words, const char *text)
{
    while (*(text += strspn(text, " \t\n\v\f\r"))) {
        struct buffer word = {0};
        text = read_word(&word, text);
        strlist_take(words, buffer_detach(&word));
    }
}

static void push_reversed(struct strlist *stack, const struct strlist *words)
{
    for (size_t i = words->count; i > 0; i--)
        strlist_add(stack, words->items[i - 1]);
}

static bool push_file(struct strlist *stack, const char *path)
{
    struct buffer text = {0};
    struct strlist words = {0};
    const bool is_read = file_read(&text, path, MOST_BYTES) == 0;
    if (is_read)
        split_words(&words, buffer_text(&text));
    push_reversed(stack, &words);
    strlist_free(&words);
    buffer_free(&text);
    return is_read;
}

bool response_expand(struct strlist *out, const struct strlist *arguments)
{
    struct strlist stack = {0};
    size_t files = 0;
    push_reversed(&stack, arguments);
    while (stack.count) {
        char *argument = stack.items[--stack.count];
        if (argument[0] == '@' && files < MOST_FILES && push_file(&stack, argument + 1))
            files++;
        else
            strlist_add(out, argument);
        free(argument);
    }
    strlist_free(&stack);
    return files > 0;
}

int response_pack(struct strlist *out, const struct strlist *arguments)
{
    struct buffer text = {0};
    for (size_t i = 0; i < arguments->count; i++) {
        buffer_add_char(&text, '"');
        for (const char *at = arguments->items[i]; *at; at++) {
            if (*at == '"' || *at == '\\')
                buffer_add_char(&text, '\\');
            buffer_add_char(&text, *at);
        }
        buffer_add_text(&text, "\"\n");
    }
    const int fd = memfd_create("arguments", 0);
    const bool is_written = fd >= 0 && file_write_fd(fd, buffer_text(&text), text.length);
    const int result = is_written ? 0 : error_set_errno("cannot write a response file");
    if (is_written)
        strlist_take(out, xformat("@/proc/self/fd/%d", fd));
    buffer_free(&text);
    return result;
}
