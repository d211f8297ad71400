/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Tells perf's complexity collector the input size of a call.
 *
 * Either state it in the function:
 *
 *     void sort(int *items, size_t count) { PERF_SIZE(count); ... }
 *
 * or have an object's counter watched, and name the object:
 *
 *     void list_init(struct list *list) { perf_size_watch(list, &list->length); ... }
 *     struct node *list_find(struct list *list, int key) { perf_size_use(list); ... }
 *
 * There is nothing to link. Without perf, each of these is one untaken branch. Every argument is
 * evaluated exactly once, with or without perf, and that time counts as the function's own.
 */
#ifndef PERF_SIZE_H
#define PERF_SIZE_H

#include <stddef.h>

/** @cond */
#if defined(__GNUC__) && defined(__ELF__)

#ifdef PERF_RUNTIME_DEFINES_SIZES
#define PERF_SIZE_WEAK_
#define PERF_SIZE_LINKED_(function) 1
#else
#define PERF_SIZE_WEAK_ __attribute__((__weak__, __visibility__("default")))
#define PERF_SIZE_LINKED_(function) (function)
#endif
#define PERF_SIZE_INLINE_ static __inline__ __attribute__((__no_instrument_function__, __unused__))
#define PERF_SIZE_CALL_(function, arguments) \
    if (PERF_SIZE_LINKED_(function))         \
    function arguments

#ifdef __cplusplus
extern "C" {
#endif
PERF_SIZE_WEAK_ void perf_runtime_size(size_t size, const char *function_name);
PERF_SIZE_WEAK_ void perf_runtime_watch(const volatile void *object, const volatile void *counter,
                                        size_t width_or_size, int is_for_next_call);
PERF_SIZE_WEAK_ void perf_runtime_forget(const volatile void *object);
PERF_SIZE_WEAK_ void perf_runtime_use(const volatile void *object, const size_t *new_size,
                                      const char *function_name);
PERF_SIZE_WEAK_ size_t perf_runtime_current_size(void);
#ifdef __cplusplus
}
#endif

#else
#define PERF_SIZE_INLINE_ static inline
#define PERF_SIZE_CALL_(function, arguments)
#endif

#ifdef __cplusplus
#define PERF_SIZE_CAST_(n) static_cast<size_t>(n)
#else
#define PERF_SIZE_CAST_(n) ((size_t)(n))
#endif
#if defined(__cplusplus) && __cplusplus >= 201103L
#define PERF_SIZE_NULL_ nullptr
#else
#define PERF_SIZE_NULL_ NULL
#endif

PERF_SIZE_INLINE_ void perf_size_state_(size_t size, const char *function_name)
{
    PERF_SIZE_CALL_(perf_runtime_size, (size, function_name));
}

PERF_SIZE_INLINE_ void perf_size_watch_(const volatile void *object, const volatile void *counter,
                                        size_t width_or_size, int is_for_next_call)
{
    PERF_SIZE_CALL_(perf_runtime_watch, (object, counter, width_or_size, is_for_next_call));
}

PERF_SIZE_INLINE_ void perf_size_use_(const volatile void *object, const size_t *new_size,
                                      const char *function_name)
{
    PERF_SIZE_CALL_(perf_runtime_use, (object, new_size, function_name));
}
/** @endcond */

/** This call has the size @p n. In a recursive function, each call that says so is a sample. */
#define PERF_SIZE(n) perf_size_state_(PERF_SIZE_CAST_(n), __func__)

/** From now on, the size of @p object is the integer, of any width, that @p counter points to. */
#define perf_size_watch(object, counter) perf_size_watch_(object, counter, sizeof(*(counter)), 0)

/** From now on, the size of @p object is @p n. */
#define perf_size_set(object, n) perf_size_watch_(object, PERF_SIZE_NULL_, PERF_SIZE_CAST_(n), 0)

/** This call has the size that @p object has now. */
#define perf_size_use(object) perf_size_use_(object, PERF_SIZE_NULL_, __func__)

/** Ends the watch. Call it before the object or its counter is freed. */
PERF_SIZE_INLINE_ void perf_size_forget(const volatile void *object)
{
    PERF_SIZE_CALL_(perf_runtime_forget, (object));
}

#endif
