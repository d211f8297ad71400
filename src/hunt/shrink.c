#include "hunt/shrink.h"

#include <ctype.h>

struct shrinking {
    struct pattern *best;
    struct pattern attempt;
    shrink_test *test;
    void *context;
    int error;
};

static bool accept_attempt(struct shrinking *shrinking)
{
    const int result =
        shrinking->error ? 0 : shrinking->test(&shrinking->attempt, shrinking->context);
    if (result < 0)
        shrinking->error = result;
    if (result > 0)
        pattern_copy(shrinking->best, &shrinking->attempt);
    return result > 0;
}

/* The borders in the range stay, so that the other parts keep their kind. */
static bool try_without(struct shrinking *shrinking, size_t start, size_t length)
{
    const struct pattern *best = shrinking->best;
    shrinking->attempt.length = 0;
    for (size_t i = 0; i < best->length; i++)
        if (i < start || i - start >= length || best->symbols[i] == PATTERN_BORDER)
            pattern_add(&shrinking->attempt, best->symbols[i]);
    return shrinking->attempt.length < best->length && accept_attempt(shrinking);
}

static bool drop_symbols(struct shrinking *shrinking)
{
    enum { EVERY_PLACE_MAX = 4 };
    bool has_changed = false;
    for (size_t length = (shrinking->best->length + 1) / 2; length;
         length = length > EVERY_PLACE_MAX ? (length + 1) / 2 : length - 1) {
        for (size_t at = 0; at < shrinking->best->length;) {
            if (try_without(shrinking, at, length))
                has_changed = true;
            else
                at += length > EVERY_PLACE_MAX ? length : 1;
        }
    }
    return has_changed;
}

/* Tries each repeated part standing once. */
static bool drop_repeats(struct shrinking *shrinking)
{
    const struct pattern *best = shrinking->best;
    bool has_changed = false;
    for (size_t open = 0; (open = pattern_part_end(best, open)) < best->length;) {
        const size_t close = pattern_part_end(best, open + 1);
        shrinking->attempt.length = 0;
        for (size_t i = 0; i < best->length; i++)
            if (i != open && i != close)
                pattern_add(&shrinking->attempt,
                            i > open && i < close && best->symbols[i] == PATTERN_COUNTER
                                ? '0'
                                : best->symbols[i]);
        if (accept_attempt(shrinking))
            has_changed = true;
        else
            open = close + 1;
    }
    return has_changed;
}

static bool make_plain(struct shrinking *shrinking)
{
    bool has_changed = false;
    for (size_t i = 0; i < shrinking->best->length; i++) {
        const uint16_t symbol = shrinking->best->symbols[i];
        if (symbol == PATTERN_BORDER || symbol == '\n' ||
            (symbol < PATTERN_BORDER && isprint(symbol)))
            continue;
        pattern_copy(&shrinking->attempt, shrinking->best);
        shrinking->attempt.symbols[i] = symbol > PATTERN_BORDER ? '0'
                                        : symbol == '\r'        ? '\n'
                                        : symbol == '\t'        ? ' '
                                                                : 'a';
        has_changed |= accept_attempt(shrinking);
    }
    return has_changed;
}

int shrink(struct pattern *pattern, shrink_test *test, void *context)
{
    struct shrinking shrinking = {pattern, {0}, test, context};
    for (bool has_changed = true; has_changed;) {
        has_changed = drop_repeats(&shrinking);
        has_changed |= drop_symbols(&shrinking);
        has_changed |= make_plain(&shrinking);
    }
    pattern_free(&shrinking.attempt);
    return shrinking.error;
}
