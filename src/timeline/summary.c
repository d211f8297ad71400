#include "timeline/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "profile/conditions.h"
#include "profile/function_floor.h"
#include "util/bytes.h"
#include "util/hash.h"
#include "util/order.h"
#include "util/text.h"

static void encode_traits(struct buffer *out, const struct traits *traits)
{
    const uint64_t words[] = {traits->noise, traits->scope, traits->higher_is_better,
                              traits->is_detail, traits->is_always_judged};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        bytes_add_varint(out, words[i]);
    bytes_add_double(out, traits->threshold);
    bytes_add_double(out, traits->floor);
    bytes_add_string(out, traits->follows);
}

static void decode_traits(struct traits *out, struct byte_reader *reader)
{
    out->noise = (enum noise)(bytes_read_varint(reader) % (NOISE_NONE + 1));
    out->scope = (enum scope)(bytes_read_varint(reader) % (SCOPE_NONE + 1));
    out->higher_is_better = bytes_read_varint(reader);
    out->is_detail = bytes_read_varint(reader);
    out->is_always_judged = bytes_read_varint(reader);
    out->threshold = bytes_read_double(reader);
    out->floor = bytes_read_double(reader);
    text_copy_valid(out->follows, sizeof(out->follows), bytes_read_string(reader));
}

void summary_find_quartiles(double *lower, double *upper, const struct series *series)
{
    double *values =
        xmemdup(series->sizes ? series->sizes : series->values, series->count, sizeof(*values));
    const double least_size = order_quantile(
        values, series->count, series_is_dense(series) ? SIZE_MEDIANS_DENSE_SHARE : 1);
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++)
        if (!series->sizes || series->sizes[i] >= least_size)
            values[count++] = series->values[i];
    *lower = order_quantile(values, count, 0.25);
    *upper = order_quantile(values, count, 0.75);
    free(values);
}

char *summary_series_id(uint64_t key, const struct series *series)
{
    return xformat("%" PRIx64, hash_text(hash_text(hash_text(key, series->name), series->metric),
                                         series->unit));
}

static void encode_pairings(struct buffer *out, const struct series *series, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct pairing *pairing = &series->pairings[i];
        const double error = log(pairing->high / pairing->low) / 2;
        bytes_add_string(out, pairing->base);
        bytes_add_varint(out, pairing->verdict);
        bytes_add_varint(out, pairing->is_identical);
        bytes_add_varint(out, pairing->is_tie);
        bytes_add_double(out, pairing->ratio);
        bytes_add_double(out, pairing->threshold);
        bytes_add_double(out, isfinite(error) ? fabs(error) : 0);
        bytes_add_double(out, pairing->size);
    }
}

static void decode_pairings(struct series_summary *out, struct byte_reader *reader)
{
    for (size_t i = 0; i < out->pairing_count; i++) {
        struct pairing_summary *pairing = &out->pairings[i];
        pairing->base = bytes_read_string(reader);
        pairing->verdict = (enum verdict)(bytes_read_varint(reader) % VERDICT_COUNT);
        pairing->is_identical = bytes_read_varint(reader);
        pairing->is_tie = bytes_read_varint(reader);
        pairing->ratio = bytes_read_double(reader);
        pairing->threshold = (float)bytes_read_double(reader);
        pairing->error = (float)bytes_read_double(reader);
        pairing->size = bytes_read_double(reader);
    }
}

static void encode_series(struct buffer *out, uint64_t key, const struct series *series,
                          const struct function_floors *floors)
{
    struct size_median points[SIZE_MEDIANS_MAX];
    const size_t count = series_size_medians(points, series);
    const double floor = count ? function_floor(floors, series, points[0].median) : 0;
    const bool is_slight =
        series->traits.scope == SCOPE_FUNCTION && floor > 0 && points[0].median < floor;
    char *id = summary_series_id(key, series);
    bytes_add_string(out, id);
    free(id);
    const struct series aliased = {series->alias, series->metric, series->unit};
    id = series->alias ? summary_series_id(key, &aliased) : NULL;
    bytes_add_string(out, id);
    free(id);
    bytes_add_string(out, series->name);
    bytes_add_string(out, series->metric);
    bytes_add_string(out, series->unit);
    bytes_add_string(out, series->growth.class_name);
    bytes_add_double(out, *series->growth.class_name ? series->growth.exponent : NAN);
    encode_traits(out, &series->traits);
    bytes_add_varint(out, is_slight);
    double lower = 0, upper = 0;
    summary_find_quartiles(&lower, &upper, series);
    bytes_add_double(out, lower);
    bytes_add_double(out, upper);
    const size_t pairing_count =
        series->pairing_count < UINT16_MAX ? series->pairing_count : UINT16_MAX;
    bytes_add_varint(out, count);
    bytes_add_varint(out, pairing_count);
    encode_pairings(out, series, pairing_count);
    for (size_t i = 0; i < count; i++) {
        bytes_add_double(out, points[i].size);
        bytes_add_double(out, points[i].median);
    }
}

static void encode_profile(struct buffer *out, const struct profile *profile)
{
    const struct profile_header *header = &profile->header;
    char *conditions = conditions_text(header);
    const char *const strings[] = {
        conditions,       header->job,    header->collector,      header->machine,
        header->compiler, header->kernel, profile->outcome.reason};
    const uint64_t key = profile_key(header);
    bytes_add_u64(out, key);
    bytes_add_u64(out, hash_text(HASH_START, header->id));
    bytes_add_varint(out, header->is_one_off);
    bytes_add_varint(out, header->commit != NULL);
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        bytes_add_string(out, strings[i]);
    free(conditions);
    bytes_add_varint(out, profile->outcome.kind);
    size_t filled = 0;
    for (size_t i = 0; i < profile->series_count; i++)
        filled += profile->series[i].count > 0;
    bytes_add_varint(out, filled);
    struct function_floors floors;
    function_floors_init(&floors, profile);
    for (size_t i = 0; i < profile->series_count; i++)
        if (profile->series[i].count)
            encode_series(out, key, &profile->series[i], &floors);
    function_floors_free(&floors);
}

void summary_encode(struct buffer *out, const struct profile *profiles, size_t count)
{
    bytes_add_varint(out, count);
    for (size_t i = 0; i < count; i++)
        encode_profile(out, &profiles[i]);
}

static void decode_series(struct series_summary *out, struct byte_reader *reader)
{
    out->id = bytes_read_string(reader);
    out->alias_id = bytes_read_string(reader);
    out->name = bytes_read_string(reader);
    out->metric = bytes_read_string(reader);
    out->unit = bytes_read_string(reader);
    out->class_name = bytes_read_string(reader);
    out->exponent = bytes_read_double(reader);
    out->since_ratio = NAN;
    decode_traits(&out->traits, reader);
    out->is_slight = bytes_read_varint(reader);
    out->lower_quartile = bytes_read_double(reader);
    out->upper_quartile = bytes_read_double(reader);
    out->point_count = (uint32_t)bytes_read_count(reader);
    out->pairing_count = (uint16_t)bytes_read_count(reader);
    out->points = xcalloc(1, out->point_count * sizeof(*out->points) +
                                 out->pairing_count * sizeof(*out->pairings));
    out->pairings = (void *)(out->points + out->point_count);
    decode_pairings(out, reader);
    reader->failed |= out->point_count == 0;
    for (size_t i = 0; i < out->point_count; i++) {
        out->points[i].size = bytes_read_double(reader);
        out->points[i].median = bytes_read_double(reader);
    }
}

static void decode_profile(struct profile_summary *out, struct byte_reader *reader)
{
    const char **const strings[] = {&out->conditions, &out->job,    &out->collector, &out->machine,
                                    &out->compiler,   &out->kernel, &out->reason};
    out->key = bytes_read_u64(reader);
    out->stamp = bytes_read_u64(reader);
    out->is_one_off = bytes_read_varint(reader);
    out->has_commit = bytes_read_varint(reader);
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = bytes_read_string(reader);
    const uint64_t outcome = bytes_read_varint(reader);
    out->outcome = outcome <= OUTCOME_TIMEOUT ? (enum outcome_kind)outcome : OUTCOME_FAILED;
    out->series_count = bytes_read_count(reader);
    out->series = xcalloc(out->series_count, sizeof(*out->series));
    for (size_t i = 0; i < out->series_count && !reader->failed; i++)
        decode_series(&out->series[i], reader);
}

bool summary_decode(struct commit_summary *out, const void *bytes, size_t length)
{
    *out = (struct commit_summary){.bytes = xmemdup(bytes, length, 1)};
    struct byte_reader reader = bytes_reader(out->bytes, length);
    out->count = bytes_read_count(&reader);
    out->profiles = xcalloc(out->count, sizeof(*out->profiles));
    for (size_t i = 0; i < out->count && !reader.failed; i++)
        decode_profile(&out->profiles[i], &reader);
    return !reader.failed && !reader.left;
}

void summary_make(struct commit_summary *out, const struct profile *profiles, size_t count)
{
    struct buffer bytes = {0};
    summary_encode(&bytes, profiles, count);
    summary_decode(out, bytes.data, bytes.length);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0, place = 0; j < profiles[i].series_count; j++)
            if (profiles[i].series[j].count)
                out->profiles[i].series[place++].traits.ruling =
                    profiles[i].series[j].traits.ruling;
    buffer_free(&bytes);
}

static void intern_each(struct names *strings, const char **const *texts)
{
    for (; *texts; texts++)
        **texts = names_keep(strings, **texts);
}

void summary_intern(struct commit_summary *summary, struct names *strings)
{
    for (size_t i = 0; i < summary->count; i++) {
        struct profile_summary *profile = &summary->profiles[i];
        intern_each(strings,
                    (const char **const[]){&profile->conditions, &profile->job, &profile->collector,
                                           &profile->machine, &profile->compiler, &profile->kernel,
                                           &profile->reason, NULL});
        for (size_t j = 0; j < profile->series_count; j++) {
            struct series_summary *series = &profile->series[j];
            intern_each(strings, (const char **const[]){&series->id, &series->alias_id,
                                                        &series->name, &series->metric,
                                                        &series->unit, &series->class_name, NULL});
            for (size_t k = 0; k < series->pairing_count; k++)
                series->pairings[k].base = names_keep(strings, series->pairings[k].base);
        }
    }
    replace_string(&summary->bytes, NULL);
}

void summary_free_series(struct series_summary *series)
{
    free(series->points);
}

void summary_free_profile(struct profile_summary *profile)
{
    for (size_t i = 0; i < profile->series_count; i++)
        summary_free_series(&profile->series[i]);
    free(profile->series);
}

void summary_free(struct commit_summary *summary)
{
    for (size_t i = 0; i < summary->count; i++)
        summary_free_profile(&summary->profiles[i]);
    free(summary->profiles);
    free(summary->bytes);
    *summary = (struct commit_summary){0};
}

const struct profile_summary *summary_find_profile(const struct commit_summary *summary,
                                                   uint64_t key)
{
    for (size_t i = 0; i < summary->count; i++)
        if (summary->profiles[i].key == key)
            return &summary->profiles[i];
    return NULL;
}

bool summary_is_named_after_job(const struct profile_summary *profile,
                                const struct series_summary *series)
{
    const char *rest = text_after(profile->job, series->name);
    return rest && (!*rest || *rest == '[');
}

static bool shares_alias(const struct series_summary *left, const struct series_summary *right)
{
    return text_equal(*left->alias_id ? left->alias_id : left->id,
                      *right->alias_id ? right->alias_id : right->id) &&
           isnan(left->points->size) == isnan(right->points->size);
}

const struct series_summary *summary_find_series(const struct profile_summary *profile,
                                                 const struct series_summary *like,
                                                 size_t likely_place)
{
    /* BM_sort may be the name of one benchmark, and the alias of BM_sort/$size beside it. */
    const struct series_summary *named = NULL;
    for (size_t i = 0; i < profile->series_count && !named; i++) {
        const struct series_summary *series =
            &profile->series[(likely_place + i) % profile->series_count];
        named = text_equal(series->id, like->id) ? series : NULL;
    }
    if (named && isnan(named->points->size) == isnan(like->points->size))
        return named;
    for (size_t i = 0; i < profile->series_count; i++)
        if (shares_alias(&profile->series[i], like))
            return &profile->series[i];
    return named;
}

bool summary_is_unlike(const struct profile_summary *old, const struct profile_summary *new)
{
    char *difference = conditions_difference(old->conditions, new->conditions);
    const bool differs = difference != NULL;
    free(difference);
    return differs;
}

const struct series_summary *summary_find_leader(const struct profile_summary *profile,
                                                 const struct series_summary *series)
{
    for (size_t i = 0; *series->traits.follows && i < profile->series_count; i++)
        if (text_equal(profile->series[i].metric, series->traits.follows) &&
            text_equal(profile->series[i].name, series->name))
            return &profile->series[i];
    return NULL;
}

double summary_ratio(const struct series_summary *old, const struct series_summary *new)
{
    struct size_median before;
    struct size_median after;
    if (!size_medians_match(&before, &after, old->points, old->point_count, new->points,
                            new->point_count))
        return NAN;
    if (before.median == after.median)
        return 1;
    return before.median > 0 && after.median >= 0 ? after.median / before.median : NAN;
}

struct limit_facts summary_limit_facts(const struct series_summary *series)
{
    return (struct limit_facts){&series->traits,        series->points,         series->point_count,
                                series->lower_quartile, series->upper_quartile, series->class_name,
                                series->exponent,       series->since_ratio};
}
