/* SPDX-License-Identifier: MIT */
/* Perun's size API as real functions, for programs that bring their own copy of its header. */
#include "collectors/runtime/runtime.h"

#pragma GCC visibility push(default)
#define PERF_RUNTIME_DEFINES_SIZES
#include "include/profile_api.h"
#pragma GCC visibility pop
