/* From the bytes that an editor or a shell saved, to UTF-8. */
#ifndef PERF_UTIL_DECODE_H
#define PERF_UTIL_DECODE_H

#include <stdbool.h>

#include "util/buffer.h"

#define UTF8_BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum text_encoding { ENCODING_8_BIT, ENCODING_UTF16_LE, ENCODING_UTF16_BE };

/* Judges by the first two bytes: a byte order mark, or one NUL. */
enum text_encoding decode_detect(const char *bytes, size_t length);

/*
 * Moves `raw` into `out`. Unless `is_last`, a character that is cut off stays in `raw`. In 8-bit
 * text, a byte that is not UTF-8 reads as Latin-1. Malformed UTF-16 comes out as malformed UTF-8.
 */
int decode_text(struct buffer *out, struct buffer *raw, enum text_encoding encoding, bool is_last);

#endif
