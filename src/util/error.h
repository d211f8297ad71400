/*
 * Errors. A function returns 0 or a negative code, and the place that knows the cause sets the
 * message: `return error_set("%s:%zu: ...", path, line);`. A message says what is wrong, where, and
 * what to do; it starts in lower case and has no final full stop. Only src/cli prints it.
 */
#ifndef PERF_UTIL_ERROR_H
#define PERF_UTIL_ERROR_H

#include "util/alloc.h"

enum error_code {
    ERROR_FAILED = -1,
    ERROR_NOT_FOUND = -2,
    ERROR_INTERRUPTED = -3,
};

void error_record(const char *format, ...) PRINTF_LIKE(1, 2);
void error_record_errno(const char *format, ...) PRINTF_LIKE(1, 2);
void error_record_prefix(const char *format, ...) PRINTF_LIKE(1, 2);

/* Macros, so that compilers and analysers see the code that a failure returns. */
#define error_set(...) (error_record(__VA_ARGS__), error_pass(ERROR_FAILED))
#define error_set_code(code, ...) (error_record(__VA_ARGS__), error_pass(code))
/* Adds ": " and the text of errno. */
#define error_set_errno(...) (error_record_errno(__VA_ARGS__), error_pass(ERROR_FAILED))
/* Puts context and ": " before the message that a callee set. */
#define error_prefix(...) (error_record_prefix(__VA_ARGS__), error_pass(ERROR_FAILED))

static inline int error_pass(enum error_code code)
{
    return code;
}

/* The latest message on this thread. It may be among the values of the next one. */
const char *error_message(void);

/* Prints "warning: ..." to stderr, for trouble that does not stop the work. */
void warn_user(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
