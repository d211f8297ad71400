#include "unit.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "util/random.h"
#include "util/text.h"

static void fill_randomly(char *text, size_t size, const char *letters, struct random *random)
{
    const size_t length = random_below(random, size);
    for (size_t i = 0; i < length; i++)
        text[i] = letters[random_below(random, strlen(letters))];
    text[length] = '\0';
}

static void assert_adds(void (*add)(struct buffer *, const char *), const char *text,
                        const char *expected)
{
    struct buffer out = {0};
    add(&out, text);
    assert_string_equal(buffer_text(&out), expected);
    buffer_free(&out);
}

TEST(globs_agree_with_fnmatch)
{
    struct random random = {5};
    for (int round = 0; round < 50000; round++) {
        char glob[8];
        char text[10];
        fill_randomly(glob, sizeof(glob), "ab*?", &random);
        fill_randomly(text, sizeof(text), "aab*", &random);
        assert_int_equal(text_matches(glob, text), fnmatch(glob, text, 0) == 0);
    }
}

TEST(globs_take_brackets_as_text_and_characters_whole)
{
    assert_true(text_matches("sort[binary=quick]", "sort[binary=quick]"));
    assert_false(text_matches("[ab]", "a"));
    assert_true(text_matches("na?ve", "naïve"));
    assert_false(text_matches("*??", "€"));
}

TEST(every_character_reads_back)
{
    struct buffer out = {0};
    for (uint32_t character = 1; character <= 0x10FFFF; character++) {
        const bool is_surrogate = character >= 0xD800 && character <= 0xDFFF;
        buffer_resize(&out, 0);
        text_add_char(&out, character);
        const char *cursor = out.data;
        assert_int_equal(text_next_char(&cursor), is_surrogate ? TEXT_REPLACEMENT : character);
        assert_int_equal(cursor - out.data, is_surrogate ? 1 : out.length);
    }
    buffer_free(&out);
}

TEST(malformed_bytes_are_replaced_one_by_one)
{
    const char *const wrong[] = {"\x80", "\xC0\xAF", "\xE0\x80\xAF", "\xE2\x82",
                                 "\xF4\x90\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        const char *cursor = wrong[i];
        assert_int_equal(text_next_char(&cursor), TEXT_REPLACEMENT);
        assert_ptr_equal(cursor, wrong[i] + 1);
    }
}

TEST(clean_text_has_no_controls_and_stays_clean)
{
    struct random random = {6};
    for (int round = 0; round < 5000; round++) {
        char text[16];
        struct buffer clean = {0};
        fill_randomly(text, sizeof(text), "a\033\n\a\x7F\xC2\x9B\xAE\x80\xE2\xF0\xFF", &random);
        text_add_clean(&clean, text);
        for (const char *cursor = buffer_text(&clean); *cursor;) {
            const uint32_t character = text_next_char(&cursor);
            assert_true(character >= ' ' && (character < 0x7F || character >= 0xA0));
            assert_int_not_equal(character, 0x202E);
        }
        assert_adds(text_add_clean, buffer_text(&clean), buffer_text(&clean));
        buffer_free(&clean);
    }
    assert_adds(text_add_clean, "é\t<\xFF", "é <\uFFFD");
}

TEST(clean_lines_are_indented_and_lose_their_colours)
{
    struct buffer out = {0};
    text_add_clean_lines(&out, "\033[1;31merror\033[0m\r\nnext\033[", "> ");
    assert_string_equal(out.data, "> error\n> next\n");
    buffer_free(&out);
}

TEST(width_counts_columns)
{
    assert_int_equal(text_width("µs"), 2);
    assert_int_equal(text_width("日本"), 4);
    assert_int_equal(text_width("e\u0301"), 1);
}

TEST(misspellings_get_the_nearest_choice)
{
    const char *const choices[] = {"command", "collectors", "timeout", NULL};
    assert_int_equal(text_distance("kitten", "Sitting"), 3);
    assert_int_equal(text_distance("tiem", "time"), 1);
    assert_string_equal(text_nearest("comand", choices), "command");
    assert_string_equal(text_nearest("coll", choices), "collectors");
    char *hint = text_suggest("zebra", choices);
    assert_string_equal(hint, "choose from command, collectors, timeout");
    free(hint);
}

TEST(words_are_quoted_for_the_shell_only_when_needed)
{
    assert_adds(text_add_shell_quoted, "./a-b.c", "./a-b.c");
    assert_adds(text_add_shell_quoted, "", "''");
    assert_adds(text_add_shell_quoted, "$x *", "'$x *'");
    assert_adds(text_add_shell_quoted, "it's", "'it'\\''s'");
}

TEST(a_valid_copy_is_cut_between_characters)
{
    char copy[6];
    text_copy_valid(copy, sizeof(copy), "ééé");
    assert_string_equal(copy, "éé");
    text_copy_valid(copy, sizeof(copy), "a\xFFzzz");
    assert_string_equal(copy, "a\uFFFDz");
}

TEST(hex_is_lower_case_and_of_the_exact_length)
{
    assert_true(text_is_hex("09af", 4));
    assert_false(text_is_hex("09af", 3));
    assert_false(text_is_hex("09af", 5));
    assert_false(text_is_hex("09af-", 4));
    assert_false(text_is_hex("09AF", 4));
    assert_false(text_is_hex(NULL, 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(globs_agree_with_fnmatch),
        cmocka_unit_test(globs_take_brackets_as_text_and_characters_whole),
        cmocka_unit_test(every_character_reads_back),
        cmocka_unit_test(malformed_bytes_are_replaced_one_by_one),
        cmocka_unit_test(clean_text_has_no_controls_and_stays_clean),
        cmocka_unit_test(clean_lines_are_indented_and_lose_their_colours),
        cmocka_unit_test(a_valid_copy_is_cut_between_characters),
        cmocka_unit_test(width_counts_columns),
        cmocka_unit_test(misspellings_get_the_nearest_choice),
        cmocka_unit_test(words_are_quoted_for_the_shell_only_when_needed),
        cmocka_unit_test(hex_is_lower_case_and_of_the_exact_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
