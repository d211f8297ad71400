#include "unit.h"

#include <math.h>

#include "formats/json_file.h"
#include "util/random.h"

static int read_text(struct json_file *out, const char *text)
{
    struct input input;
    input_open_text(&input, "f.json", text);
    const int result = json_file_read(out, &input);
    input_close(&input);
    return result;
}

static void expect_error(const char *text, const char *part)
{
    struct json_file file;
    assert_error(read_text(&file, text), part);
    json_file_free(&file);
}

TEST(numbers_that_are_not_finite_are_unknown)
{
    struct json_file file;
    assert_ok(read_text(&file, "A title\n\n{\"a\": NaN, \"b\": -Infinity, \"c\": \"NaN\",\n"
                               "\"d\": 1e999, \"E\": 2, \"f\": [inf, null]}\n"));
    assert_true(isnan(json_member_number(file.root, "a")));
    assert_true(isnan(json_member_number(file.root, "b")));
    assert_string_equal(json_member_text(file.root, "c"), "NaN");
    assert_true(isnan(json_member_number(file.root, "d")));
    assert_close(json_member_number(file.root, "e"), 2, 0);
    assert_int_equal(json_file_line(&file, json_member(file.root, "f")), 4);
    assert_int_equal(json_file_line(&file, NULL), 3);
    json_file_free(&file);
}

TEST(broken_files_name_the_line_and_cause)
{
    expect_error("{\"a\": 1,\n\"b\": \"cut", "f.json:2: the JSON ends inside a string");
    expect_error("{\"a\": 1,\n\"b\": \"cut\\", "f.json:2: the JSON ends inside a string");
    expect_error("{\"a\": [1,\n2\n", "f.json:2: the JSON ends before");
    expect_error("{\"a\": 1}\n\n{\"a\": 2}", "f.json:3: a second JSON document");
    expect_error("{\"a\": {}}},\n\"b\": 2}", "f.json:1: the JSON goes on");
    expect_error("{\"a\": 1,\n\"b\": 2\n\"c\": 3}", "f.json:3: this is not valid JSON, at '\"c\"");
    expect_error("[1, 2]", "f.json:1: expected a JSON object");
}

TEST(nesting_has_a_limit)
{
    for (size_t depth = JSON_FILE_DEPTH_MAX; depth <= JSON_FILE_DEPTH_MAX + 1; depth++) {
        struct buffer text = {0};
        struct json_file file;
        buffer_add_text(&text, "{\"a\":");
        buffer_add_repeated(&text, '[', depth - 1);
        buffer_add_repeated(&text, ']', depth - 1);
        buffer_add_char(&text, '}');
        if (depth > JSON_FILE_DEPTH_MAX)
            assert_error(read_text(&file, text.data), "deeper than the limit of 64");
        else
            assert_ok(read_text(&file, text.data));
        json_file_free(&file);
        buffer_free(&text);
    }
}

TEST(keys_are_found_by_depth_in_a_cut_text)
{
    static const char start[] = "{\"a\": \"b\", \"c\": [{\"d\\\"\": 1, \"e\": {}}], \"f\": \"cu";
    assert_true(json_start_has_key(start, "a", 1));
    assert_false(json_start_has_key(start, "b", 1));
    assert_false(json_start_has_key(start, "e", 1));
    assert_true(json_start_has_key(start, "e", 3));
    assert_true(json_start_has_key(start, "f", 1));
}

/* Each number in the document is the line that it stands on. */
TEST(every_value_knows_its_line)
{
    struct random random = {7};
    struct buffer text = {0};
    struct json_file file;
    size_t line = 1;
    size_t checked = 0;
    buffer_add_text(&text, "{\"rows\": [");
    for (size_t row = 0; row < 200; row++) {
        const size_t breaks = random_below(&random, 3);
        buffer_printf(&text, "%s{\"}\": [[], {}, NaN], \"line\":", row ? "," : "");
        buffer_add_repeated(&text, '\n', breaks);
        line += breaks;
        buffer_printf(&text, "%zu}", line);
    }
    buffer_add_text(&text, "]}");
    assert_ok(read_text(&file, text.data));
    for (const cJSON *row = json_first(json_member(file.root, "rows")); row; row = row->next) {
        assert_int_equal(json_file_line(&file, json_member(row, "line")),
                         json_member_number(row, "line"));
        checked++;
    }
    assert_int_equal(checked, 200);
    json_file_free(&file);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_that_are_not_finite_are_unknown),
        cmocka_unit_test(broken_files_name_the_line_and_cause),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(keys_are_found_by_depth_in_a_cut_text),
        cmocka_unit_test(every_value_knows_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
