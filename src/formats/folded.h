/* The limits of folded stacks: lines such as `main;parse;read 12`. docs/formats.md has the rest. */
#ifndef PERF_FORMATS_FOLDED_H
#define PERF_FORMATS_FOLDED_H

enum {
    FOLDED_PATHS_MAX = 10000000,
    FOLDED_WRITTEN_BYTES_MAX = 1 << 30, /* each line repeats its path, so depth counts twice */
};

#endif
