/* A list of owned strings. Once it has an item it ends in NULL, so it serves as argv or envp. */
#ifndef PERF_UTIL_STRLIST_H
#define PERF_UTIL_STRLIST_H

#include <stdarg.h>
#include <stdbool.h>

#include "util/alloc.h"

struct strlist {
    char **items;
    size_t count;
    size_t capacity;
};

void strlist_add(struct strlist *list, const char *text);
/* Takes ownership of `text`. */
void strlist_take(struct strlist *list, char *text);
/* Adds formatted text, unless the list already has it. */
void strlist_add_once(struct strlist *list, const char *format, va_list values) PRINTF_LIKE(2, 0);
void strlist_add_list(struct strlist *list, const struct strlist *more);
/* Adds the items of an array that ends in NULL. */
void strlist_add_array(struct strlist *list, const char *const *array);
/* Adds the non-empty parts of `length` bytes between separators, which may be NUL. */
void strlist_split(struct strlist *list, const char *text, size_t length, char separator);

bool strlist_has(const struct strlist *list, const char *text);
/* Whether one of the items, read as a glob, matches `text`. */
bool strlist_matches(const struct strlist *globs, const char *text);
/* The same for a selection by the user: NULL, or no glob at all, selects everything. */
bool strlist_selects(const struct strlist *globs, const char *text);
void strlist_sort(struct strlist *list);
NEVER_NULL char *strlist_join(const struct strlist *list, const char *separator);
/* The items as a message names alternatives: 'a' or 'b'. It is cut short if need be. */
struct strlist_choices {
    char text[512];
};
struct strlist_choices strlist_quote_choices(const struct strlist *list);
/* The last item, or NULL if there is none. */
const char *strlist_last(const struct strlist *list);
/* The items as an array that ends in NULL, also when there are none. */
NEVER_NULL const char *const *strlist_array(const struct strlist *list);
void strlist_free(struct strlist *list);

/* For lists of NAME=VALUE: the value of the last item with that name, or NULL. */
const char *strlist_lookup(const struct strlist *pairs, const char *name);

#endif
