/* What one x86-64 instruction does to the flow of control and to the flags, in either syntax. */
#ifndef PERF_INSTRUMENT_ASSEMBLER_INSTRUCTION_H
#define PERF_INSTRUMENT_ASSEMBLER_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>

/* The characters of a symbol's name. Bytes above ASCII count too. */
bool is_symbol_character(char character);

struct span {
    const char *text;
    size_t length;
};

bool span_is(struct span span, const char *text);
bool span_starts_with(struct span span, const char *prefix);

enum flow { FLOW_NEXT, FLOW_BRANCH, FLOW_JUMP, FLOW_CALL, FLOW_RETURN, FLOW_TRAP };

/* The carry flag is told apart because `inc` leaves it alone. */
enum flag_use {
    FLAGS_UNTOUCHED, /* or changed only in part */
    FLAGS_READ,
    FLAGS_WRITTEN,
    FLAGS_WRITTEN_BUT_CARRY,
    FLAGS_WRITTEN_FROM_CARRY,
};

enum repetition { REPEATS_NEVER, REPEATS_IN_FULL, REPEATS_UNTIL_FOUND };

struct instruction {
    enum flow flow;
    enum flag_use flags;
    enum repetition repetition;
    bool is_prefix;     /* the line holds only prefixes */
    bool must_be_first; /* indirect jumps may land only on it */
    bool is_glued;      /* the linker rewrites it together with the next one */
    struct span target; /* the symbol that it jumps to or calls; empty if it is computed */
};

/* `text` starts at the mnemonic or its prefixes. */
struct instruction instruction_read(const char *text, bool is_intel);

#endif
