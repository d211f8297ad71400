#include "profile/encoding.h"

#include <cJSON.h>
#include <stdlib.h>
#include <zstd.h>

#include "profile/column.h"
#include "profile/inferred_traits.h"
#include "profile/line_encoding.h"
#include "profile/metadata.h"
#include "profile/task_encoding.h"
#include "profile/tree_encoding.h"
#include "util/error.h"
#include "util/number.h"

enum { COMPRESSION_LEVEL = 3, COLUMN_BYTES_MAX = 1 << 30 };
enum { ZSTD_RATIO_MAX = ZSTD_BLOCKSIZE_MAX / 4 }; /* a block of one repeated byte takes four */

static void write_series(struct json *json, struct buffer *columns, const struct series *series,
                         const struct profile *parent)
{
    const struct series *inherited = parent ? profile_find_series(parent, series) : NULL;
    json_open_object(json, NULL);
    metadata_write_series(json, series, true);
    if (inherited && series_same_samples(inherited, series)) {
        json_bool(json, "inherited", true);
    } else {
        json_int(json, "count", (int64_t)series->count);
        column_write(columns, series->values, series->count);
        if (series->sizes) {
            json_bool(json, "sized", true);
            column_write(columns, series->sizes, series->count);
        }
    }
    json_close_object(json);
}

static int add_compressed(struct buffer *out, const struct buffer *columns)
{
    if (columns->length > COLUMN_BYTES_MAX)
        return error_set("the profile's samples take more than the limit of 1 GiB; keep fewer, or "
                         "split them among jobs");
    const size_t room = ZSTD_compressBound(columns->length);
    const size_t length = ZSTD_compress(buffer_reserve(out, room), room, buffer_text(columns),
                                        columns->length, COMPRESSION_LEVEL);
    if (ZSTD_isError(length))
        return error_set("cannot compress the profile: %s", ZSTD_getErrorName(length));
    buffer_resize(out, out->length + length);
    return 0;
}

int profile_encode(struct buffer *out, const struct profile *profile, const struct profile *parent)
{
    struct buffer columns = {0};
    struct json json = {.out = out};
    json_open_object(&json, NULL);
    metadata_write_header(&json, profile, true);
    json_open_array(&json, "series");
    for (size_t i = 0; i < profile->series_count; i++)
        write_series(&json, &columns, &profile->series[i], parent);
    json_close_array(&json);
    tree_encode(&json, &columns, profile, parent);
    task_graph_encode(&json, &columns, profile, parent);
    lines_encode(&json, &columns, profile, parent);
    cases_encode(&json, &columns, profile, parent);
    simulation_write(&json, &profile->simulation);
    json_close_object(&json);
    buffer_add_char(out, '\n');
    const int result = add_compressed(out, &columns);
    buffer_free(&columns);
    return result;
}

/* Parses the first line, and leaves `rest` at what follows it. */
static cJSON *read_metadata(struct profile *out, struct byte_reader *rest)
{
    const unsigned char *end = rest->left ? memchr(rest->at, '\n', rest->left) : NULL;
    const size_t length = end ? (size_t)(end - rest->at) + 1 : 0;
    cJSON *metadata = end ? cJSON_ParseWithLength(bytes_read(rest, length), length) : NULL;
    *out = (struct profile){0};
    if (!metadata) {
        error_record("it does not start with a line of JSON");
    } else if (metadata_read_header(out, metadata) < 0) {
        cJSON_Delete(metadata);
        return NULL;
    }
    return metadata;
}

int profile_decode_header(struct profile *out, const void *blob, size_t length)
{
    /* The series come after the header and are most of the line, so close the object before them.
     */
    static const char series_key[] = ",\"series\":[";
    const char *line_end = length ? memchr(blob, '\n', length) : NULL;
    const char *series = line_end ? memmem(blob, (size_t)(line_end - (const char *)blob),
                                           series_key, strlen(series_key))
                                  : NULL;
    struct buffer header = {0};
    buffer_add(&header, blob, series ? (size_t)(series - (const char *)blob) : length);
    buffer_add_text(&header, series ? "}\n" : "");
    struct byte_reader reader = bytes_reader(header.data, header.length);
    cJSON *metadata = read_metadata(out, &reader);
    const int result = metadata ? 0 : ERROR_FAILED;
    cJSON_Delete(metadata);
    buffer_free(&header);
    return result;
}

static int decompress(struct buffer *columns, const struct byte_reader *frame)
{
    const unsigned long long length = ZSTD_getFrameContentSize(frame->at, frame->left);
    if (length > COLUMN_BYTES_MAX && length < ZSTD_CONTENTSIZE_ERROR)
        return error_set("its samples unpack to more than the limit of 1 GiB; collect it again");
    /* No room is made for a size that so few bytes cannot hold. */
    if (length > COLUMN_BYTES_MAX || length / ZSTD_RATIO_MAX > frame->left ||
        ZSTD_decompress(buffer_reserve(columns, length), length, frame->at, frame->left) != length)
        return error_set("its samples cannot be unpacked");
    buffer_resize(columns, length);
    return 0;
}

static int read_series(struct profile *out, const cJSON *object, struct byte_reader *columns,
                       const struct profile *parent)
{
    struct series *series = metadata_read_series(out, object);
    if (!series)
        return ERROR_FAILED;
    if (cJSON_IsTrue(metadata_member(object, "inherited"))) {
        const struct series *inherited = parent ? profile_find_series(parent, series) : NULL;
        if (!inherited)
            return error_set("its parent lacks the series %s", series->name);
        series_copy_samples(series, inherited);
        return 0;
    }
    const double count = metadata_number(object, "count");
    if (!number_is_whole(count) || count < 0)
        return error_set("the series %s has no count", series->name);
    series->values = column_read(columns, (size_t)count);
    if (cJSON_IsTrue(metadata_member(object, "sized")))
        series->sizes = column_read(columns, (size_t)count);
    if (columns->failed)
        return error_set("the samples of %s are cut short", series->name);
    series->count = series->capacity = (size_t)count;
    return 0;
}

int profile_decode(struct profile *out, const void *blob, size_t length,
                   const struct profile *parent)
{
    struct buffer unpacked = {0};
    struct byte_reader reader = bytes_reader(blob, length);
    cJSON *metadata = read_metadata(out, &reader);
    int result = ERROR_FAILED;
    if (!metadata || (result = decompress(&unpacked, &reader)) < 0)
        goto done;
    struct byte_reader columns = bytes_reader(unpacked.data, unpacked.length);
    const cJSON *list = metadata_member(metadata, "series");
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next)
        if ((result = read_series(out, item, &columns, parent)) < 0)
            goto done;
    if ((result = tree_decode(out, metadata, &columns, parent)) < 0 ||
        (result = task_graph_decode(out, metadata, &columns, parent)) < 0 ||
        (result = lines_decode(out, metadata, &columns, parent)) < 0 ||
        (result = cases_decode(out, metadata, &columns, parent)) < 0 ||
        (result = simulation_read(&out->simulation, metadata_member(metadata, "simulation"))) < 0)
        goto done;
    profile_infer_traits(out);
done:
    cJSON_Delete(metadata);
    buffer_free(&unpacked);
    return result;
}
