/* What the structures and their drivers share. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `perf collect` puts its header on the include path. Any other build does without. */
#if __has_include(<perf_size.h>) && !defined(WITHOUT_PERF_SIZE)
#include <perf_size.h>
#else
#define PERF_SIZE(size) ((void)0)
#define perf_size_watch(object, count) ((void)0)
#define perf_size_use(object) ((void)0)
#define perf_size_forget(object) ((void)0)
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum { KEYS_MAX = 10000000 };

/* Ends the program with the message, unless the condition holds. */
void require(bool condition, const char *message);

/* As realloc; ends the program if there is no memory. */
void *reallocate(void *memory, size_t size);

/* A number on the command line, which must be from 1 to `max`. */
size_t parse_count(const char *text, size_t max);

/* The size that a driver was given as its only argument. */
size_t size_argument(int argc, char **argv);

/* Keys that look random. Different indexes give different keys. */
uint32_t key_at(size_t index);

/* The next of a repeatable sequence of numbers below `limit`. */
size_t random_below(uint64_t *state, size_t limit);

#ifdef __cplusplus
}
#endif

#endif
