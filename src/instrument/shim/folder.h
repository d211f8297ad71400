/*
 * A folder of shims, which perf fills and perf-shim reads. Beside the links to perf-shim, each
 * named after a compiler, it holds the files below. The shims need nothing from the environment but
 * PATH, so they also work for a build tool that clears it.
 */
#ifndef PERF_INSTRUMENT_SHIM_FOLDER_H
#define PERF_INSTRUMENT_SHIM_FOLDER_H

/*
 * Marks a folder of shims. Its NAME=VALUE items each end in a NUL, and a name may repeat. The names
 * stand for the fields of instrument/special_build.h.
 */
#define SHIM_SETTINGS "perf-shim.settings"
#define SHIM_FLAG "flag"
#define SHIM_GCC_C_FLAG "gcc-c-flag"
#define SHIM_GCC_CXX_FLAG "gcc-cxx-flag"
#define SHIM_CLANG_FLAG "clang-flag"
#define SHIM_OVERRIDING_FLAG "overriding-flag"
#define SHIM_SHARED_RUNTIME "shared-runtime"
#define SHIM_STATIC_RUNTIME "static-runtime"
#define SHIM_LINK_FLAG "link-flag"
#define SHIM_STATIC_LINK_FLAG "static-link-flag"
#define SHIM_ASSEMBLY_MODE "assembly-mode"
#define SHIM_MARKS_SYSTEM "marks-system"
#define SHIM_EXCLUDES_SYSTEM "excludes-system"

/* Holds the assembly step, as `as`. The step finds its mode and the real assembler in variables. */
#define SHIM_ASSEMBLER_FOLDER "assembler/"
#define SHIM_STRIP "strip" /* such a build has a shim for it too */
#define SHIM_MODE_VARIABLE "PERF_ASSEMBLY_MODE"
#define SHIM_ASSEMBLER_VARIABLE "PERF_ASSEMBLER"

/* A value of CCACHE_DISABLE that a shim takes away, so that ccache works behind it. */
#define SHIM_CCACHE_LATER "before-perf-shim"

/* After a link's name: a file with the path of its compiler, which is otherwise found on PATH. */
#define SHIM_TARGET_SUFFIX ".target"

/* A source file that preprocesses to the name of the language that it was taken for. */
#define SHIM_PROBE "perf-shim-probe.c"
#define SHIM_PROBE_C "plain_c"
#define SHIM_PROBE_TEXT "#ifdef __cplusplus\nother\n#else\n" SHIM_PROBE_C "\n#endif\n"

/* A linker script for clang++, if the build has one. */
#define SHIM_SCRIPT "perf-shim.ld"

#endif
