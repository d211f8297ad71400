#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "plugin/view.h"
#include "util/random.h"

extern const struct view scatter_view;

struct scene {
    struct profile profile;
    struct options settings, options;
    struct buffer out;
};

static void scene_init(struct scene *scene)
{
    *scene = (struct scene){.profile.header = {.job = xstrdup("sort[binary=quick]"),
                                               .machine = xstrdup("x86-8c"),
                                               .time_ns = INT64_C(86400000000000)}};
    options_init(&scene->settings, &view_settings_table);
    options_init(&scene->options, scatter_view.about.options);
}

static void scene_free(struct scene *scene)
{
    profile_free(&scene->profile);
    options_free(&scene->settings);
    options_free(&scene->options);
    buffer_free(&scene->out);
}

static void set(struct options *options, const char *name, const char *value)
{
    assert_ok(options_set(options, options_find(options->table, name), value));
}

static int draw(struct scene *scene)
{
    const struct view_source source = {"1a2b3c4", "1a2b3c4d", "Use <b>",
                                       .profiles = &scene->profile, .profile_count = 1};
    const struct view_input input = {&source, 1, scene->settings.values};
    buffer_free(&scene->out);
    return scatter_view.draw(&scene->out, &input, scene->options.values);
}

static size_t occurrences(const struct scene *scene, const char *part)
{
    size_t count = 0;
    for (const char *at = scene->out.data; (at = strstr(at, part)); at++)
        count++;
    return count;
}

static void add_model(struct series *series, const char *name, double slope, double r2)
{
    struct model *model = growth_add_model(&series->growth, name);
    model->coefficients[1] = slope;
    model->coefficient_count = 2;
    model->r2 = r2;
    model->from = 1000;
    model->to = 128000;
}

/* Eight doubling sizes at 2 µs for each item, with four models. */
static struct series *add_linear_series(struct scene *scene, const char *name)
{
    struct series *series = profile_series(&scene->profile, name, "wall", "ns");
    for (int size = 1000; size <= 128000; size *= 2)
        series_add_sized(series, size, 2000.0 * size);
    add_model(series, "constant", 0, 0);
    add_model(series, "logarithmic", -5, 0.5);
    add_model(series, "linear", 2000, 0.99);
    add_model(series, "linearithmic", 170, 0.4);
    snprintf(series->growth.class_name, MODEL_NAME_MAX, "linear");
    snprintf(series->growth.runner_up, MODEL_NAME_MAX, "linearithmic");
    return series;
}

TEST(a_panel_tells_the_whole_story)
{
    struct scene scene;
    scene_init(&scene);
    struct series *series = add_linear_series(&scene, "sort");
    strlist_add(&series->growth.warnings, "measure more sizes");
    outcome_set(&scene.profile.outcome, OUTCOME_TIMEOUT, "timed out at 256000", NULL);
    assert_ok(draw(&scene));
    static const char *const parts[] = {
        ">sort at 1a2b3c4: Use &lt;b&gt;<",
        ">x86-8c · measured 1970-01-02 00:00 UTC<",
        ">sort[binary=quick] · wall<",
        ">O(n), linear; runner-up O(n log n)<",
        ">wall time (ms), log scale<",
        ">size n, log scale<",
        "0.002·n<",
        ">0.9900<",
        ">measure more sizes<",
        "failed: timed out at 256000<",
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(scene.out.data, parts[i]);
    assert_int_equal(occurrences(&scene, "<circle"), 8);

    char *first = buffer_detach(&scene.out);
    assert_ok(draw(&scene));
    assert_string_equal(scene.out.data, first);
    free(first);
    scene_free(&scene);
}

TEST(all_models_are_listed_and_the_chosen_are_drawn)
{
    struct scene scene;
    scene_init(&scene);
    add_linear_series(&scene, "sort");
    assert_ok(draw(&scene));
    assert_int_equal(occurrences(&scene, "class=\"entry\""), 4);
    assert_int_equal(occurrences(&scene, "class=\"curve\""), 3);
    assert_int_equal(occurrences(&scene, "\"curve\" data-model=\"constant\""), 0);

    set(&scene.options, "models", "class,constant");
    assert_ok(draw(&scene));
    assert_int_equal(occurrences(&scene, "class=\"curve\""), 2);
    assert_int_equal(occurrences(&scene, "\"curve\" data-model=\"constant\""), 1);

    set(&scene.options, "models", "qubic");
    assert_error(draw(&scene), "did you mean 'cubic'");
    scene_free(&scene);
}

TEST(a_curve_passes_through_the_samples_that_it_fits)
{
    struct scene scene;
    scene_init(&scene);
    add_linear_series(&scene, "sort");
    set(&scene.options, "models", "class");
    assert_ok(draw(&scene));
    char x[16];
    char y[16];
    assert_int_equal(
        sscanf(strstr(scene.out.data, "<circle"), "<circle cx=\"%15[^\"]\" cy=\"%15[^\"]", x, y),
        2);
    char *start = xformat("strong\" d=\"M%s %sL", x, y);
    assert_contains(scene.out.data, start);
    free(start);
    scene_free(&scene);
}

TEST(the_robust_curve_stands_in_for_the_class_unless_models_are_named)
{
    struct scene scene;
    scene_init(&scene);
    struct growth *growth = &add_linear_series(&scene, "sort")->growth;
    set(&scene.options, "y-scale", "log");
    assert_ok(draw(&scene));
    const char *bold = strstr(scene.out.data, "strong\" d=");
    char *through_samples = xstrndup(bold, strcspn(bold, "L"));

    growth->models[2].coefficients[0] = -1e7;
    *ARRAY_PUSH(growth->curves, growth->curve_count, growth->curve_capacity) =
        (struct class_curve){"linear", .rise = 2000, .size = 1, .from = 1000, .to = 128000};
    assert_ok(draw(&scene));
    assert_int_equal(occurrences(&scene, through_samples), 1);
    set(&scene.options, "models", "class");
    assert_ok(draw(&scene));
    assert_int_equal(occurrences(&scene, through_samples), 1);
    set(&scene.options, "models", "linear");
    assert_ok(draw(&scene));
    assert_int_equal(occurrences(&scene, through_samples), 0);
    free(through_samples);
    scene_free(&scene);
}

TEST(the_runner_up_runs_over_all_sizes_however_far_it_strays)
{
    struct scene scene;
    scene_init(&scene);
    struct growth *growth = &add_linear_series(&scene, "sort")->growth;
    growth->models[3].coefficients[0] = 2e7;
    *ARRAY_PUSH(growth->curves, growth->curve_count, growth->curve_capacity) =
        (struct class_curve){"linear", .rise = 2000, .size = 1, .from = 1000, .to = 128000};
    assert_ok(draw(&scene));
    const char *runner_up = strstr(scene.out.data, "\"curve\" data-model=\"linearithmic\"");
    assert_close(strtod(strstr(runner_up, " d=\"M") + strlen(" d=\"M"), NULL),
                 strtod(strstr(scene.out.data, "<circle cx=") + strlen("<circle cx=\""), NULL),
                 0.01);
    scene_free(&scene);
}

TEST(a_change_of_algorithm_is_pointed_out_and_noise_is_not)
{
    struct scene scene;
    scene_init(&scene);
    struct series *series = add_linear_series(&scene, "sort");
    for (size_t i = 0; i < series->count; i++)
        series->values[i] *= i % 2 ? 1.3 : 0.75;
    assert_ok(draw(&scene));
    assert_int_equal(occurrences(&scene, "no single model"), 0);

    for (size_t i = 0; i < series->count; i++)
        series->values[i] = series->sizes[i] * (i < 4 ? series->sizes[i] : 2000);
    assert_ok(draw(&scene));
    assert_contains(scene.out.data, "no single model fits: the cost changes its curve near n = 8");
    assert_contains(scene.out.data, "bisection");
    scene_free(&scene);
}

TEST(every_part_is_drawn_and_listed_with_its_sizes)
{
    struct scene scene;
    scene_init(&scene);
    struct growth *growth = &add_linear_series(&scene, "sort")->growth;
    for (size_t i = 1; i < growth->model_count; i++)
        growth->models[i - 1].to = growth->models[i].from = 2000 << i;
    assert_ok(draw(&scene));
    assert_int_equal(occurrences(&scene, "class=\"curve\""), 4);
    assert_int_equal(occurrences(&scene, ", n = "), 4);
    scene_free(&scene);
}

TEST(residuals_are_taken_from_each_sample_s_own_part)
{
    struct scene scene;
    scene_init(&scene);
    struct series *series = profile_series(&scene.profile, "sort", "wall", "ns");
    series_add_sized(series, 1000, 2007);
    series_add_sized(series, 128000, 639997);
    add_model(series, "linear", 2, 1);
    add_model(series, "linear", 5, 1);
    series->growth.models[0].to = series->growth.models[1].from = 8000;
    set(&scene.options, "residuals", "true");
    assert_ok(draw(&scene));
    assert_contains(scene.out.data, ">residual (ns)<");
    assert_contains(scene.out.data, "[1000,7,128000,-3]");
    scene_free(&scene);
}

TEST(runs_without_sizes_show_their_median)
{
    struct scene scene;
    scene_init(&scene);
    for (int i = 1; i <= 5; i++)
        series_add(profile_series(&scene.profile, "parse", "wall", "ns"), 1e6 * i * i);
    assert_ok(draw(&scene));
    assert_contains(scene.out.data, ">sort[binary=quick] · parse · wall<");
    assert_contains(scene.out.data, ">median 9.00 ms<");
    assert_contains(scene.out.data, ">run<");
    scene_free(&scene);
}

TEST(a_log_scale_loses_no_sample)
{
    struct scene scene;
    scene_init(&scene);
    series_add_sized(add_linear_series(&scene, "sort"), 0, -5);
    set(&scene.options, "y-scale", "log");
    assert_ok(draw(&scene));
    assert_int_equal(occurrences(&scene, "<circle"), 9);
    assert_contains(scene.out.data, ">≤0<");
    scene_free(&scene);
}

TEST(an_empty_choice_lists_the_series)
{
    struct scene scene;
    scene_init(&scene);
    add_linear_series(&scene, "insert");
    add_linear_series(&scene, "erase");
    set(&scene.settings, "series", "find");
    assert_error(draw(&scene), "insert (wall), erase (wall)");
    scene_free(&scene);
}

TEST(many_series_fit_any_size_and_the_rest_are_counted)
{
    struct scene scene;
    scene_init(&scene);
    for (int i = 0; i < 70; i++) {
        char *name = xformat("%0200d", i);
        add_linear_series(&scene, name);
        free(name);
    }
    set(&scene.settings, "width", "320");
    set(&scene.settings, "height", "200");
    assert_ok(draw(&scene));
    assert_contains(scene.out.data, "width=\"320\" height=\"200\"");
    assert_contains(scene.out.data, "the first 60 of 70 series");
    assert_int_equal(occurrences(&scene, "class=\"panel\""), 60);
    scene_free(&scene);
}

TEST(a_million_samples_stay_small_and_keep_an_outlier)
{
    struct scene scene;
    scene_init(&scene);
    struct random random = {3};
    struct series *series = profile_series(&scene.profile, "sort", "wall", "ns");
    for (int i = 0; i < 1000000; i++)
        series_add_sized(series, random_unit(&random), 100 + 100 * random_unit(&random));
    series_add_sized(series, 0.5, 300);
    assert_ok(draw(&scene));
    assert_true(scene.out.length < 1000000);
    assert_int_equal(occurrences(&scene, "h0\""), 1);
    assert_contains(scene.out.data, "0.5,300]");

    set(&scene.settings, "width", "20000");
    set(&scene.settings, "height", "20000");
    assert_ok(draw(&scene));
    assert_true(scene.out.length < 1000000);
    scene_free(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_panel_tells_the_whole_story),
        cmocka_unit_test(all_models_are_listed_and_the_chosen_are_drawn),
        cmocka_unit_test(a_curve_passes_through_the_samples_that_it_fits),
        cmocka_unit_test(the_robust_curve_stands_in_for_the_class_unless_models_are_named),
        cmocka_unit_test(the_runner_up_runs_over_all_sizes_however_far_it_strays),
        cmocka_unit_test(a_change_of_algorithm_is_pointed_out_and_noise_is_not),
        cmocka_unit_test(every_part_is_drawn_and_listed_with_its_sizes),
        cmocka_unit_test(residuals_are_taken_from_each_sample_s_own_part),
        cmocka_unit_test(runs_without_sizes_show_their_median),
        cmocka_unit_test(a_log_scale_loses_no_sample),
        cmocka_unit_test(an_empty_choice_lists_the_series),
        cmocka_unit_test(many_series_fit_any_size_and_the_rest_are_counted),
        cmocka_unit_test(a_million_samples_stay_small_and_keep_an_outlier),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
