/* Scores the growth rule on a folder of `size,time_ns` files and the truth.tsv that lists them. */
#ifndef PERF_BENCH_GROWTH_TALLY_H
#define PERF_BENCH_GROWTH_TALLY_H

#include <stdio.h>
#include <stdlib.h>

#include "profile/series.h"
#include "rivals.h"
#include "stats/growth.h"
#include "util/error.h"
#include "util/file.h"
#include "util/number.h"

enum { TALLY_FILE_MAX = 1 << 26 };

struct tally {
    size_t series, right, in_top_two;
    size_t right_by_rival[RIVAL_COUNT];
};

/* Adds the first two cells of each row after the heading. */
static inline int tally_read_pairs(struct strlist *pairs, const char *folder, const char *name,
                                   char separator)
{
    char *path = path_join(folder, name);
    struct buffer text = {0};
    struct strlist rows = {0};
    int result = file_read(&text, path, TALLY_FILE_MAX);
    strlist_split(&rows, buffer_text(&text), text.length, '\n');
    for (size_t i = 1; i < rows.count && !result; i++) {
        struct strlist cells = {0};
        strlist_split(&cells, rows.items[i], strlen(rows.items[i]), separator);
        if (cells.count >= 2) {
            strlist_add(pairs, cells.items[0]);
            strlist_add(pairs, cells.items[1]);
        } else {
            result = error_set("%s:%zu: expected two columns", path, i + 1);
        }
        strlist_free(&cells);
    }
    strlist_free(&rows);
    buffer_free(&text);
    free(path);
    return result;
}

static inline int tally_read_series(struct series *series, const char *folder, const char *name)
{
    struct strlist pairs = {0};
    int result = tally_read_pairs(&pairs, folder, name, ',');
    for (size_t i = 0; i < pairs.count && !result; i += 2) {
        double size;
        double value;
        if (number_parse_real(&size, pairs.items[i]) &&
            number_parse_real(&value, pairs.items[i + 1]))
            series_add_sized(series, size, value);
        else
            result = error_set("%s:%zu: expected two numbers", name, i / 2 + 2);
    }
    strlist_free(&pairs);
    return result;
}

/* Returns the class that the rule names. */
static inline const struct model_kind *
tally_series(struct tally *tally, const struct series *series, const struct model_kind *truth)
{
    struct points points;
    struct bins bins;
    points_init(&points, series->sizes, series->values, series->count);
    bins_make(&bins, &points, BAND_TYPICAL_COST);
    bins_note_nanoseconds(&bins);
    const struct growth_verdict verdict = growth_classify(&bins, MODEL_SET_ALL);
    tally->series++;
    tally->right += verdict.winner == truth;
    tally->in_top_two += verdict.winner == truth || verdict.runner_up == truth;
    for (size_t i = 0; i < RIVAL_COUNT; i++)
        tally->right_by_rival[i] += rivals[i].classify(&points) == truth;
    points_free(&points);
    return verdict.winner;
}

/* Also prints each miss. */
static inline int tally_folder(struct tally *tally, const char *folder)
{
    struct strlist pairs = {0};
    int result = tally_read_pairs(&pairs, folder, "truth.tsv", '\t');
    for (size_t i = 0; i < pairs.count && !result; i += 2) {
        const char *name = pairs.items[i];
        const struct model_kind *truth = model_find(pairs.items[i + 1]);
        struct series series = {0};
        result = truth ? tally_read_series(&series, folder, name)
                       : error_set("truth.tsv: '%s' is no class", pairs.items[i + 1]);
        const struct model_kind *named = result ? truth : tally_series(tally, &series, truth);
        if (named != truth)
            printf("  %s is %s, not %s\n", name, truth->name, named ? named->name : "unknown");
        series_free(&series);
    }
    strlist_free(&pairs);
    return result;
}

#endif
