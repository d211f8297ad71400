/*
 * A build that a collector needs made differently, as data. The project's own build command runs
 * unchanged, with shims in place of its compilers that add what is listed here.
 */
#ifndef PERF_INSTRUMENT_SPECIAL_BUILD_H
#define PERF_INSTRUMENT_SPECIAL_BUILD_H

#include "util/supervise.h"

/* A zeroed one asks for the ordinary build. Files are named as in the support folder. */
struct special_build {
    /* For compiling. They go before the project's own flags, which override them. */
    struct strlist flags, gcc_c_flags;
    struct strlist overriding_flags, clang_flags, gcc_cxx_flags; /* these go after, in this order */
    /* The compiler is asked where its own headers lie; see shim/system_headers.h. */
    bool marks_system_headers, excludes_system_headers;

    /* For linking. */
    struct strlist runtimes;          /* each with .so and .a after it */
    struct strlist link_flags;        /* for all programs and libraries */
    struct strlist static_link_flags; /* for static programs */
    const char *clang_cxx_script;     /* the text of a linker script for clang++; or NULL */

    /* A program that compilers call in place of the assembler, and its mode; or NULL. */
    const char *assembly_step, *assembly_mode;

    struct strlist edits; /* what the collector's edit_checkout depends on, if it will edit */
};

bool special_build_needs_shims(const struct special_build *build);
/* Mixes all that shapes the build's products into `digest`, our own programs and runtimes too. */
int special_build_digest(uint64_t *digest, const struct special_build *build);
/* Writes the shims into a folder under `tools`, and makes `command` use them. */
int special_build_install(struct supervised_command *command, const struct special_build *build,
                          const char *tools);
void special_build_free(struct special_build *build);

#endif
