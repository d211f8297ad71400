/*
 * Binary encoding: LEB128 varints, zigzag for signed ones, little-endian doubles, and strings that
 * end in NUL. A reader's failure sticks and reads then give zeros, so decoders check once.
 */
#ifndef PERF_UTIL_BYTES_H
#define PERF_UTIL_BYTES_H

#include <stdbool.h>
#include <stdint.h>

#include "util/buffer.h"

void bytes_add_varint(struct buffer *out, uint64_t value);
void bytes_add_signed(struct buffer *out, int64_t value);
void bytes_add_u64(struct buffer *out, uint64_t value);
void bytes_add_double(struct buffer *out, double value);
/* NULL is written as "". */
void bytes_add_string(struct buffer *out, const char *text);

struct byte_reader {
    const unsigned char *at;
    size_t left;
    bool failed;
};

struct byte_reader bytes_reader(const void *bytes, size_t length);
uint64_t bytes_read_varint(struct byte_reader *reader);
int64_t bytes_read_signed(struct byte_reader *reader);
uint64_t bytes_read_u64(struct byte_reader *reader);
double bytes_read_double(struct byte_reader *reader);
/* A number of items of a byte or more each. Fails if fewer bytes are left, so it is safe to
 * allocate. */
size_t bytes_read_count(struct byte_reader *reader);
/* These point into the reader's bytes. bytes_read gives NULL past the end. */
const void *bytes_read(struct byte_reader *reader, size_t length);
NEVER_NULL const char *bytes_read_string(struct byte_reader *reader);

#endif
