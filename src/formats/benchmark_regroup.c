#include "formats/benchmark_regroup.h"

#include <stdlib.h>

#include "formats/benchmark_json.h"
#include "util/number.h"
#include "util/text.h"

/*
 * A pytest id does not name its parameters. A number up to this may be threads, a level or a seed,
 * which a reader would not take for the size however large it is.
 */
enum { SETTING_MAX = 64 };

/* A name with its file has the mark also for a parameter that is named like a size. */
static bool is_pytest_name(const char *name)
{
    return text_after(name, "test") && text_ends_with(name, "]") && !strstr(name, "::");
}

/* Where the size stood, if that is the end of a part of a path or of an id. */
static const char *find_mark(const struct series *series)
{
    const char *mark = series->sizes && !series->alias ? strstr(series->name, SIZE_MARK) : NULL;
    const char *ends = mark && is_pytest_name(series->name) ? "-]" : "/,";
    return mark && strchr(ends, mark[strlen(SIZE_MARK)]) ? mark : NULL;
}

/* Today's series for one sample, with its size. It is the same if the size is still that number. */
static char *place_sample(double *size, const struct series *series, const char *mark)
{
    const struct number_text digits = number_exact(*size);
    /* A Go package's path has no arguments. */
    const char *function = strstr(series->name, ".Benchmark");
    const char *start = function && function < mark ? function : series->name;
    char *prefix = xstrndup(series->name, (size_t)(start - series->name));
    char *text =
        xformat("%.*s%s%s", (int)(mark - start), start, digits.text, mark + strlen(SIZE_MARK));
    struct benchmark_name name = {text, prefix, prefix};
    const bool is_pytest = is_pytest_name(series->name);
    if (is_pytest)
        pytest_split_id(&name, NULL);
    else
        benchmark_name_split_path(&name, benchmark_run_options);
    const size_t chosen = benchmark_name_choose_size(&name);
    struct buffer out = {0};
    if (name.number_count > 1 && (!is_pytest || name.numbers[chosen].value > SETTING_MAX)) {
        benchmark_name_add_long(&out, &name, chosen);
        *size = name.numbers[chosen].value;
    } else {
        buffer_add_text(&out, series->name);
    }
    free(prefix);
    free(text);
    return buffer_detach(&out);
}

/* Adds the samples to `moved`, and returns whether any of them has another series there. */
static bool move_samples(struct profile *moved, const struct series *series, const char *mark)
{
    bool has_moved = false;
    for (size_t i = 0; i < series->count; i++) {
        double size = series->sizes[i];
        char *name = place_sample(&size, series, mark);
        struct series *target = profile_series(moved, name, series->metric, series->unit);
        target->traits = series->traits;
        target->is_summary |= series->is_summary;
        series_add_sized(target, size, series->values[i]);
        has_moved |= !text_equal(name, series->name);
        free(name);
    }
    return has_moved;
}

/* BM_sort/$size has that name only beside a plain BM_sort, and must go on when that one goes. */
static void add_alias(struct profile *profile, struct series *series)
{
    if (!find_mark(series) || !text_ends_with(series->name, "/" SIZE_MARK))
        return;
    char *stem = xstrndup(series->name, strlen(series->name) - strlen("/" SIZE_MARK));
    const struct series *plain =
        profile_find_series(profile, &(struct series){stem, series->metric, series->unit});
    if (plain && !plain->sizes)
        profile_set_alias(profile, series, stem);
    free(stem);
}

bool benchmark_regroup(struct profile *profile)
{
    struct profile moved = {0};
    bool has_moved = false;
    if (!text_equal(profile->header.collector, "import"))
        return false;
    for (size_t i = 0; i < profile->series_count; i++) {
        add_alias(profile, &profile->series[i]);
        const char *mark = find_mark(&profile->series[i]);
        has_moved |= mark && move_samples(&moved, &profile->series[i], mark);
    }
    for (size_t i = 0; has_moved && i < profile->series_count; i++) {
        struct series *series = &profile->series[i];
        const struct series *now = profile_find_series(&moved, series);
        if (find_mark(series) && !(now && series_same_samples(now, series)))
            series_clear_samples(series);
    }
    for (size_t i = 0; has_moved && i < moved.series_count; i++) {
        const struct series *from = &moved.series[i];
        struct series *series = profile_series(profile, from->name, from->metric, from->unit);
        if (!series->count) {
            series_free(series);
            series_copy(series, from);
        }
    }
    if (has_moved)
        profile_reindex(profile);
    profile_free(&moved);
    return has_moved;
}
