#include "util/decode.h"

#include "util/text.h"

enum { BYTE_ORDER_MARK = 0xFEFF, UTF8_LENGTH_MAX = 4 };

static uint32_t read_unit(const char *bytes, bool is_big_endian)
{
    return (uint32_t)(unsigned char)bytes[!is_big_endian] << 8 |
           (unsigned char)bytes[is_big_endian];
}

enum text_encoding decode_detect(const char *bytes, size_t length)
{
    if (length < 2)
        return ENCODING_8_BIT;
    if (read_unit(bytes, true) == BYTE_ORDER_MARK || (!bytes[0] && bytes[1]))
        return ENCODING_UTF16_BE;
    if (read_unit(bytes, false) == BYTE_ORDER_MARK || (bytes[0] && !bytes[1]))
        return ENCODING_UTF16_LE;
    return ENCODING_8_BIT;
}

size_t decode_utf16(struct buffer *out, const char *bytes, size_t length,
                    enum text_encoding encoding, bool is_last)
{
    const bool is_big = encoding == ENCODING_UTF16_BE;
    size_t used = 0;
    for (; used + (is_last ? 1 : 3) < length; used += 2) {
        uint32_t character = read_unit(bytes + used, is_big);
        const uint32_t next = used + 3 < length ? read_unit(bytes + used + 2, is_big) : 0;
        if ((character & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            character = 0x10000 + ((character & 0x3FF) << 10 | (next & 0x3FF));
            used += 2;
        }
        text_add_char(out, character);
    }
    if (is_last && used < length)
        buffer_add_text(out, "\xFF");
    return is_last ? length : used;
}

size_t decode_8_bit(struct buffer *out, const char *bytes, size_t length, bool is_last)
{
    const char *const end = bytes + length;
    const char *copied = bytes;
    const char *at = bytes;
    while (at < end) {
        const char *start = at;
        if ((unsigned char)*at < 0x80) {
            at++;
        } else if (!is_last && end - at < UTF8_LENGTH_MAX) {
            break;
        } else if (text_next_char(&at) == TEXT_REPLACEMENT && at - start == 1) {
            buffer_add(out, copied, (size_t)(start - copied));
            text_add_char(out, (unsigned char)*start);
            copied = at;
        }
    }
    buffer_add(out, copied, (size_t)(at - copied));
    return (size_t)(at - bytes);
}
