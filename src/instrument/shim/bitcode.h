/* With link-time optimisation, clang makes its machine code inside the linker, and calls no
 * assembler. */
#ifndef PERF_INSTRUMENT_SHIM_BITCODE_H
#define PERF_INSTRUMENT_SHIM_BITCODE_H

#include "instrument/shim/call.h"

/*
 * Links in two passes: the first has the linker write assembly, which goes through `step`, and the
 * second links the result in place of the bitcode. `argv` has no response files. Returns whether
 * that worked; if not, the caller can still link as it was asked to.
 */
bool bitcode_link_through(const char *step, const struct strlist *argv, const struct call *call);

#endif
