/*
 * The x86-64 assembly that gcc or clang wrote for one object, line by line, with what each line
 * means for the flow of control and for the flags. Any text can be read.
 */
#ifndef PERF_INSTRUMENT_ASSEMBLER_LISTING_H
#define PERF_INSTRUMENT_ASSEMBLER_LISTING_H

#include "instrument/assembler/instruction.h"
#include "util/names.h"

enum line_kind {
    LINE_INERT, /* a comment, a directive that makes no code, or anything within inline assembly */
    LINE_PLACE, /* the source position may change here: a .loc, or a label that nothing jumps to */
    LINE_LABEL, /* something may jump here */
    LINE_FUNCTION, /* the label that callers come to */
    LINE_BARRIER,  /* a change of section, or code outside the compiler's functions */
    LINE_DATA,
    LINE_PREFIX, /* of the next instruction */
    LINE_INSTRUCTION,
    LINE_INLINE, /* the start of inline assembly in a function */
};

struct line {
    const char *text; /* without its end */
    enum line_kind kind;
    struct span name; /* of a label */
    struct instruction instruction;
    bool is_intel;        /* the syntax in force before it */
    bool has_stack_frame; /* before it, unwinding finds the frame from the stack pointer */
};

struct listing {
    struct line *lines;
    size_t count, capacity;
    struct names labels;
    size_t *label_lines; /* one for each of those */
    size_t label_capacity;
    bool is_compiled; /* a compiler wrote what code it has, in a way that allows rewriting */
};

/* The listing points into `text`, whose line ends it overwrites. */
void listing_read(struct listing *out, char *text);
/* The line of a label that the listing defines, or SIZE_MAX. */
size_t listing_find_label(const struct listing *listing, struct span name);
void listing_free(struct listing *listing);

#endif
