/*
 * The words that a program looks for: the strings, characters and constants in its source. The
 * source has them whole, where a compiler cuts a keyword into machine words. The strings that only
 * the built program has come last.
 */
#ifndef PERF_HUNT_DICTIONARY_H
#define PERF_HUNT_DICTIONARY_H

#include "hunt/counted_program.h"
#include "util/buffer.h"
#include "util/random.h"

enum { WORD_BYTES_MAX = 48 };

struct word {
    uint32_t file, line; /* as in the program */
    size_t length;
    char bytes[WORD_BYTES_MAX + 1];
};

/* By file and line. It is never empty. */
struct dictionary {
    struct word *words;
    size_t count, capacity;
};

void dictionary_read(struct dictionary *out, const struct counted_program *program);
/* Adds the words of one file, and the names that it includes in quotes. */
void dictionary_add_source(struct dictionary *dictionary, struct strlist *includes,
                           const struct buffer *source, uint32_t file);
/* A word from the lines around a counter, or any word if `near` is NULL. */
const struct word *dictionary_pick(const struct dictionary *dictionary, struct random *random,
                                   const struct counter *near);
void dictionary_free(struct dictionary *dictionary);

#endif
