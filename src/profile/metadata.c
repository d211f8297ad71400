#include "profile/metadata.h"

#include <cJSON.h>
#include <math.h>

#include "profile/one_off.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

enum field_type {
    FIELD_TEXT,
    FIELD_NAME,
    FIELD_FLAG,
    FIELD_NUMBER,
    FIELD_AMOUNT /* not negative, and 0 when missing */,
    FIELD_CHOICE /* an enum, 0 when missing or unknown */,
    FIELD_STRINGS,
    FIELD_PAIRS,
};

struct field {
    const char *key;
    enum field_type type;
    size_t offset;
    const char *const *choices; /* ends in NULL */
};

_Static_assert((int)TRAITS_METRIC_MAX == (int)MODEL_NAME_MAX, "FIELD_NAME has one size");

static const char *const noise_names[] = {"unstated", "timing", "memory", "none", NULL};
static const char *const scope_names[] = {"run", "function", "allocations", "file", "none", NULL};

static const struct field header_fields[] = {
    {"commit", FIELD_TEXT, offsetof(struct profile, header.commit)},
    {"job", FIELD_TEXT, offsetof(struct profile, header.job)},
    {"collector", FIELD_TEXT, offsetof(struct profile, header.collector)},
    {"method", FIELD_TEXT, offsetof(struct profile, header.method)},
    {"machine", FIELD_TEXT, offsetof(struct profile, header.machine)},
    {"parent", FIELD_TEXT, offsetof(struct profile, header.parent)},
    {"tree", FIELD_TEXT, offsetof(struct profile, header.tree)},
    {"variables", FIELD_PAIRS, offsetof(struct profile, header.variables)},
    {"command", FIELD_TEXT, offsetof(struct profile, header.command)},
    {"build", FIELD_TEXT, offsetof(struct profile, header.build)},
    {"env", FIELD_PAIRS, offsetof(struct profile, header.env)},
    {"input", FIELD_TEXT, offsetof(struct profile, header.input)},
    {"setup", FIELD_TEXT, offsetof(struct profile, header.setup)},
    {"options", FIELD_PAIRS, offsetof(struct profile, header.options)},
    {"compiler", FIELD_TEXT, offsetof(struct profile, header.compiler)},
    {"kernel", FIELD_TEXT, offsetof(struct profile, header.kernel)},
    {"conditions", FIELD_PAIRS, offsetof(struct profile, header.conditions)},
    {"one_off", FIELD_FLAG, offsetof(struct profile, header.is_one_off)},
    {"postprocessors", FIELD_STRINGS, offsetof(struct profile, header.postprocessors)},
    {"trial", FIELD_FLAG, offsetof(struct profile, header.is_trial)},
    {"reason", FIELD_TEXT, offsetof(struct profile, outcome.reason)},
    {"output", FIELD_TEXT, offsetof(struct profile, outcome.output)},
    {"warnings", FIELD_STRINGS, offsetof(struct profile, warnings)},
    {"failed_cases", FIELD_STRINGS, offsetof(struct profile, failed_cases)},
    {0},
};

static const struct field series_fields[] = {
    {"name", FIELD_TEXT, offsetof(struct series, name)},
    {"metric", FIELD_TEXT, offsetof(struct series, metric)},
    {"unit", FIELD_TEXT, offsetof(struct series, unit)},
    {"alias", FIELD_TEXT, offsetof(struct series, alias)},
    {"higher_is_better", FIELD_FLAG, offsetof(struct series, traits.higher_is_better)},
    {"summary", FIELD_FLAG, offsetof(struct series, is_summary)},
    {"detail", FIELD_FLAG, offsetof(struct series, traits.is_detail)},
    {"noise", FIELD_CHOICE, offsetof(struct series, traits.noise), noise_names},
    {"scope", FIELD_CHOICE, offsetof(struct series, traits.scope), scope_names},
    {"always_judged", FIELD_FLAG, offsetof(struct series, traits.is_always_judged)},
    {"includes_waiting", FIELD_FLAG, offsetof(struct series, traits.includes_waiting)},
    {"threshold", FIELD_AMOUNT, offsetof(struct series, traits.threshold)},
    {"floor", FIELD_AMOUNT, offsetof(struct series, traits.floor)},
    {"floor_metric", FIELD_NAME, offsetof(struct series, traits.floor_metric)},
    {"follows", FIELD_NAME, offsetof(struct series, traits.follows)},
    {"class", FIELD_NAME, offsetof(struct series, growth.class_name)},
    {"runner_up", FIELD_NAME, offsetof(struct series, growth.runner_up)},
    {"notes", FIELD_STRINGS, offsetof(struct series, growth.notes)},
    {"warnings", FIELD_STRINGS, offsetof(struct series, growth.warnings)},
    {0},
};

static const struct field curve_fields[] = {
    {"class", FIELD_NAME, offsetof(struct class_curve, name)},
    {"fixed", FIELD_NUMBER, offsetof(struct class_curve, fixed)},
    {"rise", FIELD_NUMBER, offsetof(struct class_curve, rise)},
    {"size", FIELD_NUMBER, offsetof(struct class_curve, size)},
    {"shape", FIELD_NUMBER, offsetof(struct class_curve, shape)},
    {"from", FIELD_NUMBER, offsetof(struct class_curve, from)},
    {"to", FIELD_NUMBER, offsetof(struct class_curve, to)},
    {0},
};

static const struct field prediction_fields[] = {
    {"size", FIELD_NUMBER, offsetof(struct prediction, size)},
    {"value", FIELD_NUMBER, offsetof(struct prediction, value)},
    {"low", FIELD_NUMBER, offsetof(struct prediction, low)},
    {"high", FIELD_NUMBER, offsetof(struct prediction, high)},
    {"extrapolated", FIELD_FLAG, offsetof(struct prediction, is_extrapolated)},
    {0},
};

static void write_field(struct json *json, const struct field *field, const void *value,
                        bool is_terse)
{
    const struct strlist *list = value;
    const char *name = value;
    switch (field->type) {
    case FIELD_TEXT:
        if (!is_terse || *(char *const *)value)
            json_text(json, field->key, *(char *const *)value);
        break;
    case FIELD_NAME:
        if (!is_terse || *name)
            json_text(json, field->key, *name ? name : NULL);
        break;
    case FIELD_FLAG:
        if (!is_terse || *(const bool *)value)
            json_bool(json, field->key, *(const bool *)value);
        break;
    case FIELD_NUMBER:
    case FIELD_AMOUNT:
        if (!is_terse || *(const double *)value != 0)
            json_number(json, field->key, *(const double *)value);
        break;
    case FIELD_CHOICE:
        if (!is_terse || *(const int *)value)
            json_text(json, field->key, field->choices[*(const int *)value]);
        break;
    case FIELD_STRINGS:
    case FIELD_PAIRS:
        if (!is_terse || list->count)
            (field->type == FIELD_PAIRS ? json_pairs : json_strings)(json, field->key, list);
        break;
    }
}

static void write_fields(struct json *json, const struct field *fields, const void *record,
                         bool is_terse)
{
    for (; fields->key; fields++)
        write_field(json, fields, (const char *)record + fields->offset, is_terse);
}

static void read_list(struct strlist *list, const cJSON *items, bool as_pairs)
{
    for (const cJSON *item = items ? items->child : NULL; item; item = item->next) {
        if (!cJSON_IsString(item))
            continue;
        if (!as_pairs)
            strlist_add(list, item->valuestring);
        else if (item->string)
            strlist_take(list, xformat("%s=%s", item->string, item->valuestring));
    }
}

static int find_choice(const char *const *choices, const char *text)
{
    for (int i = 0; choices[i]; i++)
        if (text_equal(choices[i], text))
            return i;
    return 0;
}

static void read_fields(void *record, const struct field *fields, const cJSON *object)
{
    for (; fields->key; fields++) {
        void *value = (char *)record + fields->offset;
        const cJSON *member = metadata_member(object, fields->key);
        const char *text = cJSON_GetStringValue(member);
        if (fields->type == FIELD_TEXT)
            replace_string(value, text);
        else if (fields->type == FIELD_NAME)
            text_copy_valid(value, MODEL_NAME_MAX, text ? text : "");
        else if (fields->type == FIELD_FLAG)
            *(bool *)value = cJSON_IsTrue(member);
        else if (fields->type == FIELD_NUMBER)
            *(double *)value = metadata_number(object, fields->key);
        else if (fields->type == FIELD_AMOUNT)
            *(double *)value = fmax(metadata_number(object, fields->key), 0);
        else if (fields->type == FIELD_CHOICE)
            *(int *)value = find_choice(fields->choices, text);
        else
            read_list(value, member, fields->type == FIELD_PAIRS);
    }
}

const cJSON *metadata_member(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *metadata_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(metadata_member(object, key));
}

static double number_of(const cJSON *item)
{
    return cJSON_IsNumber(item) && isfinite(item->valuedouble) ? item->valuedouble : NAN;
}

double metadata_number(const cJSON *object, const char *key)
{
    return number_of(metadata_member(object, key));
}

static int64_t read_whole(const cJSON *object, const char *key)
{
    const double value = metadata_number(object, key);
    return number_is_whole(value) ? (int64_t)value : 0;
}

void metadata_write_header(struct json *json, const struct profile *profile, bool is_terse)
{
    write_fields(json, header_fields, profile, is_terse);
    if (is_terse && !profile->header.is_one_off && one_off_is_likely(&profile->header))
        json_bool(json, "one_off", false);
    json_text(json, "outcome", outcome_name(profile->outcome.kind));
    json_int(json, "commit_time", profile->header.commit_time);
    /* Nanoseconds since 1970 are past what JSON readers keep exact. */
    json_int(json, "time_us", profile->header.time_ns / 1000);
}

int metadata_read_header(struct profile *profile, const cJSON *object)
{
    struct profile_header *header = &profile->header;
    read_fields(profile, header_fields, object);
    header->commit_time = read_whole(object, "commit_time");
    header->time_ns = read_whole(object, "time_us") * 1000;
    if (!header->job || !header->collector)
        return error_set("it names no job or no collector");
    if (!cJSON_IsBool(metadata_member(object, "one_off")))
        header->is_one_off = one_off_is_likely(header);
    if (!outcome_parse(&profile->outcome.kind, metadata_text(object, "outcome")))
        return error_set("its outcome is missing or unknown");
    if (profile->outcome.kind != OUTCOME_OK && !profile->outcome.reason)
        profile->outcome.reason = xstrdup(outcome_name(profile->outcome.kind));
    return 0;
}

static void write_records(struct json *json, const char *key, const struct field *fields,
                          const void *records, size_t count, size_t record_size)
{
    json_open_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_open_object(json, NULL);
        write_fields(json, fields, (const char *)records + i * record_size, false);
        json_close_object(json);
    }
    json_close_array(json);
}

void metadata_write_series(struct json *json, const struct series *series, bool is_terse)
{
    const struct growth *growth = &series->growth;
    write_fields(json, series_fields, series, is_terse);
    pairings_write(json, series);
    const double exponent = *growth->class_name ? growth->exponent : NAN;
    if (!is_terse || isfinite(exponent))
        json_number(json, "exponent", exponent);
    if (!is_terse || growth->curve_count)
        write_records(json, "curves", curve_fields, growth->curves, growth->curve_count,
                      sizeof(*growth->curves));
    if (!is_terse || growth->prediction_count)
        write_records(json, "predictions", prediction_fields, growth->predictions,
                      growth->prediction_count, sizeof(*growth->predictions));
    if (is_terse && !series->growth.model_count)
        return;
    json_open_array(json, "models");
    for (size_t i = 0; i < series->growth.model_count; i++) {
        const struct model *model = &series->growth.models[i];
        json_open_object(json, NULL);
        json_text(json, "model", model->name);
        json_open_array(json, "coefficients");
        for (size_t j = 0; j < model->coefficient_count; j++)
            json_number(json, NULL, model->coefficients[j]);
        json_close_array(json);
        json_number(json, "r2", model->r2);
        json_number(json, "from", model->from);
        json_number(json, "to", model->to);
        json_close_object(json);
    }
    json_close_array(json);
}

static void read_model(struct growth *growth, const cJSON *object)
{
    const char *name = metadata_text(object, "model");
    const cJSON *coefficients = metadata_member(object, "coefficients");
    if (!name || !coefficients)
        return;
    struct model *model = growth_add_model(growth, name);
    for (const cJSON *item = coefficients->child;
         item && model->coefficient_count < MODEL_COEFFICIENTS_MAX; item = item->next)
        model->coefficients[model->coefficient_count++] = number_of(item);
    model->r2 = metadata_number(object, "r2");
    model->from = metadata_number(object, "from");
    model->to = metadata_number(object, "to");
}

static const cJSON *first_item(const cJSON *object, const char *key)
{
    const cJSON *items = metadata_member(object, key);
    return items ? items->child : NULL;
}

static void read_growth(struct growth *growth, const cJSON *object)
{
    growth->exponent = metadata_number(object, "exponent");
    for (const cJSON *item = first_item(object, "models"); item; item = item->next)
        read_model(growth, item);
    for (const cJSON *item = first_item(object, "curves"); item; item = item->next)
        read_fields(ARRAY_PUSH(growth->curves, growth->curve_count, growth->curve_capacity),
                    curve_fields, item);
    for (const cJSON *item = first_item(object, "predictions"); item; item = item->next)
        read_fields(
            ARRAY_PUSH(growth->predictions, growth->prediction_count, growth->prediction_capacity),
            prediction_fields, item);
}

struct series *metadata_read_series(struct profile *profile, const cJSON *object)
{
    const char *name = metadata_text(object, "name");
    const char *metric = metadata_text(object, "metric");
    const char *unit = metadata_text(object, "unit");
    if (!name || !metric || !unit) {
        error_record("a series lacks its name, metric or unit");
        return NULL;
    }
    const size_t known = profile->series_count;
    struct series *series = profile_series(profile, name, metric, unit);
    if (profile->series_count == known) {
        error_record("the series %s (%s) is there twice", name, metric);
        return NULL;
    }
    read_fields(series, series_fields, object);
    profile_set_alias(profile, series, series->alias);
    read_growth(&series->growth, object);
    return pairings_read(series, metadata_member(object, "pairings")) < 0 ? NULL : series;
}
