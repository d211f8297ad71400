/* From the bytes that an editor or a shell saved, to UTF-8. Both decoders work piece by piece. */
#ifndef PERF_UTIL_DECODE_H
#define PERF_UTIL_DECODE_H

#include <stdbool.h>

#include "util/buffer.h"

#define UTF8_BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum text_encoding { ENCODING_8_BIT, ENCODING_UTF16_LE, ENCODING_UTF16_BE };

/* Judges by the first two bytes: a byte order mark, or one NUL. */
enum text_encoding decode_detect(const char *bytes, size_t length);

/*
 * Each returns how many bytes it used. Unless `is_last`, it leaves a character that is cut off.
 * In UTF-16, a lone surrogate or half a unit comes out as malformed UTF-8.
 */
size_t decode_utf16(struct buffer *out, const char *bytes, size_t length,
                    enum text_encoding encoding, bool is_last);
/* Keeps what is valid UTF-8, and reads other bytes as Latin-1. A NUL must follow the bytes. */
size_t decode_8_bit(struct buffer *out, const char *bytes, size_t length, bool is_last);

#endif
