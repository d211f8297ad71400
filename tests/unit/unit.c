#include "unit.h"

#include <math.h>
#include <string.h>

#include "util/error.h"

void unit_check_ok(int result, const char *file, int line)
{
    if (result >= 0)
        return;
    print_error("unexpected error: %s\n", error_message());
    _fail(file, line);
}

void unit_check_error(int result, const char *part, const char *file, int line)
{
    if (result >= 0) {
        print_error("expected an error with '%s'\n", part);
        _fail(file, line);
    }
    unit_check_contains(error_message(), part, file, line);
}

void unit_check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("'%s' is not in: %s\n", part, text ? text : "(null)");
    _fail(file, line);
}

void unit_check_close(double actual, double expected, double tolerance, const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance * (expected == 0 ? 1 : fabs(expected)))
        return;
    print_error("%.12g is not within %g of %.12g\n", actual, tolerance, expected);
    _fail(file, line);
}
