/* Which line calls which function, at a line table's largest size. Start from a zeroed list. */
#ifndef PERF_PROFILE_CALL_SITES_H
#define PERF_PROFILE_CALL_SITES_H

#include "util/bytes.h"
#include "util/names.h"

struct call_site {
    uint32_t file, line, caller; /* "", 0 and "" for calls through pointers */
    uint32_t callee;
    double calls;   /* those that were really made */
    double inlined; /* the cost of the callee's code that was inlined here */
};

struct call_sites {
    struct names names; /* of files and functions */
    struct call_site *items;
    size_t count, capacity;

    struct names index; /* private */
};

/* The site, which is added if it is new. Its address holds until the next is added. */
NEVER_NULL struct call_site *call_sites_add(struct call_sites *sites, const char *file,
                                            uint32_t line, const char *caller, const char *callee);
void call_sites_merge(struct call_sites *sites, const struct call_sites *other);
void call_sites_write(struct buffer *out, const struct call_sites *sites);
void call_sites_read(struct call_sites *out, struct byte_reader *reader);
void call_sites_free(struct call_sites *sites);

#endif
