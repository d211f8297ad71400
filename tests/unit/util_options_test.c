#include "unit.h"

#include <stdlib.h>

#include "util/number.h"
#include "util/options.h"
#include "util/random.h"

enum shape { SHAPE_ROUND, SHAPE_SQUARE };

struct values {
    bool is_loud;
    int64_t runs;
    double share;
    int64_t time_limit;
    char *title;
    enum shape shape;
    struct strlist names;
};

static const char *const shapes[] = {"round", "square", NULL};
static const struct option_spec specs[] = {
    {"loud", OPTION_FLAG, offsetof(struct values, is_loud), .fallback = "true", .help = "say more"},
    {"runs", OPTION_INT, offsetof(struct values, runs), .letter = 'r', .value_name = "N",
     .fallback = "5", .least = 1, .most = 100, .help = "how often"},
    {"share", OPTION_REAL, offsetof(struct values, share), .help = "how much"},
    {"time-limit", OPTION_DURATION, offsetof(struct values, time_limit), .help = "how long"},
    {"title", OPTION_TEXT, offsetof(struct values, title), .help = "what to call it"},
    {"shape", OPTION_CHOICE, offsetof(struct values, shape), .choices = shapes, .help = "outline"},
    {"names", OPTION_LIST, offsetof(struct values, names), .fallback = "a,b", .help = "which"},
};
static const struct option_table table = OPTION_TABLE(specs, struct values);

static int set(struct options *options, const char *name, const char *text)
{
    return options_set(options, options_find(&table, name), text);
}

static void assert_items(const struct strlist *list, const char *expected)
{
    char *joined = strlist_join(list, "|");
    assert_string_equal(joined, expected);
    free(joined);
}

TEST(defaults_do_not_count_as_given)
{
    struct options options;
    options_init(&options, &table);
    const struct values *values = options.values;
    assert_true(values->is_loud);
    assert_int_equal(values->runs, 5);
    assert_null(values->title);
    assert_items(&values->names, "a|b");
    assert_false(options_given(&options, "runs"));
    assert_null(options_find(&table, "run"));
    options_free(&options);
}

TEST(equal_settings_are_described_alike)
{
    struct options options;
    struct strlist pairs = {0};
    options_init(&options, &table);
    assert_ok(set(&options, "shape", "Square"));
    assert_ok(set(&options, "time_limit", "1500ms"));
    assert_ok(set(&options, "share", "5%"));
    assert_ok(set(&options, "loud", "No"));
    options_describe(&pairs, &options);
    assert_items(&pairs, "loud=false|share=0.05|time-limit=1.5s|shape=square");
    strlist_free(&pairs);
    options_free(&options);
}

TEST(wrong_values_say_what_was_expected)
{
    struct options options;
    options_init(&options, &table);
    assert_error(set(&options, "loud", "maybe"), "true or false");
    assert_error(set(&options, "runs", "1.5"), "whole number");
    assert_error(set(&options, "runs", "0"), "at least 1");
    assert_error(set(&options, "runs", "101"), "at most 100");
    assert_error(set(&options, "share", "%"), "expected a number");
    assert_error(set(&options, "time-limit", "0"), "duration");
    assert_error(set(&options, "shape", "sqare"), "did you mean 'square'?");
    options_free(&options);
}

TEST(lists_replace_the_default_and_split_outside_brackets)
{
    struct options options;
    options_init(&options, &table);
    assert_ok(set(&options, "names", "map<int, int>::find , s[a=1,b=2],,operator<,operator<<,f"));
    assert_ok(set(&options, "names", "g(int, int)"));
    assert_items(&((struct values *)options.values)->names,
                 "map<int, int>::find|s[a=1,b=2]|operator<|operator<<|f|g(int, int)");
    options_free(&options);
}

TEST(overriding_copies_exactly_what_was_given)
{
    struct random random = {9};
    for (int round = 0; round < 500; round++) {
        struct options base;
        struct options over;
        options_init(&base, &table);
        options_init(&over, &table);
        const double share = random_unit(&random);
        const size_t ns = 1 + random_below(&random, 3600 * NS_PER_SECOND);
        char *duration = xformat("%zuns", ns);
        assert_ok(set(&base, "runs", "7"));
        assert_ok(set(&base, "names", "old"));
        assert_ok(set(&over, "share", number_exact(share).text));
        assert_ok(set(&over, "time-limit", duration));
        assert_ok(options_add_item(&over, options_find(&table, "names"), "x,y"));
        options_override(&base, &over);
        options_free(&over);

        const struct values *values = base.values;
        assert_int_equal(values->runs, 7);
        assert_true(values->share == share);
        assert_int_equal(values->time_limit, ns);
        assert_items(&values->names, "x,y");
        options_free(&base);
        free(duration);
    }
}

TEST(help_shows_flags_choices_and_defaults)
{
    struct buffer help = {0};
    options_add_help(&help, &table);
    assert_contains(help.data, "--[no-]loud");
    assert_contains(help.data, "-r, --runs N");
    assert_contains(help.data, "how often (default: 5)");
    assert_contains(help.data, "outline: round, square");
    buffer_free(&help);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_do_not_count_as_given),
        cmocka_unit_test(equal_settings_are_described_alike),
        cmocka_unit_test(wrong_values_say_what_was_expected),
        cmocka_unit_test(lists_replace_the_default_and_split_outside_brackets),
        cmocka_unit_test(overriding_copies_exactly_what_was_given),
        cmocka_unit_test(help_shows_flags_choices_and_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
