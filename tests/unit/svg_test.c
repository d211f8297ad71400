#include "unit.h"

#include <math.h>
#include <stdlib.h>

#include "svg/document.h"
#include "svg/label.h"
#include "util/random.h"
#include "util/text.h"

TEST(users_text_stays_text)
{
    struct buffer out = {0};
    struct svg svg = {.out = &out};
    svg_open(&svg, "text", "a\" onload=\"x");
    svg_content(&svg, "<script>&]]>\x1b\xff\n\xef\xbf\xbf");
    svg_close(&svg);
    assert_ok(svg_finish(&svg));
    assert_string_equal(out.data, "<text class=\"a&quot; onload=&quot;x\">"
                                  "&lt;script&gt;&amp;]]&gt;\uFFFD\uFFFD \uFFFD</text>\n");
    buffer_free(&out);
}

TEST(data_keeps_its_quotes_but_stays_text)
{
    struct buffer out = {0};
    struct svg svg = {.out = &out};
    svg_open(&svg, "metadata", NULL);
    svg_json(&svg, "[\"a\",\"</metadata>&\xff\"]");
    svg_close(&svg);
    assert_ok(svg_finish(&svg));
    assert_string_equal(out.data,
                        "<metadata>[\"a\",\"&lt;/metadata&gt;&amp;\uFFFD\"]</metadata>\n");
    buffer_free(&out);
}

TEST(coordinates_are_short)
{
    struct buffer out = {0};
    struct svg svg = {.out = &out};
    svg_open(&svg, "g", NULL);
    svg_numbers(&svg, "a", "# # # # #", (double[]){12, -0.5, 1.049, -0.001, 9.999});
    svg_close(&svg);
    assert_string_equal(out.data, "<g a=\"12 -0.5 1.05 0 10\"/>\n");
    buffer_free(&out);
}

TEST(the_first_failure_sticks)
{
    struct buffer out = {0};
    struct svg svg = {.out = &out};
    svg_circle(&svg, NULL, (struct point){NAN, INFINITY}, 1);
    svg_rect(&svg, NULL, (struct box){0, 0, 1, 1});
    assert_error(svg_finish(&svg), "out of range");
    assert_null(strstr(out.data, "nan"));
    assert_null(strstr(out.data, "rect"));
    buffer_free(&out);
}

TEST(misuse_is_an_error)
{
    struct buffer out = {0};
    struct svg svg = {.out = &out};
    svg_open(&svg, "g", NULL);
    assert_error(svg_finish(&svg), "left open");

    svg = (struct svg){.out = &out};
    svg_close(&svg);
    assert_error(svg_finish(&svg), "closed twice");

    svg = (struct svg){.out = &out};
    svg_open(&svg, "text", NULL);
    svg_content(&svg, "a");
    svg_number(&svg, "x", 1);
    assert_error(svg_finish(&svg), "attribute");

    svg = (struct svg){.out = &out};
    for (int i = 0; i <= SVG_DEPTH_MAX; i++)
        svg_open(&svg, "g", NULL);
    assert_error(svg_finish(&svg), "too deeply");

    svg = (struct svg){.out = &out};
    svg_embed(&svg, "script", "a[b[0]]>1");
    assert_error(svg_finish(&svg), "CDATA");
    buffer_free(&out);
}

TEST(shortening_keeps_both_ends)
{
    char *text = label_shorten(FONT_BODY, "sort[binary=a_very_long_name_indeed,threads=16]", 150);
    assert_non_null(text_after(text, "sort[binary="));
    assert_contains(text, "…");
    assert_true(text_ends_with(text, "=16]"));
    free(text);
}

TEST(shortening_takes_scopes_before_the_name)
{
    static const char whole[] = "job · library::Element::insert_last(library::Element*) · wall";
    static const char *const steps[] = {whole,
                                        "job · …Element::insert_last(library::Element*) · wall",
                                        "job · …insert_last(…Element*) · wall"};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        char *text = label_shorten(FONT_BODY, whole, label_width(FONT_BODY, steps[i]));
        assert_string_equal(text, steps[i]);
        free(text);
    }
}

TEST(shortened_text_always_fits)
{
    static const char *const parts[] = {"W", "i", "::", " ", "µ", "漢", "\xff", "\x01", "e\u0301"};
    struct random random = {1};
    for (int round = 0; round < 2000; round++) {
        struct buffer text = {0};
        for (size_t left = random_below(&random, 60); left; left--)
            buffer_add_text(&text, parts[random_below(&random, COUNT_OF(parts))]);
        const double room = 300 * random_unit(&random);
        char *shown = label_shorten(FONT_HEADING, buffer_text(&text), room);
        assert_true(label_width(FONT_HEADING, shown) <= room + 1e-9);
        free(shown);
        buffer_free(&text);
    }
}

TEST(wrapping_breaks_at_spaces)
{
    struct strlist lines = {0};
    label_wrap(&lines, FONT_BODY, "one two three four five six", 55, 3);
    char *joined = strlist_join(&lines, "|");
    assert_string_equal(joined, "one two|three|four five six");
    free(joined);
    strlist_free(&lines);
}

TEST(only_the_auto_theme_follows_the_reader)
{
    for (enum theme theme = THEME_AUTO; theme <= THEME_DARK; theme++) {
        struct buffer out = {0};
        struct svg svg = {.out = &out};
        document_open(&svg, &(struct document){400, 300, .theme = theme, .title = "a < b"});
        assert_ok(document_close(&svg));
        assert_contains(out.data, "<title>a &lt; b</title>");
        assert_int_equal(!!strstr(out.data, "prefers-color-scheme"), theme == THEME_AUTO);
        assert_int_equal(!!strstr(out.data, ".background { fill: #ffffff"), theme != THEME_DARK);
        buffer_free(&out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(users_text_stays_text),
        cmocka_unit_test(data_keeps_its_quotes_but_stays_text),
        cmocka_unit_test(coordinates_are_short),
        cmocka_unit_test(the_first_failure_sticks),
        cmocka_unit_test(misuse_is_an_error),
        cmocka_unit_test(shortening_keeps_both_ends),
        cmocka_unit_test(shortening_takes_scopes_before_the_name),
        cmocka_unit_test(shortened_text_always_fits),
        cmocka_unit_test(wrapping_breaks_at_spaces),
        cmocka_unit_test(only_the_auto_theme_follows_the_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
