/*
 * Fuzz targets. Each takes any bytes, hands them to a parser and its result to what would use it,
 * and aborts if a property does not hold. libFuzzer calls them through entry.c, and
 * fuzz_replay_test calls them on the inputs kept in tests/data/fuzz/TARGET.
 */
#ifndef PERF_TESTS_FUZZ_H
#define PERF_TESTS_FUZZ_H

#include "profile/profile.h"
#include "util/buffer.h"

struct fuzz_input {
    const char *target; /* its name */
    const char *bytes;  /* no NUL follows them, so that a sanitizer sees a read past their end */
    size_t length;
};

typedef void fuzz_function(const struct fuzz_input *input);

#define TARGET(name, function) fuzz_function function;
#define FORMAT_TARGET(name)
#include "targets.def"
#undef TARGET
#undef FORMAT_TARGET
fuzz_function fuzz_format;

struct fuzz_target {
    const char *name;
    fuzz_function *run;
};

/* Ends in one without a name. */
extern const struct fuzz_target fuzz_targets[];

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

bool fuzz_same_bytes(const struct buffer *a, const struct buffer *b);
/* The input up to its first NUL. */
NEVER_NULL char *fuzz_text(const struct fuzz_input *input);

/* A path in a folder that is in memory where the system has such, and goes when the process ends.
 */
NEVER_NULL char *fuzz_path(const char *name);
/* Writes a file there, with its folders, and returns its path. */
NEVER_NULL char *fuzz_write(const char *name, const void *bytes, size_t length);

/* Whatever was read must survive the store and the log's cache. */
void fuzz_store_profile(const struct profile *profile);
/* Gives them to every format that we write. */
void fuzz_write_profiles(const struct profile_list *profiles);
/* Both of those, and our JSON must read back. */
void fuzz_export_profiles(const struct profile_list *profiles);
/* Gives it to every postprocessor and view that it fits. */
void fuzz_show_profile(const struct profile *profile);

#endif
