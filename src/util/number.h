/*
 * Numbers to and from text, for machines and for people. The program never calls setlocale, so
 * the decimal mark is always a point.
 */
#ifndef PERF_UTIL_NUMBER_H
#define PERF_UTIL_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Doubles hold every whole number up to here. */
#define NUMBER_EXACT_MAX 9007199254740992.0

#define NS_PER_SECOND INT64_C(1000000000)

/* Returned by value, so that it can be an argument: `printf("%s", number_exact(x).text)`. */
struct number_text {
    char text[64];
};

/* Each reads the whole of `text`, and returns false if it is something else or out of range. */
bool number_parse_real(double *out, const char *text);
/* Also takes 1e6 and 1_000_000. */
bool number_parse_int(int64_t *out, const char *text);
/* 250ms, 1.5 s, 2m or 1h, as nanoseconds. A bare number is seconds. */
bool number_parse_duration(int64_t *out, const char *text);

static inline bool number_is_whole(double value)
{
    return value >= -NUMBER_EXACT_MAX && value <= NUMBER_EXACT_MAX &&
           value == (double)(int64_t)value;
}

static inline uint64_t number_common_divisor(uint64_t left, uint64_t right)
{
    while (right) {
        const uint64_t rest = left % right;
        left = right;
        right = rest;
    }
    return left;
}

/* The shortest text that reads back as the same double. */
struct number_text number_exact(double value);
/* Three digits and a prefix that suits the unit: "12.3 ms", "4.10 MB", "1.25 M" for a count. */
struct number_text number_human(double value, const char *unit);
/* A ratio of new to old as a change: "+4.2%", "-12%", "3.1x", "1/50x". */
struct number_text number_change(double ratio);
/* The day of a time in seconds since 1970, in UTC: "2024-03-01". */
struct number_text number_date(int64_t seconds);

/* The multiple of a unit that number_human would show `value` in. */
struct unit_scale {
    double factor;
    const char *label;
};
struct unit_scale number_scale(double value, const char *unit);

#endif
