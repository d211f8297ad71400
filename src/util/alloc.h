/*
 * Allocation that ends the program when memory runs out, so that callers need not check, and
 * growth for arrays that are kept as a pointer, a count and a capacity.
 */
#ifndef PERF_UTIL_ALLOC_H
#define PERF_UTIL_ALLOC_H

#include <stddef.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *xmalloc(size_t bytes);
NEVER_NULL void *xcalloc(size_t count, size_t item_size);
NEVER_NULL void *xrealloc(void *items, size_t count, size_t item_size);
NEVER_NULL void *xmemdup(const void *items, size_t count, size_t item_size);
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL char *xformat(const char *format, ...) PRINTF_LIKE(1, 2);

/* NULL stays NULL, so that optional fields copy without a test. */
char *xstrdup(const char *text);

/* Frees *field and stores a copy of `text`, which may be NULL or point into *field. */
void replace_string(char **field, const char *text);

/* Returns `items` with room for `needed` of them. */
NEVER_NULL void *array_reserve(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Appends one zeroed item and yields its address, which holds until the next push. */
#define ARRAY_PUSH(items, count, capacity)                                         \
    ((items) = array_reserve((items), &(capacity), (count) + 1, sizeof(*(items))), \
     memset(&(items)[count], 0, sizeof(*(items))), &(items)[(count)++])

#endif
