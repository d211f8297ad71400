/* A cloud's samples as JSON, which cloud.js draws again at any zoom and on either kind of scale. */
#include <math.h>
#include <stdlib.h>

#include "svg/cloud.h"

enum {
    LISTED_MAX = 20000,
    STEP_BITS = 9,
    STEPS = 1 << STEP_BITS,
    OUTLIER_COMPANY_MAX = 3,
    BYTES_PER_OUTLIER = 160, /* of the budget, so that they take a quarter at most */
};

/* How far along its extent a value lies, in STEPS. Log 0 is for what is not positive. */
struct place {
    uint16_t linear, log;
};

/*
 * One axis, cut wherever a linear or a log scale would cut it, so that the bands are narrow on
 * both. The first and the last stay empty, which spares the edges a special case.
 */
struct bands {
    const double *values;
    struct place *places;
    unsigned coarseness; /* each step halves the number of bands */
};

static uint16_t step_of(double offset, double span)
{
    const double step = span > 0 ? offset / span * STEPS : 0;
    return (uint16_t)(step < STEPS ? step : STEPS - 1);
}

/* `starts` holds the least value of each step, in rising order. */
static uint16_t log_step_of(const double starts[STEPS], double value)
{
    size_t step = 0;
    for (size_t stride = STEPS / 2; stride; stride /= 2)
        step += value >= starts[step + stride] ? stride : 0;
    return (uint16_t)step;
}

static struct bands place_values(const double *values, size_t count)
{
    struct extent extent = {0};
    extent_add(&extent, values, count);
    const double least = log(extent.min_positive);
    const double span = log(extent.max) - least;
    double starts[STEPS];
    for (size_t i = 0; i < STEPS; i++)
        starts[i] = span > 0 ? exp(least + span * (double)i / STEPS) : INFINITY;
    const double half_min = extent.min / 2;
    const double half_span = extent.max / 2 - half_min;
    const struct bands bands = {values, xrealloc(NULL, count, sizeof(*bands.places))};
    for (size_t i = 0; i < count; i++)
        bands.places[i] =
            (struct place){step_of(values[i] / 2 - half_min, half_span),
                           (uint16_t)(values[i] > 0 ? STEPS + log_step_of(starts, values[i]) : 0)};
    return bands;
}

static size_t band_count(const struct bands *bands)
{
    return 2 * ((size_t)STEPS >> bands->coarseness) + 2;
}

static size_t band_of(const struct bands *bands, size_t sample)
{
    const struct place place = bands->places[sample];
    const size_t log_band = place.log ? 1 + ((size_t)(place.log - STEPS) >> bands->coarseness) : 0;
    return 1 + ((size_t)place.linear >> bands->coarseness) + log_band;
}

/* Each band as its least and largest value, or as nothing. */
static void write_bands(struct json *json, const char *key, const struct bands *bands, size_t count)
{
    struct extent *extents = xcalloc(band_count(bands), sizeof(*extents));
    for (size_t i = 0; i < count; i++)
        extent_add(&extents[band_of(bands, i)], &bands->values[i], 1);
    json_open_array(json, key);
    for (size_t i = 0; i < band_count(bands); i++) {
        json_open_array(json, NULL);
        if (extents[i].count) {
            json_number(json, NULL, extents[i].min);
            json_number(json, NULL, extents[i].max);
        }
        json_close_array(json);
    }
    json_close_array(json);
    free(extents);
}

static void write_sample(struct json *json, const struct cloud *cloud, size_t sample)
{
    json_number(json, NULL, cloud->x[sample]);
    json_number(json, NULL, cloud->y[sample]);
}

static bool stands_alone(const uint32_t *counts, size_t columns, size_t cell)
{
    size_t company = 0;
    for (size_t middle = cell - columns; middle <= cell + columns; middle += columns)
        company += (size_t)counts[middle - 1] + counts[middle] + counts[middle + 1];
    return company <= OUTLIER_COMPANY_MAX;
}

/* Row by row. A negative number skips that many empty cells. */
static void write_counts(struct json *json, const uint32_t *counts, size_t cells)
{
    json_open_array(json, "counts");
    int64_t skipped = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        if (!counts[cell]) {
            skipped++;
            continue;
        }
        if (skipped)
            json_int(json, NULL, -skipped);
        json_int(json, NULL, counts[cell]);
        skipped = 0;
    }
    json_close_array(json);
}

static void write_counted(struct json *json, const struct cloud *cloud, const struct bands *x,
                          const struct bands *y)
{
    const size_t columns = band_count(x);
    const size_t cells = columns * band_count(y);
    uint32_t *counts = xcalloc(cells, sizeof(*counts));
    for (size_t i = 0; i < cloud->count; i++)
        counts[band_of(y, i) * columns + band_of(x, i)]++;

    json_open_array(json, "samples");
    size_t room = cloud->byte_budget / BYTES_PER_OUTLIER;
    for (size_t i = 0; i < cloud->count && room; i++) {
        const size_t cell = band_of(y, i) * columns + band_of(x, i);
        if (counts[cell] > OUTLIER_COMPANY_MAX || !stands_alone(counts, columns, cell))
            continue;
        write_sample(json, cloud, i);
        counts[cell]--;
        room--;
    }
    json_close_array(json);
    write_counts(json, counts, cells);
    write_bands(json, "columns", x, cloud->count);
    write_bands(json, "rows", y, cloud->count);
    free(counts);
}

/* Takes back what was written since `start` if that is over the budget. */
static bool keep_if_small(struct json *json, const struct cloud *cloud, size_t start)
{
    if (json->out->length - start <= cloud->byte_budget)
        return true;
    buffer_resize(json->out, start);
    json->needs_comma = false;
    return false;
}

static void write_finest_counts(struct json *json, const struct cloud *cloud)
{
    const size_t start = json->out->length;
    struct bands x = place_values(cloud->x, cloud->count);
    struct bands y = place_values(cloud->y, cloud->count);
    for (;; x.coarseness++, y.coarseness++) {
        write_counted(json, cloud, &x, &y);
        if (x.coarseness == STEP_BITS || keep_if_small(json, cloud, start))
            break;
    }
    free(x.places);
    free(y.places);
}

static bool write_all_if_small(struct json *json, const struct cloud *cloud)
{
    const size_t start = json->out->length;
    json_open_array(json, "samples");
    for (size_t i = 0; i < cloud->count; i++)
        write_sample(json, cloud, i);
    json_close_array(json);
    return keep_if_small(json, cloud, start);
}

void cloud_write(struct json *json, const char *key, const struct cloud *cloud)
{
    json_open_object(json, key);
    if (cloud->count > LISTED_MAX || !write_all_if_small(json, cloud))
        write_finest_counts(json, cloud);
    json_bool(json, "isShaded", cloud_is_shaded(cloud));
    json_close_object(json);
}
