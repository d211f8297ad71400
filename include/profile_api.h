/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Perun's size API, so that programs written for Perun compile unchanged, with nothing to link.
 * New code is better served by perf_size.h.
 *
 * An object is registered as injected if the `using` calls stand inside the profiled functions, and
 * as not injected if each stands just before the call to one.
 */
#ifndef PERF_PROFILE_API_H
#define PERF_PROFILE_API_H

#include <stdbool.h>

#include "perf_size.h"

/* NOLINTBEGIN(*reserved-identifier*,cert-dcl*,misc-definitions-in-headers): the names are Perun's
 */

/** @cond */
#ifdef PERF_RUNTIME_DEFINES_SIZES
#define PERF_PROFAPI_ __attribute__((__weak__))
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#else
#define PERF_PROFAPI_ PERF_SIZE_INLINE_
#endif
/** @endcond */

/** From now on, the size of @p object is what @p size points to. */
PERF_PROFAPI_ void _profapi_register_size_address(void *object, bool is_injected, size_t *size)
{
    perf_size_watch_(object, size, size ? sizeof(*size) : 0, !is_injected);
}

/** From now on, the size of @p object is @p size. */
PERF_PROFAPI_ void _profapi_register_size_value(void *object, bool is_injected, size_t size)
{
    perf_size_watch_(object, PERF_SIZE_NULL_, size, !is_injected);
}

/** Ends the registration of @p object. */
PERF_PROFAPI_ void _profapi_unregister_size(void *object)
{
    perf_size_forget(object);
}

/** The profiled call has the size that @p object has now. */
PERF_PROFAPI_ void _profapi_using_size_address(void *object)
{
    perf_size_use_(object, PERF_SIZE_NULL_, PERF_SIZE_NULL_);
}

/** The profiled call has the size @p size, which is that of @p object from now on. */
PERF_PROFAPI_ void _profapi_using_size_value(void *object, size_t size)
{
    perf_size_use_(object, &size, PERF_SIZE_NULL_);
}

/** The size stated for the innermost profiled call, or 0. @p frame is not needed. */
PERF_PROFAPI_ size_t _profapi_get_size_record(void *frame)
{
    size_t size = 0;
    (void)frame;
#if defined(__GNUC__) && defined(__ELF__)
    if (PERF_SIZE_LINKED_(perf_runtime_current_size))
        size = perf_runtime_current_size();
#endif
    return size;
}

/** @cond */
/* As macros they also name the function that they stand in, which may not be a selected one. */
PERF_SIZE_INLINE_ void perf_size_use_value_(void *object, size_t size, const char *function_name)
{
    perf_size_use_(object, &size, function_name);
}

#define _profapi_using_size_address(object) perf_size_use(object)
#define _profapi_using_size_value(object, size) perf_size_use_value_(object, size, __func__)
/** @endcond */

/* NOLINTEND(*reserved-identifier*,cert-dcl*,misc-definitions-in-headers) */

#endif
