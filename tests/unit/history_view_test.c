#include "unit.h"

#include <math.h>
#include <stdlib.h>

#include "plugin/view.h"

extern const struct view history_view;

struct shape {
    size_t commits, series;
    double noise;
    struct view_settings settings;
    struct view_focus focus;
};

static double wobble(size_t seed)
{
    return fmod(fabs(sin((double)seed)) * 1e4, 1);
}

/* The values triple halfway, and every 97th commit fails. */
static void fill_profile(struct profile *profile, const struct shape *shape, size_t commit)
{
    profile->header.job = xstrdup("job");
    if (commit % 97 == 96) {
        outcome_set(&profile->outcome, OUTCOME_FAILED, "exited with 1", "");
        return;
    }
    const double level = commit * 2 < shape->commits ? 1e6 : 3e6;
    for (size_t i = 0; i < shape->series; i++) {
        char *name = xformat("%0200zu", i);
        struct series *series = profile_series(profile, name, "wall", "ns");
        for (size_t run = 0; run < 3; run++)
            series_add(series, level * (1 + shape->noise * wobble(commit * 1000 + i * 3 + run)));
        free(name);
    }
}

static char *draw(const struct shape *shape)
{
    struct profile *profiles = xcalloc(shape->commits, sizeof(*profiles));
    struct view_source *sources = xcalloc(shape->commits, sizeof(*sources));
    char *subject = xformat("<script> \x1b\xff %0190d", 0);
    for (size_t i = 0; i < shape->commits; i++) {
        fill_profile(&profiles[i], shape, i);
        sources[i] = (struct view_source){"1a2b3c4",
                                          "1a2b3c4",
                                          subject,
                                          .time = 1600000000 + (int64_t)i * 9000,
                                          .profiles = &profiles[i],
                                          .profile_count = 1,
                                          .tags = i % 50 ? NULL : "v1.0",
                                          .link = "commit.html"};
    }
    struct buffer out = {0};
    const struct view_input input = {sources, shape->commits, &shape->settings,
                                     .focus = shape->focus};
    assert_int_equal(history_view.draw(&out, &input, NULL), 0);
    assert_null(strpbrk(out.data, "\x1b\xff"));
    assert_non_null(strstr(out.data, "&lt;script"));
    for (size_t i = 0; i < shape->commits; i++)
        profile_free(&profiles[i]);
    free(subject);
    free(sources);
    free(profiles);
    return buffer_detach(&out);
}

static void assert_drawn(struct shape shape, const char *text)
{
    char *picture = draw(&shape);
    assert_non_null(strstr(picture, text));
    assert_in_range(strlen(picture), 1, 2000000);
    free(picture);
}

static void one_commit_and_equal_values_are_drawn(void **state)
{
    (void)state;
    assert_drawn((struct shape){1, 1}, "latest level 1.00 ms");
    assert_drawn((struct shape){20, 1}, ">looks worse<");
}

static void the_key_shows_the_marks_as_they_are_drawn(void **state)
{
    (void)state;
    char *picture = draw(&(struct shape){20, 1});
    assert_contains(picture, ">likely step up, worse</text>\n<path class=\"fill step vermilion\"");
    assert_null(strstr(picture, "better<"));
    free(picture);
}

static void long_and_wide_histories_stay_small(void **state)
{
    (void)state;
    assert_drawn((struct shape){10000, 2, 0.05}, ">looks worse<");
    assert_drawn((struct shape){250, 61, 0.05}, "Showing 60 of 61 series");
}

static void a_small_picture_says_what_it_leaves_out(void **state)
{
    (void)state;
    assert_drawn((struct shape){8, 50, 0.05, {.width = 320, .height = 400}}, " of 50 series");
}

static void a_narrow_heading_keeps_the_end_of_the_name(void **state)
{
    (void)state;
    assert_drawn((struct shape){2, 13, .settings.width = 320}, "00012: wall</text>");
}

static void a_focus_keeps_one_series(void **state)
{
    (void)state;
    char *name = xformat("%0200d", 70);
    char *picture = draw(&(struct shape){2, 80, .focus = {"job", .name = name}});
    assert_non_null(strstr(picture, name));
    assert_null(strstr(picture, "Showing"));
    free(picture);
    free(name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_commit_and_equal_values_are_drawn),
        cmocka_unit_test(the_key_shows_the_marks_as_they_are_drawn),
        cmocka_unit_test(long_and_wide_histories_stay_small),
        cmocka_unit_test(a_small_picture_says_what_it_leaves_out),
        cmocka_unit_test(a_narrow_heading_keeps_the_end_of_the_name),
        cmocka_unit_test(a_focus_keeps_one_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
