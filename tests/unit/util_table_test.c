#include "unit.h"

#include "util/random.h"
#include "util/strlist.h"
#include "util/table.h"
#include "util/text.h"

static void assert_renders(struct table *table, const char *expected)
{
    struct buffer out = {0};
    table_render(&out, table);
    assert_string_equal(buffer_text(&out), expected);
    buffer_free(&out);
}

TEST(columns_align_and_empty_ones_vanish)
{
    struct table table = {.alignment = "llr", .indent = 1};
    table_add_headings(&table, (const char *const[]){"job", "", "time", "note", NULL});
    table_add_line(&table, STYLE_PLAIN, "a line that is wider than the rest");
    table_add_headings(&table, (const char *const[]){"日本語", "", "1 µs", "", NULL});
    table_add_headings(&table, (const char *const[]){"a\nb", "", "1", "x", NULL});
    assert_renders(&table, " job     time  note\n"
                           " a line that is wider than the rest\n"
                           " 日本語  1 µs\n"
                           " a b        1  x\n");
    assert_renders(&table, "");
}

TEST(colour_takes_no_room)
{
    struct table table = {.use_colour = true};
    struct buffer coloured = {0};
    struct buffer plain = {0};
    table_add(&table, STYLE_RED, "a");
    table_addf(&table, STYLE_PLAIN, "%d", 1);
    table_end_row(&table);
    table_add(&table, STYLE_PLAIN, "bb");
    table_render(&coloured, &table);
    text_add_clean_lines(&plain, coloured.data, "");
    assert_contains(coloured.data, "\033[31ma");
    assert_string_equal(plain.data, "a   1\nbb\n");
    buffer_free(&coloured);
    buffer_free(&plain);
}

TEST(the_last_column_lines_up_whatever_comes_before)
{
    enum { ROWS = 4 };
    static const char *const cells[] = {"", "", "a", "µs", "日本", "longer"};
    struct random random = {8};
    for (int round = 0; round < 500; round++) {
        struct table table = {.alignment = "lrl"};
        struct buffer out = {0};
        for (int row = 0; row < ROWS; row++) {
            for (int column = 0; column < 3; column++)
                table_add(&table, STYLE_PLAIN, cells[random_below(&random, COUNT_OF(cells))]);
            table_add(&table, STYLE_PLAIN, "|");
            table_end_row(&table);
        }
        table_render(&out, &table);
        struct strlist lines = {0};
        strlist_split(&lines, out.data, out.length, '\n');
        assert_int_equal(lines.count, ROWS);
        for (size_t i = 1; i < lines.count; i++)
            assert_int_equal(text_width(lines.items[i]), text_width(lines.items[0]));
        strlist_free(&lines);
        buffer_free(&out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_align_and_empty_ones_vanish),
        cmocka_unit_test(colour_takes_no_room),
        cmocka_unit_test(the_last_column_lines_up_whatever_comes_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
