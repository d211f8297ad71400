#include "formats/input.h"

#include <stdlib.h>

#include "unit.h"
#include "util/file.h"
#include "util/random.h"
#include "util/text.h"

enum saving { AS_UTF8, AS_UTF16_LE, AS_UTF16_BE, AS_LATIN1, SAVINGS };

/* Opens the bytes as a file, which is gone again when this returns. */
static int open_bytes(struct input *input, struct buffer *bytes)
{
    char *folder = NULL;
    assert_ok(folder_make_temporary(&folder));
    char *path = path_join(folder, "file");
    assert_ok(file_write(path, buffer_text(bytes), bytes->length));
    const int result = input_open(input, path);
    input->name = "file";
    assert_ok(folder_remove(folder));
    free(path);
    free(folder);
    buffer_free(bytes);
    return result;
}

static void add_unit(struct buffer *out, uint32_t unit, enum saving saving)
{
    const unsigned char bytes[] = {unit & 0xFF, unit >> 8 & 0xFF, unit & 0xFF};
    buffer_add(out, bytes + (saving == AS_UTF16_BE), saving == AS_LATIN1 ? 1 : 2);
}

static void save(struct buffer *out, uint32_t character, enum saving saving)
{
    if (saving == AS_UTF8) {
        text_add_char(out, character);
    } else if (character > 0xFFFF) {
        add_unit(out, 0xD800 | (character - 0x10000) >> 10, saving);
        add_unit(out, 0xDC00 | (character & 0x3FF), saving);
    } else {
        add_unit(out, character, saving);
    }
}

TEST(every_saving_gives_the_same_lines)
{
    static const uint32_t alphabet[] = {'a', '\n', ',', '\n', 0xE9, 0x20AC, 0x1F600};
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    for (unsigned seed = 0; seed < SAVINGS * 3 * 2; seed++) {
        const enum saving saving = seed % SAVINGS;
        struct random random = {seed};
        struct buffer bytes = {0}, expected = {0}, read = {0};
        size_t lines = 1;
        if (seed >= SAVINGS * 3 && saving != AS_LATIN1)
            save(&bytes, 0xFEFF, saving);
        for (size_t i = 0; i <= 200000; i++) {
            const size_t choices = i % 200000 == 0       ? 1
                                   : saving == AS_LATIN1 ? 5
                                                         : COUNT_OF(alphabet);
            const uint32_t character = alphabet[random_below(&random, choices)];
            text_add_char(&expected, character);
            lines += character == '\n';
            if (character != '\n')
                save(&bytes, character, saving);
            for (const char *at = line_ends[seed % 3]; character == '\n' && *at; at++)
                save(&bytes, (unsigned char)*at, saving);
        }
        struct input input;
        struct line line;
        assert_ok(open_bytes(&input, &bytes));
        while (input.line < 50000 && input_next_line(&line, &input) > 0) {
            buffer_add(&read, line.text, line.length);
            buffer_add_text(&read, line.is_cut ? "" : "\n");
        }
        assert_ok(input_read_rest(&read, &input, SIZE_MAX));
        assert_true(text_equal(read.data, expected.data));
        assert_int_equal(input.line, lines - 1);
        input_close(&input);
        buffer_free(&expected);
        buffer_free(&read);
    }
}

TEST(a_bad_line_is_named)
{
    for (int is_long = 0; is_long < 2; is_long++) {
        struct buffer bytes = {0};
        struct input input;
        struct line line;
        buffer_add_text(&bytes, "one\ntwo");
        buffer_add_repeated(&bytes, is_long ? 'x' : '\0', is_long ? 2 * INPUT_LINE_MAX : 1);
        assert_ok(open_bytes(&input, &bytes));
        assert_int_equal(input_next_line(&line, &input), 1);
        assert_error(input_next_line(&line, &input),
                     is_long ? "file:2: a line may have" : "file:2: a NUL");
        input_close(&input);
    }
}

TEST(a_file_past_the_limit_is_refused_unread)
{
    const size_t length = (size_t)4 * INPUT_PEEK_BYTES;
    struct buffer bytes = {0};
    struct buffer read = {0};
    struct input input;
    buffer_add_repeated(&bytes, '\n', length);
    assert_ok(open_bytes(&input, &bytes));
    assert_error(input_read_rest(&read, &input, length - 1), "may have at most");
    assert_int_equal(read.length, 0);
    assert_ok(input_read_rest(&read, &input, length));
    assert_int_equal(read.length, length);
    input_close(&input);
    buffer_free(&read);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_saving_gives_the_same_lines),
        cmocka_unit_test(a_bad_line_is_named),
        cmocka_unit_test(a_file_past_the_limit_is_refused_unread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
