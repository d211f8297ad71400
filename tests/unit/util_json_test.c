#include "unit.h"

#include <cJSON.h>
#include <math.h>

#include "util/json.h"
#include "util/random.h"
#include "util/text.h"

TEST(commas_nesting_and_nulls)
{
    struct buffer out = {0};
    struct json json = {.out = &out};
    struct strlist pairs = {0};
    strlist_add_array(&pairs, (const char *const[]){"a=b=c", "d", NULL});
    json_open_object(&json, NULL);
    json_open_array(&json, "empty");
    json_close_array(&json);
    json_int(&json, "int", INT64_MIN);
    json_bool(&json, "bool", true);
    json_number(&json, "nan", NAN);
    json_number(&json, "inf", -INFINITY);
    json_text(&json, "text", NULL);
    json_strings(&json, "list", &pairs);
    json_pairs(&json, "map", &pairs);
    json_close_object(&json);
    assert_string_equal(out.data, "{\"empty\":[],\"int\":-9223372036854775808,\"bool\":true,"
                                  "\"nan\":null,\"inf\":null,\"text\":null,"
                                  "\"list\":[\"a=b=c\",\"d\"],\"map\":{\"a\":\"b=c\",\"d\":\"\"}}");
    strlist_free(&pairs);
    buffer_free(&out);
}

TEST(controls_are_escaped_and_bad_bytes_replaced)
{
    struct buffer out = {0};
    struct json json = {.out = &out};
    json_text(&json, NULL, "\033\n\x7F\xFF");
    assert_string_equal(out.data, "\"\\u001b\\n\\u007f\uFFFD\"");
    buffer_free(&out);
}

static void add_random_text(struct buffer *text, struct random *random)
{
    for (size_t left = random_below(random, 12); left > 0; left--) {
        const size_t limit = random_below(random, 4) ? 0xA0 : 0x10FFFF;
        const uint32_t character = 1 + (uint32_t)random_below(random, limit);
        text_add_char(text, character >= 0xD800 && character <= 0xDFFF ? '"' : character);
    }
}

TEST(another_parser_reads_back_what_we_write)
{
    struct random random = {2};
    for (int round = 0; round < 3000; round++) {
        struct buffer text = {0};
        struct buffer out = {0};
        struct json json = {.out = &out};
        const double number = ldexp(random_unit(&random) - 0.5, round % 2000 - 1000);
        add_random_text(&text, &random);
        json_open_object(&json, NULL);
        json_text(&json, buffer_text(&text), buffer_text(&text));
        json_number(&json, "the number that follows", number);
        json_close_object(&json);

        cJSON *parsed = cJSON_ParseWithOpts(out.data, NULL, true);
        assert_int_equal(cJSON_GetArraySize(parsed), 2);
        assert_string_equal(parsed->child->string, buffer_text(&text));
        assert_string_equal(parsed->child->valuestring, buffer_text(&text));
        assert_true(parsed->child->next->valuedouble == number);
        cJSON_Delete(parsed);
        buffer_free(&out);
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commas_nesting_and_nulls),
        cmocka_unit_test(controls_are_escaped_and_bad_bytes_replaced),
        cmocka_unit_test(another_parser_reads_back_what_we_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
