/*
 * Finds the bodies of the functions in C source, and where an include may go, in linear time and
 * without preprocessing. Each branch of an `#if` is read from the state that the `#if` began in,
 * and the branches that can never be taken are passed over.
 */
#ifndef PERF_MARK_SCAN_H
#define PERF_MARK_SCAN_H

#include "mark/head.h"

#define MARK_MACRO "PROFILE"
#define MARK_HEADER "macro_profiler.h"

/* A function, or with a doubt, whatever may be one or hide one. It points into the source. */
struct mark_site {
    struct token name; /* may be empty */
    size_t line;
    const char *body;       /* just behind the opening brace */
    const char *include_at; /* the start of a line; NULL if the header is included already */
    enum mark_doubt doubt;
    bool has_mark;
};

/* In the order of the source. */
struct mark_sites {
    struct mark_site *items;
    size_t count, capacity;
};

void mark_scan(struct mark_sites *out, const struct buffer *source);
void mark_sites_free(struct mark_sites *sites);

#endif
