#include "util/decode.h"

#include <errno.h>
#include <iconv.h>

#include "util/error.h"
#include "util/text.h"

enum text_encoding decode_detect(const char *bytes, size_t length)
{
    if (length < 2)
        return ENCODING_8_BIT;
    if (memcmp(bytes, "\xFE\xFF", 2) == 0 || (!bytes[0] && bytes[1]))
        return ENCODING_UTF16_BE;
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || (bytes[0] && !bytes[1]))
        return ENCODING_UTF16_LE;
    return ENCODING_8_BIT;
}

/* glibc's iconv lets sequences beyond Unicode pass as UTF-8, so it cannot tell that from Latin-1.
 */
static void decode_8_bit(struct buffer *out, struct buffer *raw, bool is_last)
{
    enum { UTF8_LENGTH_MAX = 4 };
    const char *at = buffer_text(raw);
    const char *const end = at + raw->length;
    const char *copied = at;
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
    buffer_drop_start(raw, (size_t)(at - buffer_text(raw)));
}

int decode_text(struct buffer *out, struct buffer *raw, enum text_encoding encoding, bool is_last)
{
    if (encoding == ENCODING_8_BIT) {
        decode_8_bit(out, raw, is_last);
        return 0;
    }
    iconv_t converter =
        iconv_open("UTF-8", encoding == ENCODING_UTF16_BE ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)converter == -1)
        return error_set_errno("cannot read UTF-16 text");
    char *from = raw->data;
    size_t left = raw->length;
    while (left) {
        size_t room = 2 * left;
        char *to = buffer_reserve(out, room);
        const bool is_cut =
            iconv(converter, &from, &left, &to, &room) == (size_t)-1 && errno == EINVAL;
        buffer_resize(out, (size_t)(to - out->data));
        if (!left || (is_cut && !is_last))
            break;
        buffer_add_text(out, "\xFF");
        const size_t unit = left == 1 ? 1 : 2;
        from += unit;
        left -= unit;
    }
    iconv_close(converter);
    buffer_drop_start(raw, raw->length - left);
    return 0;
}
