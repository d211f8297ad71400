/* SPDX-License-Identifier: MIT */
/* The malloc family. The rest of libc, such as strdup and getline, calls these. */
#include "collectors/runtime/memory/tracker.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

/* Returns whether the call is the program's: one allocator's calloc may call its malloc. */
static inline bool enter(void)
{
    tracker_ensure_started();
    if (UNLIKELY(tracker_thread.is_busy)) {
        tracker_thread.was_called_busy = true;
        return false;
    }
    tracker_thread.is_busy = true;
    return true;
}

static inline void *leave(bool counts, void *block, size_t size)
{
    struct tracker_thread *thread = &tracker_thread;
    if (UNLIKELY(!counts))
        return block;
    if (thread->new_slack) {
        size = size - thread->new_size <= thread->new_slack ? thread->new_size : size;
        thread->new_slack = 0;
    }
    block_add(block, size);
    thread->is_busy = false;
    return block;
}

/* NOLINTBEGIN(*parameter-name*): libc's names are reserved */

/* An older dlsym allocates while it looks for these two, and copes with getting nothing. */
EXPORTED void *malloc(size_t size)
{
    const bool counts = enter();
    return leave(counts, next_allocator.malloc ? next_allocator.malloc(size) : NULL, size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    const bool counts = enter();
    return leave(counts, next_allocator.calloc ? next_allocator.calloc(count, size) : NULL,
                 count * size);
}

EXPORTED void free(void *block)
{
    if (!block)
        return;
    tracker_ensure_started();
    block_remove(block);
    next_allocator.free(block);
}

/* C23's. Every allocator's free takes the same blocks, but not all of these pass through it. */
EXPORTED void free_sized(void *block, size_t size);
EXPORTED void free_aligned_sized(void *block, size_t alignment, size_t size);

void free_sized(void *block, size_t size)
{
    (void)size;
    free(block);
}

void free_aligned_sized(void *block, size_t alignment, size_t size)
{
    (void)alignment;
    free_sized(block, size);
}

EXPORTED void *realloc(void *old, size_t size)
{
    const bool counts = enter();
    const size_t old_size = block_remove(old);
    void *block = next_allocator.realloc(old, size);
    if (!block && size)
        block_restore(old, old_size);
    return leave(counts, block, size);
}

EXPORTED void *reallocarray(void *old, size_t count, size_t size)
{
    size_t bytes = 0;
    if (!__builtin_mul_overflow(count, size, &bytes))
        return realloc(old, bytes);
    errno = ENOMEM;
    return NULL;
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    const bool counts = enter();
    const int error = next_allocator.posix_memalign(block, alignment, size);
    leave(counts, error ? NULL : *block, size);
    return error;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    const bool counts = enter();
    return leave(counts, next_allocator.aligned_alloc(alignment, size), size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    const bool counts = enter();
    return leave(counts, next_allocator.memalign(alignment, size), size);
}

EXPORTED void *valloc(size_t size)
{
    const bool counts = enter();
    return leave(counts, next_allocator.valloc(size), size);
}

#ifdef __GLIBC__
EXPORTED void *pvalloc(size_t size)
{
    const bool counts = enter();
    return leave(counts, next_allocator.pvalloc(size), size);
}
#endif
/* NOLINTEND(*parameter-name*) */
