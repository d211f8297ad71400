#include "formats/csv_heading.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "util/strlist.h"
#include "util/text.h"

/* Lists of words have a blank on each side of each word. */
static const char size_words[] = " size sizes n elements elems items length len ";
static const char maybe_size_words[] = " x count input nodes keys rows records entries ";
static const char name_words[] = " name function func benchmark bench algorithm algo test case "
                                 "series label method implementation impl variant command job ";
static const char skip_words[] = " skip index idx id no nr row unnamed run trial rep repeat "
                                 "repetition iteration round sample seed date timestamp "
                                 "note notes comment comments remark remarks ";
static const char statistic_words[] =
    " mean median avg average min max minimum maximum p50 p75 p90 p95 p99 p999 ";
static const char deviation_words[] =
    " stddev stdev deviation sigma variance stderr \u03C3 \u00B1 ";
static const char gain_words[] =
    " throughput goodput tput thrpt bandwidth speed speedup efficiency "
    "fps qps rps tps iops bps kbps mbps gbps mips mops flops mflops gflops tflops ";
static const char cost_words[] = " time latency duration loss drops errors ";
static const char setting_words[] = " threads nthreads workers procs nprocs processes cores "
                                    "clients connections concurrency ";
static const char filler_words[] = " in of per op call value values amount y result execution exec "
                                   "running run taken used usage clock ";

/* The first that a heading has counts. */
static const struct {
    const char *words, *metric;
} metrics[] = {
    {" user ", "user"},
    {" sys system ", "system"},
    {" cpu ", "cpu"},
    {" rss maxrss ", "rss"},
    {" peak ", "peak"},
    {" instructions ", "instructions"},
    {" allocations allocs ", "allocations"},
    {" wall real elapsed walltime ", "wall"},
    {" time times t duration runtime latency ", "time"},
    {" memory mem ", "memory"},
};

static bool is_among(const char *word, const char *list)
{
    const size_t length = strlen(word);
    for (const char *at = list; length && at; at = strchr(at + 1, ' '))
        if (strncasecmp(at + 1, word, length) == 0 && at[1 + length] == ' ')
            return true;
    return false;
}

static bool has_word(const struct strlist *words, const char *list)
{
    for (size_t i = 0; i < words->count; i++)
        if (is_among(words->items[i], list))
            return true;
    return false;
}

/* Parts at punctuation, and in camelCase unless that cuts a unit such as KiB. "/" reads "per". */
static void split_words(struct strlist *words, const char *at)
{
    while (*at) {
        size_t length = strcspn(at, " \t\n_-.,:#/()[]");
        struct unit_conversion unit;
        char *word = xstrndup(at, length);
        for (size_t i = 1; i < length && !unit_find(&unit, word); i++)
            if (islower((unsigned char)at[i - 1]) && isupper((unsigned char)at[i]))
                length = i;
        if (length || *at == '/')
            strlist_take(words, length ? xstrndup(at, length) : xstrdup("per"));
        at += length ? length : 1;
        free(word);
    }
}

static const char *find_metric(const struct strlist *words)
{
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        if (has_word(words, metrics[i].words))
            return metrics[i].metric;
    return NULL;
}

static bool is_known_word(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        if (is_among(word, metrics[i].words))
            return true;
    return is_among(word, filler_words);
}

/* Outside brackets, "variant_b" has no bytes, and "min_time" and "time_ms_min" no minutes. */
static bool is_doubtful_unit(const struct strlist *words, size_t at, bool is_beside_maximum)
{
    if (!is_among(words->items[at], " min "))
        return is_among(words->items[at], " b h ") && !find_metric(words);
    struct unit_conversion unit;
    return is_beside_maximum ||
           !find_metric(&(struct strlist){.items = words->items, .count = at}) ||
           unit_find(&unit, words->items[at - 1]);
}

/* Takes the unit out of `words`. "MB/s" is a rate, but "time/s" and "ns/op" are times. */
static void take_unit(struct heading *out, struct strlist *words, bool is_bracketed,
                      bool is_beside_maximum)
{
    const char *metric = find_metric(words);
    for (size_t i = words->count; i-- > 0;) {
        struct unit_conversion unit;
        char *word = words->items[i];
        if (!unit_find(&unit, word) ||
            (!is_bracketed && is_doubtful_unit(words, i, is_beside_maximum)))
            continue;
        if (i && is_among(words->items[i - 1], " per ") &&
            !(i >= 2 && metric && is_known_word(words->items[i - 2]))) {
            out->is_rate = text_equal(unit.unit, "ns");
            if (out->is_rate)
                return;
            continue;
        }
        /* A heading that can have no slash writes MB/s as mb_s. */
        out->is_rate = i && is_among(word, " s sec ") &&
                       is_among(words->items[i - 1], " kb mb gb kib mib gib ops ");
        if (out->is_rate)
            return;
        out->conversion = unit;
        out->unit = xstrdup(unit.unit);
        *word = '\0';
        return;
    }
}

/* Reads a unit in brackets at the end, and cuts it off. */
static void take_bracketed_unit(struct heading *out, char *text)
{
    char *open = text_ends_with(text, ")")   ? strrchr(text, '(')
                 : text_ends_with(text, "]") ? strrchr(text, '[')
                                             : NULL;
    if (!open)
        return;
    struct strlist words = {0};
    split_words(&words, open);
    take_unit(out, &words, true, false);
    strlist_free(&words);
    if (out->is_rate)
        out->unit = xstrndup(open + 1, strlen(open) - 2);
    if (out->unit)
        *open = '\0';
}

static enum heading_kind find_kind(const struct heading *heading, const struct strlist *words)
{
    const bool is_time = text_equal(heading->unit, "ns") || heading->is_rate;
    const bool is_measure = is_time || (heading->metric && !has_word(words, " name id "));
    if (has_word(words, " date timestamp unnamed "))
        return HEADING_SKIP;
    if (!is_measure && has_word(words, size_words) && !has_word(words, " per "))
        return HEADING_SIZE;
    if (is_measure || heading->unit)
        return HEADING_VALUE;
    if (words->count == 1 && has_word(words, maybe_size_words))
        return HEADING_MAYBE_SIZE;
    if (words->count && is_among(words->items[words->count - 1], name_words))
        return HEADING_NAME;
    if (words->count && (is_among(words->items[words->count - 1], skip_words) ||
                         (has_word(words, skip_words) && has_word(words, " number num "))))
        return HEADING_SKIP;
    return words->count && !*heading->subject ? HEADING_VALUE : HEADING_UNKNOWN;
}

/* In std_sort_ms and sd_card_ms, the word is a part of what was measured. */
static void find_deviation(struct heading *heading, struct strlist *words)
{
    size_t last = words->count;
    while (last && (!*words->items[last - 1] || is_known_word(words->items[last - 1])))
        last--;
    const char *word = last ? words->items[last - 1] : "";
    const bool is_error = is_among(word, " dev err error ");
    heading->is_deviation =
        is_error ? has_word(words, " std standard st ") : is_among(word, deviation_words);
    heading->doubt = is_error ? DOUBT_ERROR : is_among(word, " std sd ") ? DOUBT_STD : DOUBT_NONE;
    if (heading->doubt == DOUBT_STD) /* so that the stem lacks it */
        *words->items[last - 1] = '\0';
}

/* The last telling word counts, as in "time_speedup" and "throughput_loss". */
static bool names_gain(const struct strlist *words)
{
    for (size_t i = words->count; i-- > 0 && !is_among(words->items[i], cost_words);)
        if (is_among(words->items[i], gain_words) ||
            (i && is_among(words->items[i - 1], " per ") && is_among(words->items[i], " min h ")))
            return true;
    return false;
}

bool heading_names_gain(const char *text)
{
    struct heading heading;
    heading_read(&heading, text, false);
    heading_free(&heading);
    return heading.is_gain;
}

static char *join_subject(const struct strlist *words, const char *left_out)
{
    struct strlist rest = {0};
    for (size_t i = 0; i < words->count; i++)
        if (*words->items[i] && !is_known_word(words->items[i]) &&
            !is_among(words->items[i], left_out))
            strlist_add(&rest, words->items[i]);
    char *subject = strlist_join(&rest, "_");
    strlist_free(&rest);
    return subject;
}

/* East Asian keyboards type full-width brackets. */
static void narrow_brackets(char *text)
{
    char *to = text;
    for (const char *at = text; *at;) {
        const char *after_open = text_after(at, "\uFF08");
        const char *after = after_open ? after_open : text_after(at, "\uFF09");
        if (after)
            *to++ = after_open ? '(' : ')';
        else
            *to++ = *at;
        at = after ? after : at + 1;
    }
    *to = '\0';
}

void heading_read(struct heading *out, const char *text, bool is_beside_maximum)
{
    enum { HEADING_LENGTH_MAX = 256 };
    struct strlist words = {0};
    char *copy = xstrndup(text, strnlen(text, HEADING_LENGTH_MAX));
    *out = (struct heading){0};
    narrow_brackets(copy);
    take_bracketed_unit(out, copy);
    split_words(&words, copy);
    if (!out->unit)
        take_unit(out, &words, false, is_beside_maximum);
    if (out->is_rate && !out->unit)
        out->unit = xstrdup(copy);
    out->metric = out->is_rate ? NULL : find_metric(&words);
    out->subject = join_subject(&words, " ");
    out->kind = find_kind(out, &words);
    out->is_gain = out->is_rate || (names_gain(&words) && !text_equal(out->unit, "ns"));
    out->is_setting = out->kind == HEADING_UNKNOWN && !out->is_gain && words.count <= 2 &&
                      is_among(words.count ? strlist_last(&words) : "", setting_words);
    find_deviation(out, &words);
    out->stem = join_subject(&words, statistic_words);
    out->is_statistic =
        out->is_deviation || has_word(&words, statistic_words) || has_word(&words, " score ");
    out->names_units = words.count && is_among(strlist_last(&words), " unit units ");
    strlist_free(&words);
    free(copy);
}

void heading_read_unit(struct heading *out, const char *cell)
{
    char *text = xformat("(%.80s)", cell);
    *out = (struct heading){0};
    take_bracketed_unit(out, text);
    if (!out->unit)
        out->unit = xstrndup(cell, strnlen(cell, 80));
    out->is_gain = heading_names_gain(cell);
    free(text);
}

void heading_free(struct heading *heading)
{
    free(heading->subject);
    free(heading->stem);
    free(heading->unit);
}
