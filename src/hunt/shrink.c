#include "hunt/shrink.h"

#include <ctype.h>

enum { LATE_SECONDS = 3 };

/* In instructions. Where every byte matters, as to a compressor, shrinking would take minutes. */
static const double WORK_MAX = 1e10;

struct shrinking {
    struct pattern *best;
    struct pattern attempt;
    shrink_test *test;
    void *context;
    const struct pool *pool;
    double work_limit;
    int error;
};

static bool accept_attempt(struct shrinking *shrinking)
{
    if (shrinking->error || shrinking->pool->work > shrinking->work_limit ||
        pool_is_late(shrinking->pool, LATE_SECONDS))
        return false;
    const int result = shrinking->test(&shrinking->attempt, shrinking->context);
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

/* A line or an item of a list, whatever its length, runs from one sign to another of its kind. */
static bool drop_items(struct shrinking *shrinking)
{
    enum { ITEM_MAX = 32, SIGNS_MAX = 4 };
    const struct pattern *best = shrinking->best;
    bool has_changed = false;
    for (size_t at = 0; at < best->length; at++) {
        const uint16_t sign = best->symbols[at];
        if (sign >= PATTERN_BORDER || isalnum(sign))
            continue;
        for (size_t length = 2, signs = 0;
             length <= ITEM_MAX && at + length < best->length && signs < SIGNS_MAX; length++) {
            if (best->symbols[at + length] != sign)
                continue;
            signs++;
            has_changed |= try_without(shrinking, at, length);
        }
    }
    return has_changed;
}

/* A name that must match another, as in a closing tag, can be cut only in all places at once. */
static bool shorten_names(struct shrinking *shrinking)
{
    const struct pattern *best = shrinking->best;
    bool has_changed = false;
    for (size_t at = 0, length = 0; at < best->length; at += length + 1) {
        for (length = 0; at + length < best->length &&
                         best->symbols[at + length] < PATTERN_BORDER &&
                         isalpha(best->symbols[at + length]);)
            length++;
        size_t places = 0;
        shrinking->attempt.length = 0;
        for (size_t i = 0; length > 1 && i < best->length; i++) {
            pattern_add(&shrinking->attempt, best->symbols[i]);
            if (i + length <= best->length &&
                memcmp(best->symbols + i, best->symbols + at, length * sizeof(*best->symbols)) == 0)
                places++, i += length - 1;
        }
        has_changed |= places > 1 && accept_attempt(shrinking);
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

/* Where a person would start a repeated part: with a line, a bracket, or an item of a list. */
static size_t find_natural_start(const uint16_t *part, size_t length)
{
    static const struct {
        const char *signs;
        size_t distance; /* from the sign to the start */
    } marks[] = {{"\n", 1}, {"<([{", 0}, {",;", 1}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        for (size_t start = 0; start < length; start++) {
            const uint16_t symbol = part[(start + length - marks[i].distance) % length];
            if (symbol && symbol < PATTERN_BORDER && strchr(marks[i].signs, symbol))
                return start;
        }
    }
    return 0;
}

static void add_once(struct pattern *out, const uint16_t *symbols, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pattern_add(out, symbols[i] == PATTERN_COUNTER ? 'a' : symbols[i]);
}

/* Tries the first or the last symbols of the part from `open` to `close` standing once. */
static bool try_outside(struct shrinking *shrinking, size_t open, size_t close, size_t first,
                        size_t last)
{
    const struct pattern *best = shrinking->best;
    struct pattern *attempt = &shrinking->attempt;
    attempt->length = 0;
    pattern_splice(attempt, 0, 0, best->symbols, open);
    add_once(attempt, best->symbols + open + 1, first);
    pattern_add(attempt, PATTERN_BORDER);
    pattern_splice(attempt, attempt->length, 0, best->symbols + open + 1 + first,
                   close - open - 1 - first - last);
    pattern_add(attempt, PATTERN_BORDER);
    add_once(attempt, best->symbols + close - last, last);
    pattern_splice(attempt, attempt->length, 0, best->symbols + close + 1,
                   best->length - close - 1);
    return accept_attempt(shrinking);
}

/* A long repeated part may hold a header or a closing part that is needed only once. */
static bool narrow_repeats(struct shrinking *shrinking)
{
    enum { LONG_PART = 12 };
    const struct pattern *best = shrinking->best;
    for (size_t open = 0, close = 0; (open = pattern_part_end(best, open)) < best->length;
         open = close + 1) {
        close = pattern_part_end(best, open + 1);
        for (size_t count = close - open > LONG_PART && close < best->length ? close - open - 2 : 0;
             count; count--)
            if (try_outside(shrinking, open, close, count, 0) ||
                try_outside(shrinking, open, close, 0, count))
                return true;
    }
    return false;
}

/* Repeats of xy are x, then repeats of yx, then y. */
static bool turn_repeats(struct shrinking *shrinking)
{
    const struct pattern *best = shrinking->best;
    struct pattern *attempt = &shrinking->attempt;
    bool has_changed = false;
    for (size_t open = 0, close = 0; (open = pattern_part_end(best, open)) < best->length;
         open = close + 1) {
        close = pattern_part_end(best, open + 1);
        const uint16_t *part = best->symbols + open + 1;
        const size_t length = close - open - 1, start = find_natural_start(part, length);
        if (!start || close == best->length)
            continue;
        attempt->length = 0;
        pattern_splice(attempt, 0, 0, best->symbols, open);
        add_once(attempt, part, start);
        pattern_add(attempt, PATTERN_BORDER);
        for (size_t i = 0; i < length; i++)
            pattern_add(attempt, part[(start + i) % length]);
        pattern_add(attempt, PATTERN_BORDER);
        add_once(attempt, part + start, length - start);
        pattern_splice(attempt, attempt->length, 0, best->symbols + close + 1,
                       best->length - close - 1);
        if (accept_attempt(shrinking))
            has_changed = true, close += start;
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

int shrink(struct pattern *pattern, const struct pool *pool, shrink_test *test, void *context)
{
    struct shrinking shrinking = {pattern, {0}, test, context, pool, pool->work + WORK_MAX};
    for (bool has_changed = true, has_turned = false; has_changed;) {
        has_changed = drop_repeats(&shrinking);
        has_changed |= drop_symbols(&shrinking);
        has_changed |= drop_items(&shrinking);
        has_changed |= shorten_names(&shrinking);
        has_changed |= make_plain(&shrinking);
        has_changed = has_changed || narrow_repeats(&shrinking);
        /* It makes the pattern longer for a while, so doing it again might never end. */
        if (!has_changed && !has_turned)
            has_changed = has_turned = turn_repeats(&shrinking);
    }
    pattern_free(&shrinking.attempt);
    return shrinking.error;
}
