#include "unit.h"

#include <math.h>
#include <stdlib.h>

#include "formats/default_header.h"
#include "formats/format.h"
#include "profile/encoding.h"
#include "util/random.h"
#include "util/text.h"

static const char *const texts[] = {
    "sort", "=1+1",  "'=x",  "'a", "-x",   "@a",      "+1",  " lead", "\tx",
    "a,b",  "a\"b;", "a\nb", "#1", "né∑😀", "back\\n", "NaN", "value",
};

static const char *random_text(struct random *random)
{
    return texts[random_below(random, COUNT_OF(texts))];
}

static double random_number(struct random *random)
{
    const double whole = (double)(random_next(random) >> (11 + random_below(random, 50)));
    return random_below(random, 2) ? whole : ldexp(whole, (int)random_below(random, 1900) - 1000);
}

static void add_series(struct profile *profile, struct random *random)
{
    struct series *series = profile_series(profile, random_text(random), random_text(random),
                                           random_below(random, 2) ? "ns" : random_text(random));
    if (series->count)
        return;
    series->traits.higher_is_better = random_below(random, 2);
    series->is_summary = random_below(random, 2);
    series->traits.is_detail = random_below(random, 2);
    const bool is_sized = random_below(random, 2);
    for (size_t left = 1 + random_below(random, 6); left; left--) {
        const double value = random_number(random) * (random_below(random, 4) ? 1 : -1) + 0.0;
        if (is_sized)
            series_add_sized(series, random_number(random), value);
        else
            series_add(series, value);
    }
    struct growth *growth = &series->growth;
    struct model *model = growth_add_model(growth, "power");
    model->coefficients[model->coefficient_count++] = random_number(random);
    model->r2 = random_below(random, 2) ? random_unit(random) : NAN;
    strlist_add(&growth->notes, random_text(random));
    memcpy(growth->class_name, "linear", sizeof("linear"));
    *ARRAY_PUSH(growth->curves, growth->curve_count, growth->curve_capacity) =
        (struct class_curve){"linear", random_number(random), random_number(random)};
    *ARRAY_PUSH(growth->predictions, growth->prediction_count, growth->prediction_capacity) =
        (struct prediction){random_number(random), random_number(random), NAN, NAN, true};
}

static void add_calls(struct profile *profile, struct random *random)
{
    struct call_tree *tree = &profile->tree;
    uint32_t node = CALL_NONE;
    for (size_t left = random_below(random, 20); left; left--) {
        call_tree_set_cost(tree, "wall", "ns");
        while (node != CALL_NONE && random_below(random, 2))
            node = tree->nodes[node].parent;
        node = call_tree_child_named(tree, node, random_text(random));
        tree->nodes[node].calls++;
        tree->nodes[node].self = random_number(random);
        *ARRAY_PUSH(profile->calls.items, profile->calls.count, profile->calls.capacity) =
            (struct call_record){node, (int64_t)random_below(random, 1000000),
                                 (int64_t)random_below(random, 100000)};
    }
}

static void make_profiles(struct profile_list *out, struct random *random)
{
    for (size_t left = 1 + random_below(random, 3); left; left--) {
        struct profile *profile = profile_list_add(out);
        struct profile_header *header = &profile->header;
        char **const fields[] = {&header->job, &header->collector, &header->machine,
                                 &header->build};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            *fields[i] = xstrdup(random_text(random));
        header->commit = xformat("%040zu", left);
        header->time_ns = (int64_t)(random_next(random) >> 13) * 1000;
        strlist_take(&header->env, xformat("A=%s", random_text(random)));
        profile_warn(profile, "%s", random_text(random));
        if (!random_below(random, 4))
            outcome_set(&profile->outcome, OUTCOME_TIMEOUT, "slow", random_text(random));
        for (size_t series = 1 + random_below(random, 4); series; series--)
            add_series(profile, random);
        add_calls(profile, random);
    }
}

static int read_text(struct profile_list *out, const char *name, const char *text)
{
    const struct format *format = format_require(name);
    const struct format_options options = {0};
    struct input input;
    input_open_text(&input, "f", text);
    const int result = format->read_list
                           ? format->read_list(out, &input, &options)
                           : format->read(format_add_profile(out, &input, &options), &input);
    input_close(&input);
    return result;
}

/* The store's encoding is the judge, so that a field that JSON forgets shows. */
static void assert_identical(const struct profile *read, const struct profile *written)
{
    struct buffer left = {0};
    struct buffer right = {0};
    assert_ok(profile_encode(&left, read, NULL));
    assert_ok(profile_encode(&right, written, NULL));
    assert_int_equal(left.length, right.length);
    assert_memory_equal(left.data, right.data, left.length);
    buffer_free(&left);
    buffer_free(&right);
}

static void assert_same_samples(const struct profile *read, const struct profile *written)
{
    assert_string_equal(read->header.job, written->header.job);
    assert_string_equal(read->header.machine, written->header.machine);
    assert_int_equal(read->series_count, written->series_count);
    for (size_t i = 0; i < read->series_count; i++) {
        assert_true(series_same_subject(&read->series[i], &written->series[i]));
        assert_true(series_same_samples(&read->series[i], &written->series[i]));
        assert_true(read->series[i].traits.higher_is_better ==
                    written->series[i].traits.higher_is_better);
    }
}

static void check_round_trips(const char *name,
                              void (*check)(const struct profile *, const struct profile *))
{
    struct random random = {1};
    for (int round = 0; round < 200; round++) {
        struct profile_list written = {0};
        struct profile_list read = {0};
        struct buffer text = {0};
        make_profiles(&written, &random);
        assert_ok(format_require(name)->write(&text, &written));
        assert_int_equal(format_require(name)->detect(text.data), FORMAT_CERTAIN);
        assert_ok(read_text(&read, name, text.data));
        assert_int_equal(read.count, written.count);
        for (size_t i = 0; i < read.count; i++)
            check(&read.items[i], &written.items[i]);
        profile_list_free(&read);
        text.data[random_below(&random, text.length)] = (char)(' ' + random_below(&random, 95));
        read_text(&read, name, text.data); /* damage may pass or fail, but must be safe */
        profile_list_free(&read);
        profile_list_free(&written);
        buffer_free(&text);
    }
}

TEST(json_loses_nothing)
{
    check_round_trips("json", assert_identical);
}

TEST(csv_keeps_names_and_samples)
{
    check_round_trips("csv", assert_same_samples);
}

TEST(a_log_keeps_every_call_even_where_their_times_overlap)
{
    struct random random = {2};
    for (int round = 0; round < 200; round++) {
        struct profile_list written = {0};
        struct profile_list read = {0};
        struct buffer text = {0};
        struct profile *profile = profile_list_add(&written);
        while (!profile->calls.count)
            add_calls(profile, &random);
        assert_ok(format_require("profile-log")->write(&text, &written));
        assert_ok(read_text(&read, "profile-log", text.data));
        assert_int_equal(read.items->calls.count, profile->calls.count);
        for (size_t i = 0; i < profile->calls.count; i++)
            assert_int_equal(read.items->calls.items[i].node, profile->calls.items[i].node);
        profile_list_free(&read);
        profile_list_free(&written);
        buffer_free(&text);
    }
}

#define PROFILE_WITH(members)                                                             \
    "{\"version\":1,\"profiles\":[{\"job\":\"j\",\"collector\":\"c\",\"outcome\":\"ok\"," \
    "\n" members "}]}"
#define SERIES_WITH(members) \
    PROFILE_WITH("\"series\":[{\"name\":\"a\",\"metric\":\"m\",\"unit\":\"u\"," members "}]")
#define TREE_WITH(members)                                                                       \
    PROFILE_WITH("\"call_tree\":{\"metric\":\"m\",\"unit\":\"u\",\"functions\":[\"f\"]," members \
                 "}")

TEST(faults_are_named_with_their_lines)
{
    static const char *const cases[][3] = {
        {"json", "{\"version\":2,\"profiles\":[]}", "f:1: this is version 2"},
        {"json", "{\"profiles\":[]}", "write the file with 'perf export'"},
        {"json", PROFILE_WITH("\"serie\":[]"), "has no 'series' with values"},
        {"json", SERIES_WITH("\"values\":[1,null]"), "f:2: value 2 of the series a"},
        {"json", SERIES_WITH("\"values\":[1,2],\"sizes\":[1]"), "as many 'sizes'"},
        {"json", SERIES_WITH("\"values\":[1],\"sizes\":[]"), "as many 'sizes'"},
        {"json", TREE_WITH("\"nodes\":[{\"parent\":0}]"), "f:2: the 'parent' of node 0"},
        {"json", TREE_WITH("\"nodes\":[{\"function\":1}]"), "the 'function' of node 0"},
        {"json", TREE_WITH("\"single_calls\":[{\"node\":0}]"), "single call 0 needs"},
        {"csv", "name,metric,unit,value\na,m,u,x\n", "f:2: 'x' under 'value'"},
        {"csv", "name;metric;unit;value\na;m;u;1,234\n", "decimals or thousands"},
        {"csv", "name,metric,unit,size,value\na,m,u,1,1\na,m,u,,1\n", "f:3: some rows"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile_list read = {0};
        assert_error(read_text(&read, cases[i][0], cases[i][1]), cases[i][2]);
        profile_list_free(&read);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_loses_nothing),
        cmocka_unit_test(csv_keeps_names_and_samples),
        cmocka_unit_test(a_log_keeps_every_call_even_where_their_times_overlap),
        cmocka_unit_test(faults_are_named_with_their_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
