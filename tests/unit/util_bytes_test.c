#include "unit.h"

#include <stdlib.h>

#include "util/bytes.h"
#include "util/random.h"

TEST(the_encoding_is_fixed)
{
    struct buffer out = {0};
    bytes_add_varint(&out, 300);
    bytes_add_signed(&out, -2);
    bytes_add_double(&out, 1);
    bytes_add_string(&out, NULL);
    assert_int_equal(out.length, 12);
    assert_memory_equal(out.data, "\xAC\x02\x03\0\0\0\0\0\0\xF0\x3F", 12);
    buffer_free(&out);
}

static void add_record(struct buffer *out, uint64_t bits)
{
    bytes_add_varint(out, bits);
    bytes_add_signed(out, (int64_t)bits);
    bytes_add_string(out, "naïve");
    bytes_add_u64(out, bits);
    bytes_add_double(out, (double)bits / 7);
}

static bool read_record(struct byte_reader *reader, uint64_t bits)
{
    bool same = bytes_read_varint(reader) == bits;
    same &= bytes_read_signed(reader) == (int64_t)bits;
    same &= strcmp(bytes_read_string(reader), "naïve") == 0;
    same &= bytes_read_u64(reader) == bits;
    same &= bytes_read_double(reader) == (double)bits / 7;
    return same;
}

static void check_record(uint64_t bits)
{
    struct buffer out = {0};
    add_record(&out, bits);
    for (size_t length = 0; length <= out.length; length++) {
        /* An exact copy, so that the sanitizer sees a read past the end. */
        void *copy = xmemdup(out.data, length, 1);
        struct byte_reader reader = bytes_reader(copy, length);
        const bool same = read_record(&reader, bits);
        assert_int_equal(reader.failed, length < out.length);
        assert_true(same || reader.failed);
        assert_int_equal(reader.left, 0);
        free(copy);
    }
    buffer_free(&out);
}

TEST(values_read_back_and_every_cut_fails)
{
    struct random random = {1};
    for (unsigned shift = 0; shift < 64; shift++) {
        check_record(UINT64_C(1) << shift);
        check_record(UINT64_MAX >> shift);
        for (int i = 0; i < 10; i++)
            check_record(random_next(&random) >> shift);
    }
}

TEST(a_varint_beyond_64_bits_fails)
{
    const char *const inputs[] = {"\x80\x80\x80\x80\x80\x80\x80\x80\x80\x02",
                                  "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x81\x01"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        struct byte_reader reader = bytes_reader(inputs[i], strlen(inputs[i]));
        assert_int_equal(bytes_read_varint(&reader), 0);
        assert_true(reader.failed);
    }
}

TEST(a_count_cannot_exceed_the_bytes_left)
{
    struct byte_reader reader = bytes_reader("\2ab", 3);
    assert_int_equal(bytes_read_count(&reader), 2);
    reader = bytes_reader("\3ab", 3);
    assert_int_equal(bytes_read_count(&reader), 0);
    assert_true(reader.failed);
    assert_null(bytes_read(&reader, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_encoding_is_fixed),
        cmocka_unit_test(values_read_back_and_every_cut_fails),
        cmocka_unit_test(a_varint_beyond_64_bits_fails),
        cmocka_unit_test(a_count_cannot_exceed_the_bytes_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
