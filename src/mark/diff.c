#include "mark/diff.h"

#include <stdlib.h>

#include "mark/edit.h"

enum { CONTEXT_LINES = 3 };

struct line {
    const char *text;
    size_t length; /* with its newline; 0 past the end */
    char sign;     /* ' ', '-' or '+' */
};

struct script {
    struct line *lines;
    size_t count, capacity;
};

static struct line line_at(const struct buffer *text, size_t offset, char sign)
{
    const char *start = buffer_text(text) + offset;
    const char *newline = memchr(start, '\n', text->length - offset);
    return (struct line){start, newline ? (size_t)(newline - start) + 1 : text->length - offset,
                         sign};
}

static bool is_added_include(const struct line *line)
{
    return memmem(line->text, line->length, MARK_INCLUDE_LINE, strlen(MARK_INCLUDE_LINE)) != NULL;
}

static size_t add_line(struct script *script, struct line line)
{
    if (line.length)
        *ARRAY_PUSH(script->lines, script->count, script->capacity) = line;
    return line.length;
}

/* Lines pair up one to one, apart from the includes, so there is nothing to search for. */
static void align(struct script *script, const struct buffer *before, const struct buffer *after)
{
    for (size_t from = 0, to = 0; from < before->length || to < after->length;) {
        struct line old = line_at(before, from, '-');
        const struct line new = line_at(after, to, '+');
        if (old.length == new.length && memcmp(old.text, new.text, old.length) == 0) {
            old.sign = ' ';
            from += add_line(script, old);
            to += new.length;
            continue;
        }
        const bool is_removed = is_added_include(&old);
        const bool is_added = is_added_include(&new);
        if (is_removed || !is_added)
            from += add_line(script, old);
        if (is_added || !is_removed)
            to += add_line(script, new);
    }
}

/* As git quotes them. */
static void add_path(struct buffer *out, char side, const char *path)
{
    struct buffer escaped = {0};
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++)
        if (*byte < ' ' || *byte > '~' || *byte == '"' || *byte == '\\')
            buffer_printf(&escaped, "\\%03o", *byte);
        else
            buffer_add_char(&escaped, (char)*byte);
    const char *quote = strpbrk(buffer_text(&escaped), "\\ ") ? "\"" : "";
    buffer_printf(out, "%s%c/%s%s", quote, side, buffer_text(&escaped), quote);
    buffer_free(&escaped);
}

static void add_heading(struct buffer *out, const char *path)
{
    static const char *const leads[] = {"diff --git ", " ", "\n--- ", "\n+++ "};
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        buffer_add_text(out, leads[i]);
        add_path(out, i % 2 ? 'b' : 'a', path);
    }
    buffer_add_char(out, '\n');
}

/* `passed` counts the old and the new lines before the hunk, and moves on over it. */
static void add_hunk(struct buffer *out, size_t passed[2], const struct line *lines, size_t count)
{
    size_t old = 0, new = 0;
    for (size_t i = 0; i < count; i++) {
        old += lines[i].sign != '+';
        new += lines[i].sign != '-';
    }
    buffer_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", passed[0] + (old > 0), old,
                  passed[1] + (new > 0), new);
    for (size_t i = 0; i < count; i++) {
        buffer_add_char(out, lines[i].sign);
        buffer_add(out, lines[i].text, lines[i].length);
        if (lines[i].text[lines[i].length - 1] != '\n')
            buffer_add_text(out, "\n\\ No newline at end of file\n");
    }
    passed[0] += old;
    passed[1] += new;
}

static size_t end_of_hunk(const struct script *script, size_t change)
{
    for (size_t i = change; i < script->count && i <= change + 2 * (size_t)CONTEXT_LINES; i++)
        if (script->lines[i].sign != ' ')
            change = i;
    return change + CONTEXT_LINES < script->count ? change + CONTEXT_LINES + 1 : script->count;
}

void mark_add_diff(struct buffer *out, const char *path, const struct buffer *before,
                   const struct buffer *after)
{
    struct script script = {0};
    size_t passed[2] = {0, 0};
    align(&script, before, after);
    for (size_t i = 0, done = 0; i < script.count; i++) {
        if (i < done || script.lines[i].sign == ' ')
            continue;
        if (!done)
            add_heading(out, path);
        const size_t start = i > done + CONTEXT_LINES ? i - CONTEXT_LINES : done;
        passed[0] += start - done;
        passed[1] += start - done;
        done = end_of_hunk(&script, i);
        add_hunk(out, passed, script.lines + start, done - start);
    }
    free(script.lines);
}
