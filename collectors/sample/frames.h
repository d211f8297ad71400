/* The functions and lines of the sampled sites. Inlining gives one site several frames. */
#ifndef PERF_SAMPLE_FRAMES_H
#define PERF_SAMPLE_FRAMES_H

#include "collectors/sample/code.h"

struct frame {
    const char *function, *file; /* kept in `texts`, so equal texts are one pointer */
    uint32_t line;               /* or 0 */
    bool is_own;                 /* the file is the project's, and relative to it */
};

/* The frames of one site, the innermost first. There is at least one. */
struct frame_span {
    size_t first, count;
};

struct frames {
    struct names texts;
    struct frame *items;
    size_t count, capacity;
    struct frame_span *sites;
};

/* `folder` is the project's. Code without a symbol is named after its file, in brackets. */
void frames_read(struct frames *out, const struct code *code, const char *folder);
void frames_free(struct frames *frames);

#endif
