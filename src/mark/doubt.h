/* The reasons to leave a function unmarked. */
#ifndef PERF_MARK_DOUBT_H
#define PERF_MARK_DOUBT_H

enum mark_doubt {
    DOUBT_NONE,
    DOUBT_MACRO,
    DOUBT_UNKNOWN_BLOCK,
    DOUBT_INLINE,
    DOUBT_NAKED,
    DOUBT_NOT_INSTRUMENTED,
    DOUBT_MUST_COME_FIRST,
    DOUBT_TAIL_CALL,
    DOUBT_NEVER_CLOSED,
    DOUBT_STRAY_BRACE,
    DOUBT_NO_PLACE,
    DOUBT_NAME_TAKEN,
};

/* A phrase for users. */
const char *mark_doubt_explain(enum mark_doubt doubt);

#endif
