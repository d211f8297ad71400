#include <stdlib.h>
#include <zlib.h>

#include "formats/perun.h"
#include "trees.h"
#include "unit.h"
#include "util/file.h"

#define COMMIT "0123456789abcdef0123456789abcdef01234567"

/* Fixtures have ' for ", to stay readable. */
static char *with_quotes(const char *text)
{
    char *json = xstrdup(text);
    for (char *at = json; (at = strchr(at, '\''));)
        *at = '"';
    return json;
}

static int read_json(struct profile_list *out, const char *text)
{
    char *json = with_quotes(text);
    const int result = read_text_as(out, "perun", json);
    free(json);
    return result;
}

static void assert_series(const struct series *series, const char *name, const char *metric,
                          size_t count, double total)
{
    assert_string_equal(series->name, name);
    assert_string_equal(series->metric, metric);
    assert_int_equal(series->count, count);
    assert_close(series_figures(series).total, total, 0);
}

static void assert_stacks(const struct profile_list *list, const char *expected)
{
    struct buffer stacks = {0};
    assert_ok(format_require("folded")->write(&stacks, list));
    assert_string_equal(buffer_text(&stacks), expected);
    buffer_free(&stacks);
}

#define HEADER                                                                      \
    "'origin': '" COMMIT "', 'collector_info': {'name': 'complexity'}, 'header': {" \
    "'cmd': 'bin/sort', 'workload': 'words', 'units': {'mixed(time delta)': 'us'}}"
#define FIELDS "'uid': '_Z4sortPi', 'type': 'mixed', 'subtype': 'time delta'"
#define MODEL                                                     \
    "'uid': '_Z4sortPi', 'model': 'quadratic', 'r_square': 0.5, " \
    "'coeffs': [{'name': 'b1', 'value': '3'}, {'name': 'b0', 'value': 2}]"

static const char new_layout[] =
    "{" HEADER ", 'resource_type_map': {'s#0': {" FIELDS "}}, "
    "'resources': {'s#0': {'amount': [1.5, 4], 'structure-unit-size': [10, 20]}}, "
    "'models': [{" MODEL ", 'x_start': 10, 'x_end': 20}, {'model': 'regressogram'}]}";
static const char old_layout[] =
    "{" HEADER ", 'global': {'resources': [{" FIELDS ", 'amount': 1.5, 'structure-unit-size': 10},"
    "{" FIELDS ", 'amount': '4', 'structure-unit-size': 20}], "
    "'models': [{" MODEL ", 'x_interval_start': 10, 'x_interval_end': 20}]}}";

TEST(both_layouts_give_the_same_profile)
{
    struct profile_list list = {0};
    assert_ok(read_json(&list, new_layout));
    assert_ok(read_json(&list, old_layout));
    for (size_t i = 0; i < list.count; i++) {
        const struct profile *profile = &list.items[i];
        assert_string_equal(profile->header.commit, COMMIT);
        assert_string_equal(profile->header.job, "sort[workload=words]");
        assert_string_equal(profile->header.collector, "complexity");
        assert_int_equal(profile->series_count, 1);
        assert_series(profile->series, "sort(int*)", "wall", 2, 5500);
        assert_close(profile->series->sizes[1], 20, 0);
        const struct growth *growth = &profile->series->growth;
        assert_int_equal(growth->model_count, 1);
        assert_memory_equal(growth->models->coefficients, ((double[]){2000, 0, 3000}),
                            3 * sizeof(double));
        assert_close(growth->models->to, 20, 0);
    }
    profile_list_free(&list);
}

TEST(the_clocks_of_the_time_collector_stay_apart)
{
    struct profile_list list = {0};
    assert_ok(read_json(&list,
                        "{'header': {'cmd': './a', 'type': 'time'}, 'global': {'resources': ["
                        "{'uid': 'real', 'amount': 3}, {'uid': 'sys', 'amount': '1s'}]}}"));
    assert_ok(read_json(&list,
                        "{'header': {'cmd': './a', 'type': 'time'}, 'global': {'resources': ["
                        "{'uid': './a', 'subtype': 'real', 'amount': 3},"
                        "{'uid': './a', 'subtype': 'sys', 'amount': 1}]}}"));
    for (size_t i = 0; i < list.count; i++) {
        assert_int_equal(list.items[i].series_count, 2);
        assert_series(&list.items[i].series[0], "a", "wall", 1, 3e9);
        assert_series(&list.items[i].series[1], "a", "system", 1, 1e9);
    }
    profile_list_free(&list);
}

#define ALLOCATION                                                                 \
    "{'type': 'memory', 'subtype': 'malloc', 'amount': 8, 'address': 64, 'uid': {" \
    "'function': 'grow'}, 'trace': [{'function': 'grow'}, {'function': 'main'}]}"

TEST(traces_give_a_call_tree)
{
    struct profile_list list = {0};
    assert_ok(read_json(&list, "{'snapshots': [{'resources': []}, {'resources': [" ALLOCATION
                               "," ALLOCATION "]}], 'global': {'resources': [" ALLOCATION "]}}"));
    assert_series(list.items->series, "grow", "bytes", 2, 16);
    assert_stacks(&list, "main;grow 16\n");
    profile_list_free(&list);

    assert_ok(read_json(&list, "{'resources': {'k': {'amount': [5]}}, 'resource_type_map': {'k': {"
                               "'uid': 'leaf', 'trace': [{'func': 'main'}, {'func': 'run'}]}}}"));
    assert_stacks(&list, "main;run;leaf 5\n");
    assert_contains(list.items->warnings.items[0], "its amounts are counts");
    profile_list_free(&list);
}

TEST(a_broken_profile_names_its_line)
{
    static const char *const rows[][2] = {
        {"{'global': {'resources': [\n{'amount': 1}]}}", "f:2: a resource needs a 'uid'"},
        {"{'global': {'resources': [{'uid': 'a',\n'amount': 'x'}]}}", "f:2: expected a number"},
        {"{'resources': {\n'a#0': {'amount': [1]}}}", "f:2: 'a#0' is missing from"},
        {"{'resource_type_map': {'a': {'uid': 'a'}}, 'resources': {'a': {'amount': [1],\n"
         "'structure-unit-size': [1, 2]}}}",
         "f:2: the columns of 'a' differ"},
        {"{'snapshots':\n3}", "f:2: 'snapshots' must be a list"},
        {"{'resources': {}}", "no resource"},
    };
    struct profile_list list = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_error(read_json(&list, rows[i][0]), rows[i][1]);
    profile_list_free(&list);
}

TEST(a_changed_byte_gives_a_profile_or_a_place)
{
    static const char bytes[] = "{}[]',:0-9ex ";
    struct random random = {1};
    for (size_t i = 0; i < 2000; i++) {
        struct profile_list list = {0};
        char *text = xstrdup(i % 2 ? new_layout : old_layout);
        text[random_below(&random, strlen(text))] = bytes[random_below(&random, sizeof bytes - 1)];
        if (read_json(&list, text) < 0)
            assert_contains(error_message(), "f:1: ");
        else
            assert_true(profile_has_samples(list.items));
        free(text);
        profile_list_free(&list);
    }
}

static void add_random_series(struct profile *profile, struct random *random)
{
    static const char *const costs[][2] = {{"wall", "ns"}, {"user", "ns"},    {"real", "ns"},
                                           {"free", "B"},  {"rate", "ops/s"}, {"x", ""}};
    const char *const *cost = costs[random_below(random, COUNT_OF(costs))];
    struct series *series = profile_series(profile, random_function(random), cost[0], cost[1]);
    if (series->count)
        return;
    const bool has_sizes = random_below(random, 2);
    series->traits.higher_is_better = random_below(random, 2);
    series->is_summary = random_below(random, 2);
    series->traits.is_detail = random_below(random, 2);
    for (size_t size = 1 + random_below(random, 9); size; size--) {
        if (has_sizes)
            series_add_sized(series, (double)size, random_unit(random) * 1e9);
        else
            series_add(series, random_unit(random) - 0.5);
    }
    if (has_sizes)
        *growth_add_model(&series->growth, "linear") =
            (struct model){"linear", {random_unit(random), random_unit(random)}, 2, 0.5, 1, 9};
}

static void assert_same_series(const struct series *left, const struct series *right)
{
    assert_true(series_same_subject(left, right) && series_same_samples(left, right));
    assert_int_equal(left->traits.higher_is_better, right->traits.higher_is_better);
    assert_int_equal(left->is_summary, right->is_summary);
    assert_int_equal(left->traits.is_detail, right->traits.is_detail);
    assert_int_equal(left->growth.model_count, right->growth.model_count);
    if (left->growth.model_count)
        assert_memory_equal(left->growth.models, right->growth.models, sizeof(struct model));
}

TEST(any_profile_survives_a_round_trip)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct random random = {seed};
        struct profile_list list = {0};
        struct buffer written = {0};
        struct profile *profile = profile_list_add(&list);
        profile->header = (struct profile_header){
            .job = xstrdup("a[b=c]"), .collector = xstrdup("time"), .commit = xstrdup(COMMIT)};
        for (size_t left = 1 + random_below(&random, 6); left; left--)
            add_random_series(profile, &random);
        if (seed % 3) {
            call_tree_set_cost(&profile->tree, "instructions", "count");
            profile->tree.lacks_calls = seed % 2;
            grow_random_tree(&profile->tree, &random);
        }
        assert_ok(perun_write(&written, &list));
        assert_int_equal(perun_format.detect(buffer_text(&written)), FORMAT_CERTAIN);
        assert_ok(read_text_as(&list, "perun", buffer_text(&written)));
        const struct profile *before = &list.items[0];
        const struct profile *after = &list.items[1];
        assert_string_equal(after->header.job, "a[b=c]");
        assert_string_equal(after->header.commit, COMMIT);
        assert_int_equal(after->series_count, before->series_count);
        for (size_t i = 0; i < before->series_count; i++)
            assert_same_series(&before->series[i], &after->series[i]);
        assert_true(call_tree_equal(&before->tree, &after->tree));
        buffer_free(&written);
        profile_list_free(&list);
    }
}

static void put_object(const char *store, const char *id, const void *bytes, size_t length)
{
    char *folder = xformat("%s/objects/%.2s", store, id);
    char *path = path_join(folder, id + 2);
    assert_ok(folder_make(folder));
    assert_ok(file_write(path, bytes, length));
    free(path);
    free(folder);
}

static void put_profile(const char *store, const char *id, size_t lost_bytes)
{
    char *json = with_quotes(new_layout);
    struct buffer text = {0};
    buffer_printf(&text, "profile mixed %zu%c%s", strlen(json), '\0', json);
    Bytef packed[sizeof new_layout];
    uLongf length = sizeof packed;
    assert_int_equal(compress(packed, &length, (const Bytef *)text.data, text.length), Z_OK);
    put_object(store, id, packed, length - lost_bytes);
    buffer_free(&text);
    free(json);
}

/* Its two entries are the objects 1111... and 2222..., registered at the seconds 6 and 7. */
static void put_index(const char *store, const char *commit, size_t texts, size_t lost_bytes)
{
    struct buffer index = {0};
    buffer_add(&index, texts ? "pidx\2\0\0\0\2\0\0\0" : "pidx\1\0\0\0\2\0\0\0", 12);
    for (int entry = 1; entry <= 2; entry++) {
        buffer_add(&index, entry == 1 ? "\6\0\0\0" : "\7\0\0\0", 4);
        buffer_add_repeated(&index, (char)(entry * 0x11), 20);
        buffer_add(&index, "a.perf", sizeof "a.perf");
        for (size_t i = 0; i < texts; i++)
            buffer_add(&index, "\4\0\0\0text", 8);
    }
    put_object(store, commit, index.data, index.length - lost_bytes);
    buffer_free(&index);
}

TEST(a_store_gives_what_is_sound_with_its_commits)
{
    static const char *const commits[] = {"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
                                          "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"};
    char *store = NULL;
    struct profile_list list = {0};
    assert_ok(folder_make_temporary(&store));
    char *jobs = path_join(store, "jobs");
    assert_ok(folder_make(jobs));
    put_profile(store, "1111111111111111111111111111111111111111", 9);
    put_profile(store, "2222222222222222222222222222222222222222", 0);
    put_index(store, COMMIT, 6, 1);
    assert_error(format_read_file(&list, store, &(struct format_options){0}), "no registered");

    put_index(store, commits[0], 0, 0);
    put_index(store, commits[1], 6, 0);
    assert_ok(format_read_file(&list, store, &(struct format_options){0}));
    assert_int_equal(list.count, COUNT_OF(commits));
    for (size_t i = 0; i < COUNT_OF(commits); i++) {
        assert_string_equal(list.items[i].header.commit, commits[i]);
        assert_int_equal(list.items[i].header.time_ns, 7000000000);
        assert_series(list.items[i].series, "sort(int*)", "wall", 2, 5500);
    }
    profile_list_free(&list);

    put_profile(store, "1111111111111111111111111111111111111111", 0);
    assert_ok(format_read_file(&list, store, &(struct format_options){0}));
    assert_int_equal(list.count, COUNT_OF(commits));
    assert_int_equal(list.items->header.time_ns, 7000000000);
    assert_ok(folder_remove(store));
    profile_list_free(&list);
    free(jobs);
    free(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_layouts_give_the_same_profile),
        cmocka_unit_test(the_clocks_of_the_time_collector_stay_apart),
        cmocka_unit_test(traces_give_a_call_tree),
        cmocka_unit_test(a_broken_profile_names_its_line),
        cmocka_unit_test(a_changed_byte_gives_a_profile_or_a_place),
        cmocka_unit_test(any_profile_survives_a_round_trip),
        cmocka_unit_test(a_store_gives_what_is_sound_with_its_commits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
