#include "profile/pairing.h"

#include <cJSON.h>
#include <math.h>

#include "profile/metadata.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

static const char *const verdict_names[VERDICT_COUNT] = {[VERDICT_UNCHANGED] = "unchanged",
                                                         [VERDICT_IMPROVEMENT] = "improvement",
                                                         [VERDICT_UNKNOWN] = "unknown",
                                                         [VERDICT_REGRESSION] = "regression"};

const char *verdict_name(enum verdict verdict)
{
    return verdict_names[verdict];
}

static bool parse_verdict(enum verdict *out, const char *name)
{
    for (*out = 0; *out < VERDICT_COUNT; ++*out)
        if (text_equal(name, verdict_names[*out]))
            return true;
    return false;
}

void series_add_pairing(struct series *series, const struct pairing *pairing)
{
    *ARRAY_PUSH(series->pairings, series->pairing_count, series->pairing_capacity) = *pairing;
}

const struct pairing *series_find_pairing(const struct series *series, const char *base)
{
    for (size_t i = 0; i < series->pairing_count; i++)
        if (base ? text_equal(series->pairings[i].base, base) : !series->pairings[i].is_tie)
            return &series->pairings[i];
    return NULL;
}

static void write_known(struct json *json, const char *key, double value)
{
    if (isfinite(value))
        json_number(json, key, value);
}

void pairings_write(struct json *json, const struct series *series)
{
    if (!series->pairing_count)
        return;
    json_open_array(json, "pairings");
    for (size_t i = 0; i < series->pairing_count; i++) {
        const struct pairing *pairing = &series->pairings[i];
        json_open_object(json, NULL);
        json_text(json, "base", pairing->base);
        json_text(json, "verdict", verdict_name(pairing->verdict));
        write_known(json, "ratio", pairing->ratio);
        write_known(json, "low", pairing->low);
        write_known(json, "high", pairing->high);
        write_known(json, "threshold", pairing->threshold);
        write_known(json, "size", pairing->size);
        write_known(json, "old", pairing->old_value);
        write_known(json, "new", pairing->new_value);
        json_int(json, "pairs", (int64_t)pairing->pairs);
        if (pairing->is_identical)
            json_bool(json, "identical", true);
        if (pairing->is_by_counts)
            json_bool(json, "by_counts", true);
        if (pairing->is_tie)
            json_bool(json, "tie", true);
        json_close_object(json);
    }
    json_close_array(json);
}

static int read_pairing(struct series *series, const cJSON *item)
{
    const char *base = metadata_text(item, "base");
    const double pairs = metadata_member(item, "pairs") ? metadata_number(item, "pairs") : 0;
    struct pairing pairing = {
        .ratio = metadata_number(item, "ratio"),
        .low = metadata_number(item, "low"),
        .high = metadata_number(item, "high"),
        .threshold = metadata_number(item, "threshold"),
        .size = metadata_number(item, "size"),
        .old_value = metadata_number(item, "old"),
        .new_value = metadata_number(item, "new"),
        .is_identical = cJSON_IsTrue(metadata_member(item, "identical")),
        .is_by_counts = cJSON_IsTrue(metadata_member(item, "by_counts")),
        .is_tie = cJSON_IsTrue(metadata_member(item, "tie")),
    };
    if (!base || strspn(base, "0123456789abcdef") != PAIRING_BASE_LENGTH ||
        base[PAIRING_BASE_LENGTH])
        return error_set("its 'base' must be the full id of a commit");
    if (!parse_verdict(&pairing.verdict, metadata_text(item, "verdict")))
        return error_set("its 'verdict' must be unchanged, improvement, unknown or regression");
    if (pairing.ratio < 0 || pairing.low < 0 || pairing.high < 0 || pairing.low > pairing.high ||
        pairing.threshold < 0)
        return error_set("its 'ratio', 'low', 'high' and 'threshold' must be 0 or more, and 'low' "
                         "at most 'high'");
    if (!number_is_whole(pairs) || pairs < 0)
        return error_set("its 'pairs' must be a whole number of 0 or more");
    if (pairing.is_identical && (pairing.verdict != VERDICT_UNCHANGED || pairing.ratio != 1))
        return error_set("it is 'identical', so it must be unchanged with a 'ratio' of 1");
    if (series_find_pairing(series, base) || (!pairing.is_tie && series_find_pairing(series, NULL)))
        return error_set("each pairing needs a 'base' of its own, and all but one must be a 'tie'");
    memcpy(pairing.base, base, PAIRING_BASE_LENGTH);
    pairing.pairs = (size_t)pairs;
    series_add_pairing(series, &pairing);
    return 0;
}

int pairings_read(struct series *series, const cJSON *list)
{
    if (!list || cJSON_IsNull(list))
        return 0;
    if (!cJSON_IsArray(list))
        return error_set("the 'pairings' of the series %s must be a list", series->name);
    for (const cJSON *item = list->child; item; item = item->next)
        if (read_pairing(series, item) < 0)
            return error_prefix("pairing %zu of the series %s", series->pairing_count + 1,
                                series->name);
    return 0;
}
