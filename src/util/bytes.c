#include "util/bytes.h"

#include <endian.h>

void bytes_add_varint(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_add_char(out, (char)(value | 0x80));
    buffer_add_char(out, (char)value);
}

void bytes_add_signed(struct buffer *out, int64_t value)
{
    bytes_add_varint(out, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

void bytes_add_u64(struct buffer *out, uint64_t value)
{
    const uint64_t little = htole64(value);
    buffer_add(out, &little, sizeof(little));
}

void bytes_add_double(struct buffer *out, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof(bits));
    bytes_add_u64(out, bits);
}

void bytes_add_string(struct buffer *out, const char *text)
{
    buffer_add_text(out, text ? text : "");
    buffer_add_char(out, '\0');
}

struct byte_reader bytes_reader(const void *bytes, size_t length)
{
    return (struct byte_reader){.at = bytes, .left = length};
}

static void fail(struct byte_reader *reader)
{
    reader->failed = true;
    reader->left = 0;
}

const void *bytes_read(struct byte_reader *reader, size_t length)
{
    if (length > reader->left || !reader->at) {
        fail(reader);
        return NULL;
    }
    const void *bytes = reader->at;
    reader->at += length;
    reader->left -= length;
    return bytes;
}

uint64_t bytes_read_varint(struct byte_reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && reader->left; shift += 7) {
        const unsigned char byte = *reader->at++;
        reader->left--;
        if (shift == 63 && byte > 1)
            break;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    fail(reader);
    return 0;
}

int64_t bytes_read_signed(struct byte_reader *reader)
{
    const uint64_t zigzag = bytes_read_varint(reader);
    return (int64_t)(zigzag >> 1 ^ (zigzag & 1 ? UINT64_MAX : 0));
}

uint64_t bytes_read_u64(struct byte_reader *reader)
{
    uint64_t little = 0;
    const void *bytes = bytes_read(reader, sizeof(little));
    if (bytes)
        memcpy(&little, bytes, sizeof(little));
    return le64toh(little);
}

double bytes_read_double(struct byte_reader *reader)
{
    const uint64_t bits = bytes_read_u64(reader);
    double value = 0;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

size_t bytes_read_count(struct byte_reader *reader)
{
    const uint64_t count = bytes_read_varint(reader);
    if (count <= reader->left)
        return (size_t)count;
    fail(reader);
    return 0;
}

const char *bytes_read_string(struct byte_reader *reader)
{
    const size_t length = reader->left ? strnlen((const char *)reader->at, reader->left) : 0;
    const char *text = bytes_read(reader, length + 1);
    return text ? text : "";
}
