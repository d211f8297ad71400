#include "unit.h"

#include <math.h>
#include <stdlib.h>
#include <zstd.h>

#include "formats/format.h"
#include "profile/encoding.h"
#include "util/bytes.h"
#include "util/random.h"

static void start_profile(struct profile *out)
{
    *out =
        (struct profile){.header = {.job = xstrdup("job"), .collector = xstrdup("instructions")}};
    call_tree_set_cost(&out->tree, "instructions", "count");
    call_tree_child_named(&out->tree, CALL_NONE, "main");
}

static double random_cost(struct random *random, size_t kind, double size)
{
    const double costs[] = {0, 7, floor(3 * size), (double)random_below(random, 1000),
                            (double)(random_next(random) >> 2)};
    return costs[kind];
}

static void make_profile(struct profile *out, struct random *random)
{
    static const char *const names[] = {"", "a.c", "sört \"x\"\n", "../b.h", "/usr/include/c.h"};
    struct line_table *table = &out->lines;
    start_profile(out);
    for (size_t left = random_below(random, 8); left; left--)
        line_table_add_size(table,
                            (double)(random_next(random) >> (20 + random_below(random, 44))) / 2);
    if (!table->size_count)
        line_table_add_size(table, NAN);
    for (size_t left = 1 + random_below(random, 40); left; left--) {
        const size_t kind = random_below(random, 5);
        const char *file = names[random_below(random, COUNT_OF(names))];
        const char *function = names[random_below(random, COUNT_OF(names))];
        const uint32_t number = (uint32_t)(random_next(random) >> (32 + random_below(random, 32)));
        const size_t line = line_table_add(table, file, number, function);
        for (size_t i = 0; i < table->size_count; i++)
            line_table_costs(table, line)[i] = random_cost(random, kind, fmax(table->sizes[i], 1));
    }
}

static void assert_same_lines(const struct line_table *read, struct line_table *made)
{
    const size_t count = made->count;
    assert_int_equal(read->count, count);
    assert_int_equal(read->size_count, made->size_count);
    assert_memory_equal(read->sizes, made->sizes, made->size_count * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        const struct costed_line *line = &read->lines[i];
        const size_t place = line_table_add(made, read->files.list.items[line->file], line->number,
                                            read->functions.list.items[line->function]);
        assert_true(place < count);
        assert_memory_equal(line_table_costs(read, i), line_table_costs(made, place),
                            made->size_count * sizeof(double));
    }
}

/* Returns whether the blob leaves the lines to the parent. */
static bool assert_round_trip(struct profile *profile, const struct profile *parent)
{
    struct buffer blob = {0};
    struct profile read;
    assert_ok(profile_encode(&blob, profile, parent));
    assert_ok(profile_decode(&read, blob.data, blob.length, parent));
    assert_same_lines(&read.lines, &profile->lines);
    const bool is_inherited = strstr(blob.data, "\"line_table\":{\"inherited\":true}") != NULL;
    profile_free(&read);
    buffer_free(&blob);
    return is_inherited;
}

TEST(lines_come_back_exactly_and_only_the_same_ones_are_inherited)
{
    struct random random = {1};
    for (int i = 0; i < 500; i++) {
        struct profile profile, derived;
        make_profile(&profile, &random);
        assert_false(assert_round_trip(&profile, NULL));
        profile_copy(&derived, &profile);
        assert_true(assert_round_trip(&derived, &profile));
        derived.lines.costs[0] = derived.lines.costs[0] == 1 ? 2 : 1;
        assert_false(assert_round_trip(&derived, &profile));
        profile_free(&derived);
        profile_free(&profile);
    }
}

TEST(lines_come_back_from_json)
{
    struct random random = {2};
    for (int i = 0; i < 200; i++) {
        struct profile_list made = {0}, read = {0};
        struct buffer text = {0};
        struct input input;
        make_profile(profile_list_add(&made), &random);
        assert_ok(format_require("json")->write(&text, &made));
        input_open_text(&input, "export", buffer_text(&text));
        assert_ok(format_read_input(&read, &input, &(struct format_options){0}));
        assert_same_lines(&read.items->lines, &made.items->lines);
        input_close(&input);
        buffer_free(&text);
        profile_list_free(&read);
        profile_list_free(&made);
    }
}

static size_t unpack(struct buffer *columns, const struct buffer *blob)
{
    const size_t start = strcspn(blob->data, "\n") + 1;
    const size_t length = ZSTD_getFrameContentSize(blob->data + start, blob->length - start);
    ZSTD_decompress(buffer_reserve(columns, length), length, blob->data + start,
                    blob->length - start);
    buffer_resize(columns, length);
    return start;
}

/* Decodes the first line of `blob` with other columns. What is accepted must be sound. */
static int decode_with(const struct buffer *blob, size_t start, const char *columns, size_t length)
{
    struct buffer changed = {0};
    struct profile read;
    const size_t room = ZSTD_compressBound(length);
    buffer_add(&changed, blob->data, start);
    const size_t packed = ZSTD_compress(buffer_reserve(&changed, room), room, columns, length, 1);
    const int result = profile_decode(&read, changed.data, start + packed, NULL);
    if (result == 0)
        assert_round_trip(&read, NULL);
    profile_free(&read);
    buffer_free(&changed);
    return result;
}

TEST(cut_lines_are_refused_and_damaged_ones_are_safe)
{
    struct random random = {3};
    for (int i = 0; i < 3000; i++) {
        struct profile profile;
        struct buffer blob = {0}, columns = {0};
        make_profile(&profile, &random);
        assert_ok(profile_encode(&blob, &profile, NULL));
        const size_t start = unpack(&columns, &blob);
        assert_true(decode_with(&blob, start, columns.data, random_below(&random, columns.length)) <
                    0);
        columns.data[random_below(&random, columns.length)] = (char)random_next(&random);
        decode_with(&blob, start, columns.data, columns.length);
        buffer_free(&columns);
        buffer_free(&blob);
        profile_free(&profile);
    }
}

/* A million lines at ten thousand sizes would take 80 GB. */
TEST(more_costs_than_the_bytes_can_hold_are_refused)
{
    enum { LINES = 1000000 };
    struct profile profile;
    struct buffer blob = {0}, columns = {0}, lineless = {0};
    start_profile(&profile);
    assert_ok(profile_encode(&lineless, &profile, NULL));
    unpack(&columns, &lineless);
    line_table_add_size(&profile.lines, 1);
    line_table_add(&profile.lines, "a.c", 1, "main");
    assert_ok(profile_encode(&blob, &profile, NULL));
    bytes_add_varint(&columns, LINE_SIZES_MAX);
    buffer_add(&columns, "\0\0\1", 3);
    for (size_t i = 0; i < LINE_SIZES_MAX; i++)
        bytes_add_varint(&columns, i);
    bytes_add_varint(&columns, LINES);
    buffer_add(&columns, "\0a\0\0f\0", 6);
    bytes_add_varint(&columns, LINES);
    for (size_t i = 0; i < (size_t)3 * LINES; i++)
        bytes_add_signed(&columns, 1);
    assert_error(decode_with(&blob, strcspn(blob.data, "\n") + 1, columns.data, columns.length),
                 "its lines are malformed");
    buffer_free(&lineless);
    buffer_free(&columns);
    buffer_free(&blob);
    profile_free(&profile);
}

TEST(a_range_of_sizes_keeps_its_own_costs)
{
    struct line_table table = {0};
    for (size_t i = 0; i < 4; i++)
        line_table_add_size(&table, 10.0 * (double)(i + 1));
    line_table_add(&table, "a.c", 1, "f");
    line_table_add(&table, "a.c", 2, "f");
    memcpy(table.costs, (const double[]){1, 2, 3, 4, 5, 6, 7, 8}, 8 * sizeof(double));
    line_table_keep_sizes(&table, 20, 30);
    assert_int_equal(table.size_count, 2);
    assert_memory_equal(table.sizes, ((const double[]){20, 30}), 2 * sizeof(double));
    assert_memory_equal(table.costs, ((const double[]){2, 3, 6, 7}), 4 * sizeof(double));
    line_table_keep_sizes(&table, 31, INFINITY);
    assert_int_equal(table.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_come_back_exactly_and_only_the_same_ones_are_inherited),
        cmocka_unit_test(lines_come_back_from_json),
        cmocka_unit_test(cut_lines_are_refused_and_damaged_ones_are_safe),
        cmocka_unit_test(more_costs_than_the_bytes_can_hold_are_refused),
        cmocka_unit_test(a_range_of_sizes_keeps_its_own_costs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
