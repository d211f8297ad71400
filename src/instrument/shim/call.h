/* What a command line for gcc or clang asks for. */
#ifndef PERF_INSTRUMENT_SHIM_CALL_H
#define PERF_INSTRUMENT_SHIM_CALL_H

#include "util/strlist.h"

enum linking {
    LINKING_NONE, /* or of something that cannot hold the runtime */
    LINKING_DYNAMIC,
    LINKING_STATIC,
};

struct call {
    bool compiles;   /* code that can be instrumented */
    bool has_only_c; /* going by suffixes and -x; a C++ driver still takes it for C++ */
    enum linking linking;
    bool uses_mold;
    bool uses_lto;
    bool hides_names; /* of functions or of source files, so that `kept` must be used */
    struct strlist inputs, sources; /* the files that it names; those of them that it compiles */
    struct strlist kept;            /* the arguments, without those that hide names */
};

/* `arguments` has neither the compiler's name nor response files.  */
void call_read(struct call *out, const struct strlist *arguments);
void call_free(struct call *call);

#endif
