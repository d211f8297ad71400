/* SPDX-License-Identifier: MIT */
/*
 * C++'s new and delete. The C++ library's call malloc, but with a size that they have rounded up,
 * and those of allocators such as jemalloc do not call it at all. Exceptions pass through these
 * functions, so they leave nothing to undo.
 */
#include "collectors/runtime/memory/tracker.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#if __SIZEOF_SIZE_T__ == 8
#define SIZE "m"
#else
#define SIZE "j"
#endif
#define ALIGN "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

/* X(name, symbol, parameters, arguments, alignment, nothrow tag) */
#define NEW_FORMS(X, name, stem)                                                                  \
    X(name, stem SIZE, (size_t size), (size), 1, NULL)                                            \
    X(name##_nothrow, stem SIZE NOTHROW, (size_t size, const void *tag), (size, tag), 1, tag)     \
    X(name##_aligned, stem SIZE ALIGN, (size_t size, size_t to), (size, to), to, NULL)            \
    X(name##_aligned_nothrow, stem SIZE ALIGN NOTHROW, (size_t size, size_t to, const void *tag), \
      (size, to, tag), to, tag)

/* X(name, symbol, parameters, arguments) */
#define DELETE_FORMS(X, name, stem)                                                          \
    X(name, stem, (void *block), (block))                                                    \
    X(name##_sized, stem SIZE, (void *block, size_t size), (block, size))                    \
    X(name##_nothrow, stem NOTHROW, (void *block, const void *tag), (block, tag))            \
    X(name##_aligned, stem ALIGN, (void *block, size_t to), (block, to))                     \
    X(name##_sized_aligned, stem SIZE ALIGN, (void *block, size_t size, size_t to),          \
      (block, size, to))                                                                     \
    X(name##_aligned_nothrow, stem ALIGN NOTHROW, (void *block, size_t to, const void *tag), \
      (block, to, tag))

#define EACH_NEW(X) NEW_FORMS(X, new_object, "_Znw") NEW_FORMS(X, new_array, "_Zna")
#define EACH_DELETE(X) \
    DELETE_FORMS(X, delete_object, "_ZdlPv") DELETE_FORMS(X, delete_array, "_ZdaPv")

static inline void begin_new(size_t size, size_t alignment)
{
    tracker_thread.new_size = size;
    tracker_thread.new_slack = alignment;
}

/* Counts the block, unless the malloc family has. */
static inline void *end_new(void *block, size_t size)
{
    struct tracker_thread *thread = &tracker_thread;
    if (thread->new_slack && !thread->is_busy) {
        thread->is_busy = true;
        block_add(block, size);
        thread->is_busy = false;
    }
    thread->new_slack = 0;
    return block;
}

/* A C++ library that comes with a dlopen is not behind us, so we do its work. */
static void *allocate(size_t size, size_t alignment)
{
    void *block = NULL;
    if (alignment <= _Alignof(max_align_t))
        return malloc(size ? size : 1);
    return posix_memalign(&block, alignment, size ? size : 1) ? NULL : block;
}

/* Only that library can call the new-handler and throw. Returns whether it was found. */
static bool find_in_loaded_library(void *function, const char *symbol)
{
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    library = library ? library : dlopen("libc++.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *found = library ? dlsym(library, symbol) : NULL;
    memcpy(function, &found, sizeof(found));
    return found != NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations */
#define DEFINE_NEW(name, symbol, parameters, arguments, alignment, tag)  \
    static void *(*next_##name)parameters;                               \
    EXPORTED void *name parameters __asm__(symbol);                      \
    void *name parameters                                                \
    {                                                                    \
        tracker_ensure_started();                                        \
        void *(*next)parameters = next_##name;                           \
        begin_new(size, alignment);                                      \
        void *block = next ? next arguments : allocate(size, alignment); \
        if (UNLIKELY(!block && !next)) {                                 \
            if (find_in_loaded_library(&next, symbol))                   \
                block = next arguments;                                  \
            else if (!(tag))                                             \
                abort();                                                 \
        }                                                                \
        return end_new(block, size);                                     \
    }

#define DEFINE_DELETE(name, symbol, parameters, arguments) \
    static void(*next_##name) parameters;                  \
    EXPORTED void name parameters __asm__(symbol);         \
    void name parameters                                   \
    {                                                      \
        tracker_ensure_started();                          \
        block_remove(block);                               \
        if (next_##name)                                   \
            next_##name arguments;                         \
        else                                               \
            free(block);                                   \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

EACH_NEW(DEFINE_NEW)
EACH_DELETE(DEFINE_DELETE)

#define FIND_NEXT(name, symbol, ...) tracker_find_next(&next_##name, symbol);

void operators_find_next(void)
{
    tracker_find_next(&next_new_object, "_Znw" SIZE);
    if (!next_new_object)
        return;
    EACH_NEW(FIND_NEXT)
    EACH_DELETE(FIND_NEXT)
}
