#include <stdlib.h>

#include "ci/reports.h"
#include "unit.h"
#include "util/random.h"
#include "util/text.h"

static size_t count_parts(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void add_random_lines(struct buffer *out, struct random *random)
{
    for (size_t folds = random_below(random, 4); folds; folds--) {
        buffer_add_text(out, "<details><summary>More</summary>\n\n");
        for (size_t lines = random_below(random, 30); lines; lines--) {
            buffer_add_repeated(out, 'x', random_below(random, 90));
            buffer_add_text(out, "é|\n");
        }
        buffer_add_text(out, "\n</details>\n");
    }
}

TEST(markdown_fits_any_limit_with_whole_lines_and_closed_folds)
{
    struct random random = {1};
    for (int round = 0; round < 2000; round++) {
        struct ci_reports reports = {0};
        struct buffer out = {0};
        buffer_add_text(&reports.markdown, "### Headline\n");
        add_random_lines(&reports.markdown, &random);
        add_random_lines(&reports.causes, &random);
        add_random_lines(&reports.errors, &random);
        const size_t whole =
            reports.markdown.length + reports.causes.length + reports.errors.length;
        const size_t limit = random_below(&random, round % 2 ? 300 : 20000);
        ci_reports_add_markdown(&out, &reports, limit);
        const char *text = buffer_text(&out);
        assert_true(out.length <= limit);
        assert_int_equal(count_parts(text, "<details"), count_parts(text, "</details>"));
        assert_int_equal(count_parts(text, "é"), count_parts(text, "|\n"));
        if (limit >= 4 * whole)
            assert_int_equal(out.length, whole);
        if (limit >= 300)
            assert_contains(text, "### Headline\n");
        if (limit >= 300 && limit < whole)
            assert_contains(text, "did not fit");
        buffer_free(&out);
        ci_reports_free(&reports);
    }
}

TEST(workflow_commands_hold_any_text_on_one_line_each)
{
    static const char alphabet[] = "::,%0A\r\n#[] =\x1b\xc3\xa9";
    struct random random = {2};
    for (int round = 0; round < 200; round++) {
        struct annotations list = {0};
        struct buffer out = {0};
        const size_t count = random_below(&random, 14);
        for (size_t i = 0; i < count; i++) {
            struct buffer text = {0};
            for (size_t length = random_below(&random, round % 50 ? 20 : 9000); length; length--)
                buffer_add_char(&text, alphabet[random_below(&random, strlen(alphabet))]);
            annotations_add(&list, true, buffer_text(&text), buffer_text(&text));
            list.items[i].file = buffer_detach(&text);
            list.items[i].line = 3;
        }
        annotations_add_workflow_commands(&out, &list);
        assert_null(strchr(buffer_text(&out), '\r'));
        assert_int_equal(count_parts(buffer_text(&out), "\n"), count < 10 ? count : 10);
        for (const char *at = buffer_text(&out); *at; at = strchr(at, '\n') + 1) {
            at = text_after(at, "::error file=");
            assert_non_null(at);
            at = text_after(at + strcspn(at, ":,\n"), ",line=3,title=");
            assert_non_null(at);
            assert_non_null(text_after(at + strcspn(at, ":,\n"), "::"));
        }
        buffer_free(&out);
        annotations_free(&list);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markdown_fits_any_limit_with_whole_lines_and_closed_folds),
        cmocka_unit_test(workflow_commands_hold_any_text_on_one_line_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
