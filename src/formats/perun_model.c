#include "formats/perun_model.h"

#include <math.h>
#include <stdlib.h>

#include "stats/model.h"
#include "util/number.h"

const char *perun_function_of(const cJSON *place)
{
    const char *name = cJSON_GetStringValue(place);
    name = name ? name
                : json_member_text_or(place, "function", json_member_text_or(place, "func", NULL));
    return name && *name ? name : "[unknown]";
}

void perun_owners_add(struct perun_owners *owners, const char *uid, struct perun_owner owner)
{
    const size_t known = owners->uids.list.count;
    if (names_intern(&owners->uids, uid) < known)
        return;
    owners->items = array_reserve(owners->items, &owners->capacity, known + 1, sizeof(owner));
    owners->items[known] = owner;
}

void perun_owners_free(struct perun_owners *owners)
{
    names_free(&owners->uids);
    free(owners->items);
}

/* NaN unless it is a number, or text that is one. */
static double model_number(const cJSON *object, const char *key)
{
    const char *text = json_member_text(object, key);
    double value = NAN;
    return text && number_parse_real(&value, text) ? value : json_member_number(object, key);
}

static double range_end(const cJSON *model, const char *key, const char *old_key)
{
    return model_number(model, json_member(model, key) ? key : old_key);
}

/* Models without coefficients, such as the regressogram, have no counterpart here. */
static void read_model(struct profile *profile, const struct perun_owners *owners,
                       const cJSON *from)
{
    const struct model_kind *kind = model_find(json_member_text(from, "model"));
    const cJSON *coefficients = json_member(from, "coeffs");
    size_t uid = 0;
    if (!kind || !json_first(coefficients) ||
        !names_find(&uid, &owners->uids, perun_function_of(json_member(from, "uid"))))
        return;
    const struct perun_owner owner = owners->items[uid];
    const size_t count = (size_t)cJSON_GetArraySize(coefficients);
    struct model model = {
        .coefficient_count = kind->coefficient_count,
        .r2 = model_number(from, "r_square"),
        .from = range_end(from, "x_start", "x_interval_start"),
        .to = range_end(from, "x_end", "x_interval_end"),
    };
    for (const cJSON *item = coefficients->child; item; item = item->next) {
        const char *name = json_member_text_or(item, "name", "");
        size_t power = name[0] == 'b' && name[1] ? (size_t)(name[1] - '0') : SIZE_MAX;
        /* The old quadratic is b0 + b1*n^2. */
        if (power == 1 && count == 2 && kind->degree > 1)
            power = kind->degree;
        const bool is_scaled = kind->form == MODEL_FORM_SUM || power == 0;
        const double value = model_number(item, "value") * (is_scaled ? owner.factor : 1);
        if (power >= kind->coefficient_count || !isfinite(value))
            return;
        model.coefficients[power] = value;
    }
    if (!(model.from <= model.to))
        return;
    struct model *added = growth_add_model(&profile->series[owner.series].growth, kind->name);
    memcpy(model.name, added->name, sizeof(model.name));
    *added = model;
}

void perun_models_read(struct profile *profile, const struct perun_owners *owners,
                       const cJSON *root)
{
    const cJSON *models = json_member(root, "models");
    models = json_first(models) ? models : json_member(json_member(root, "global"), "models");
    for (const cJSON *model = json_first(models); model; model = model->next)
        read_model(profile, owners, model);
}
