#include "collectors/complexity/build.h"

#include <stdlib.h>

#include "collectors/complexity/exclusion.h"
#include "instrument/counting.h"

/*
 * From C++20 on, libstdc++ has functions that are only ever inlined, yet clang hands their
 * addresses to the hooks. Any address that is not the project's will do.
 */
static const char clang_cxx_script[] = "PROVIDE_HIDDEN(_ZNSaIcE8allocateEm = _init);\n"
                                       "PROVIDE_HIDDEN(_ZNSaIwE8allocateEm = _init);\n"
                                       "PROVIDE_HIDDEN(_ZNSaIcE10deallocateEPcm = _init);\n"
                                       "PROVIDE_HIDDEN(_ZNSaIwE10deallocateEPwm = _init);\n";

void complexity_describe_build(struct special_build *out, const void *options)
{
    char *functions = exclusion_list_functions(options);
    strlist_add(&out->flags, "-g1");
    strlist_add(&out->flags, "-finstrument-functions");
    out->marks_system_headers = true;
    out->excludes_system_headers = exclusion_covers_system(options);
    if (functions)
        strlist_take(&out->gcc_c_flags,
                     xformat("-finstrument-functions-exclude-function-list=%s", functions));
    strlist_add(&out->runtimes, "libperf-runtime");
    out->clang_cxx_script = clang_cxx_script;
    if (((const struct complexity_options *)options)->clock == CALL_CLOCK_INSTRUCTIONS)
        counting_describe_build(out, REWRITE_CLOCK);
    free(functions);
}
