/*
 * What a project already has to measure: its Google Benchmark and Catch2 programs, and its CTest
 * tests. The build system is asked, in a temporary copy of the tracked files. Nothing is compiled.
 */
#ifndef PERF_CLI_DISCOVERY_H
#define PERF_CLI_DISCOVERY_H

#include "util/strlist.h"

/* Start from a zeroed one. */
struct discovery {
    char *build;              /* a command that makes all of the below; or NULL for the usual one */
    char *switches, *targets; /* what `build` adds to CMake's two steps; or NULL without CMake */
    struct strlist programs;  /* relative to the project */
    bool has_tests;           /* in the folder `build` */
    bool has_downloads;       /* in build/_deps */
};

/* It finds nothing, and may warn, where the build system fails. */
void discovery_make(struct discovery *out, const char *root, bool wants_tests);
void discovery_free(struct discovery *discovery);

#endif
