/* cmocka with the headers that it needs, and the assertions that it lacks. */
#ifndef PERF_TESTS_UNIT_H
#define PERF_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_ok(result) unit_check_ok((result), __FILE__, __LINE__)
/* The call must fail, with `part` in its message. */
#define assert_error(result, part) unit_check_error((result), (part), __FILE__, __LINE__)
#define assert_contains(text, part) unit_check_contains((text), (part), __FILE__, __LINE__)
/* `tolerance` is relative, or absolute when 0 is expected. */
#define assert_close(actual, expected, tolerance) \
    unit_check_close((actual), (expected), (tolerance), __FILE__, __LINE__)

void unit_check_ok(int result, const char *file, int line);
void unit_check_error(int result, const char *part, const char *file, int line);
void unit_check_contains(const char *text, const char *part, const char *file, int line);
void unit_check_close(double actual, double expected, double tolerance, const char *file, int line);

#endif
