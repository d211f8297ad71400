#include "profile/column.h"

#include <math.h>
#include <stdlib.h>

#include "util/number.h"

enum column_kind { COLUMN_INTEGERS, COLUMN_DOUBLES };

/* Clocks tick and memory comes in pages, so dividing by a common step saves whole bytes. */
static void write_integers(struct buffer *out, const double *values, size_t count)
{
    int64_t base = count ? (int64_t)values[0] : 0;
    for (size_t i = 1; i < count; i++)
        base = (int64_t)values[i] < base ? (int64_t)values[i] : base;
    uint64_t step = 0;
    for (size_t i = 0; i < count && step != 1; i++)
        step = number_common_divisor((uint64_t)((int64_t)values[i] - base), step);
    step += step == 0;
    bytes_add_varint(out, COLUMN_INTEGERS);
    bytes_add_signed(out, base);
    bytes_add_varint(out, step);
    for (size_t i = 0; i < count; i++)
        bytes_add_varint(out, (uint64_t)((int64_t)values[i] - base) / step);
}

void column_write(struct buffer *out, const double *values, size_t count)
{
    size_t whole = 0;
    while (whole < count && number_is_whole(values[whole]))
        whole++;
    if (whole == count) {
        write_integers(out, values, count);
        return;
    }
    bytes_add_varint(out, COLUMN_DOUBLES);
    for (size_t i = 0; i < count; i++)
        bytes_add_double(out, values[i]);
}

double *column_read(struct byte_reader *reader, size_t count)
{
    const uint64_t kind = bytes_read_varint(reader);
    /* Each number takes a byte or more, so a damaged count cannot make us allocate much. */
    reader->failed |= kind > COLUMN_DOUBLES || count > reader->left;
    if (reader->failed)
        return NULL;
    double *values = xcalloc(count, sizeof(*values));
    if (kind == COLUMN_INTEGERS) {
        const uint64_t base = (uint64_t)bytes_read_signed(reader);
        const uint64_t step = bytes_read_varint(reader);
        for (size_t i = 0; i < count; i++)
            values[i] = (double)(int64_t)(base + step * bytes_read_varint(reader));
    } else {
        for (size_t i = 0; i < count; i++) {
            values[i] = bytes_read_double(reader);
            reader->failed |= !isfinite(values[i]);
        }
    }
    if (!reader->failed)
        return values;
    free(values);
    return NULL;
}
