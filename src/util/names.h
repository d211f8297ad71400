/*
 * A set of strings that numbers them 0, 1, 2... in order of arrival. Keep whatever belongs to a
 * name in an array beside it, and this is a hash map.
 */
#ifndef PERF_UTIL_NAMES_H
#define PERF_UTIL_NAMES_H

#include <stdint.h>

#include "util/strlist.h"

struct names {
    struct strlist list; /* list.items[number] */
    uint32_t *slots;     /* number + 1, or 0 for a free slot */
    size_t slot_count;
};

/* The number of a name, which is added if it is new. */
size_t names_intern(struct names *names, const char *name);
/* The same for `length` bytes that hold no NUL and need not end in one. */
size_t names_intern_bytes(struct names *names, const char *name, size_t length);
/* The same for a few numbers, which a set then holds in place of names. */
enum { NAMES_KEY_PARTS = 4 };
size_t names_intern_key(struct names *names, const uint32_t parts[NAMES_KEY_PARTS]);
/* The set's own copy of a name, which is added if it is new. */
const char *names_keep(struct names *names, const char *name);
bool names_find(size_t *number, const struct names *names, const char *name);
/* `name` may be NULL, which no set has. */
bool names_has(const struct names *names, const char *name);
void names_free(struct names *names);

#endif
