/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Brackets a named region, whose instructions perf counts in a series of their own.
 *
 *     load(&index);
 *     PERF_REGION_BEGIN("search");
 *     for (size_t i = 0; i < count; i++)
 *         search(&index, keys[i]);
 *     PERF_REGION_END("search");
 *
 * A region holds what its thread runs in between, and the threads and processes that it starts
 * there. Regions may nest, and repeat. There is nothing to link: in any build but the one that perf
 * counts, the macros make no code and do not evaluate their argument.
 */
#ifndef PERF_REGION_H
#define PERF_REGION_H

#ifdef PERF_COUNTING

/** @cond */
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((__weak__, __visibility__("default"))) void
perf_counts_begin_region(const char *name);
__attribute__((__weak__, __visibility__("default"))) void perf_counts_end_region(const char *name);
#ifdef __cplusplus
}
#endif
#define PERF_REGION_CALL_(function, name) ((function) ? (function)(name) : (void)0)
/** @endcond */

#else

/** @cond */
#define PERF_REGION_CALL_(function, name) ((void)sizeof(name))
/** @endcond */

#endif

/** Begins a region. The name is a string that lasts until the region's end. */
#define PERF_REGION_BEGIN(name) PERF_REGION_CALL_(perf_counts_begin_region, name)
/** Ends the region of that name, and any that was begun inside it and is still open. */
#define PERF_REGION_END(name) PERF_REGION_CALL_(perf_counts_end_region, name)

#endif
