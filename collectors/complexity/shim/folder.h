/*
 * A folder of shims, which perf fills and perf-shim reads. Beside the links to perf-shim, each
 * named after a compiler, it holds the files below. The shims need nothing from the environment but
 * PATH, so they also work for a build tool that clears it.
 */
#ifndef PERF_COMPLEXITY_SHIM_FOLDER_H
#define PERF_COMPLEXITY_SHIM_FOLDER_H

/* Marks a folder of shims. Its NAME=VALUE items each end in a NUL. */
#define SHIM_SETTINGS "perf-shim.settings"
#define SHIM_SHARED_RUNTIME "shared-runtime"
#define SHIM_STATIC_RUNTIME "static-runtime"
#define SHIM_EXCLUDED_FILES "excluded-files"         /* gcc's list; optional */
#define SHIM_EXCLUDED_FUNCTIONS "excluded-functions" /* gcc's list, exact only for C; optional */

/* A value of CCACHE_DISABLE that a shim takes away, so that ccache works behind it. */
#define SHIM_CCACHE_LATER "before-perf-shim"

/* After a link's name: a file with the path of its compiler, which is otherwise found on PATH. */
#define SHIM_TARGET_SUFFIX ".target"

/* A source file that preprocesses to the name of the language that it was taken for. */
#define SHIM_PROBE "perf-shim-probe.c"
#define SHIM_PROBE_C "plain_c"
#define SHIM_PROBE_TEXT "#ifdef __cplusplus\nother\n#else\n" SHIM_PROBE_C "\n#endif\n"

/*
 * A linker script for clang++. From C++20 on, libstdc++ has functions that are only ever inlined,
 * yet clang hands their addresses to the hooks. Any address that is not the project's will do.
 */
#define SHIM_SCRIPT "perf-shim.ld"
#define SHIM_SCRIPT_TEXT                                  \
    "PROVIDE_HIDDEN(_ZNSaIcE8allocateEm = _init);\n"      \
    "PROVIDE_HIDDEN(_ZNSaIwE8allocateEm = _init);\n"      \
    "PROVIDE_HIDDEN(_ZNSaIcE10deallocateEPcm = _init);\n" \
    "PROVIDE_HIDDEN(_ZNSaIwE10deallocateEPwm = _init);\n"

#endif
