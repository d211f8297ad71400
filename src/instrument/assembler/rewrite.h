/*
 * Puts a counter into each basic block of a compiler's assembly. The compiler's own lines all stay,
 * in their order. collectors/runtime/counts/layout.h describes the counters and their map.
 */
#ifndef PERF_INSTRUMENT_ASSEMBLER_REWRITE_H
#define PERF_INSTRUMENT_ASSEMBLER_REWRITE_H

#include <stdbool.h>

#include "util/buffer.h"

/* As a special build's `assembly_mode`. */
#define REWRITE_BLOCKS_MODE "blocks"
#define REWRITE_CLOCK_MODE "clock"

enum rewrite_mode {
    REWRITE_BLOCKS, /* each block has its own counter, and a map says what those stand for */
    REWRITE_CLOCK,  /* all blocks add their length to one total, which perf_counts_clock reads */
};

/* Returns false, and adds nothing, if the text is not for us to rewrite. */
bool rewrite_assembly(struct buffer *out, const char *text, enum rewrite_mode mode);
/* Adds a note in the map that the file of this name is not counted. */
void rewrite_note_foreign(struct buffer *out, const char *name);

#endif
