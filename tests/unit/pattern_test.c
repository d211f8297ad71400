#include "unit.h"

#include <stdlib.h>

#include "config/config.h"
#include "util/random.h"

static void write_input(struct buffer *out, const char *input, int64_t size)
{
    struct config config;
    struct pattern pattern = {0};
    struct strlist variables = {0};
    char *text =
        xformat("jobs:\n a:\n  command: x\n  matrix: {size: 1, v: [w]}\n  input: %s", input);
    strlist_add(&variables, "v=w");
    assert_ok(config_parse(&config, text, strlen(text), "config"));
    assert_ok(config_make_pattern(&pattern, config.jobs, &variables, ".", size));
    pattern_write(out, &pattern, size);
    assert_true(pattern_bytes(&pattern, size) == (double)out->length);
    pattern_free(&pattern);
    strlist_free(&variables);
    config_free(&config);
    free(text);
}

TEST(parts_stand_once_or_size_times)
{
    static const char expected[] = "3 w[0,1,2,0x1x2x$ $i\\$(\0\xff\xc3\xa9";
    struct buffer bytes = {0};
    write_input(&bytes,
                "['$size $v[', {repeat: '$i,'}, {repeat: '${i}x'}, '$ $$i\\$(', \"\\0${0xFf}é\"]",
                3);
    assert_int_equal(bytes.length, sizeof(expected) - 1);
    assert_memory_equal(bytes.data, expected, bytes.length);
    buffer_free(&bytes);
}

static void expect_same_bytes(const struct pattern *pattern, const char *text, int64_t size)
{
    struct buffer before = {0}, after = {0};
    pattern_write(&before, pattern, size);
    write_input(&after, text, size);
    assert_int_equal(after.length, before.length);
    assert_memory_equal(buffer_text(&after), buffer_text(&before), before.length);
    buffer_free(&before);
    buffer_free(&after);
}

TEST(any_pattern_survives_yaml_and_json)
{
    static const uint16_t awkward[] = {'$',
                                       '$',
                                       '{',
                                       '}',
                                       'i',
                                       '0',
                                       'x',
                                       '\\',
                                       '"',
                                       ' ',
                                       '\n',
                                       PATTERN_BORDER,
                                       PATTERN_COUNTER,
                                       PATTERN_SIZE};
    struct random random = {1};
    for (size_t i = 0; i < 2000; i++) {
        struct pattern pattern = {0};
        struct buffer json = {0};
        bool repeats = false;
        for (size_t left = random_below(&random, 24); left--;) {
            const uint16_t symbol = random_below(&random, 3)
                                        ? awkward[random_below(&random, COUNT_OF(awkward))]
                                        : (uint16_t)random_below(&random, PATTERN_BORDER);
            repeats ^= symbol == PATTERN_BORDER;
            if (repeats || symbol != PATTERN_COUNTER)
                pattern_add(&pattern, symbol);
        }
        char *text = pattern_text(&pattern);
        pattern_add_json(&(struct json){&json}, NULL, &pattern);
        expect_same_bytes(&pattern, text, (int64_t)random_below(&random, 120));
        expect_same_bytes(&pattern, json.data, 11);
        free(text);
        buffer_free(&json);
        pattern_free(&pattern);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_stand_once_or_size_times),
        cmocka_unit_test(any_pattern_survives_yaml_and_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
