/* Comparing, matching, cleaning and quoting strings. */
#ifndef PERF_UTIL_TEXT_H
#define PERF_UTIL_TEXT_H

#include <stdbool.h>
#include <stdint.h>

#include "util/buffer.h"

#define TEXT_REPLACEMENT 0xFFFDU
#define TEXT_HEX_DIGITS "0123456789abcdef"

/* Either side may be NULL, which equals only NULL. */
bool text_equal(const char *left, const char *right);
/* What follows `prefix` in `text`, or NULL when `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Whether it is exactly so many hex digits, in lower case. NULL is not. */
bool text_is_hex(const char *text, size_t digits);
/* Both lists end in NULL, and no prefix is empty. */
bool text_is_one_of(const char *text, const char *const *choices);
bool text_starts_with_one_of(const char *text, const char *const *prefixes);
/* A glob in which only `*` and `?` are special, so that `sort[binary=quick]` matches itself. */
bool text_matches(const char *glob, const char *text);

/* "" for one of something, and "s" otherwise. */
const char *text_plural(size_t count);

/* Edits (insert, delete, change, swap) between two words, ignoring letter case. */
size_t text_distance(const char *left, const char *right);
/* The one of `choices` (ending in NULL) that `word` is a likely misspelling of, or NULL. */
const char *text_nearest(const char *word, const char *const *choices);
/* "did you mean 'x'?" when a choice is near, and otherwise "choose from a, b, c". */
NEVER_NULL char *text_suggest(const char *word, const char *const *choices);

/* Reads one UTF-8 character and advances. A malformed byte reads as TEXT_REPLACEMENT. */
uint32_t text_next_char(const char **cursor);
void text_add_char(struct buffer *out, uint32_t character);
/* Terminal columns that a character, or a string without escape sequences, takes. */
size_t text_char_width(uint32_t character);
size_t text_width(const char *text);

/* Adds text as JSON will hold it: each malformed byte becomes TEXT_REPLACEMENT. */
void text_add_valid(struct buffer *out, const char *text);
/* The same into an array of `size` bytes, cut between characters. */
void text_copy_valid(char *out, size_t size, const char *text);
/* Adds users' text as valid UTF-8 on one line, with control characters made harmless. */
void text_add_clean(struct buffer *out, const char *text);
/* The same for several lines, each after `indent`. Colour sequences are dropped. */
void text_add_clean_lines(struct buffer *out, const char *text, const char *indent);

/* Whether a POSIX shell reads `word` as itself. */
bool text_is_shell_safe(const char *word);
/* Adds `word` so that a POSIX shell reads it back as one argument. */
void text_add_shell_quoted(struct buffer *out, const char *word);

#endif
