/* What becomes of a profile once it is read. */
#include <stdlib.h>

#include "cli/command.h"
#include "formats/format.h"
#include "fuzz.h"
#include "plugin/postprocessor.h"
#include "plugin/view.h"
#include "profile/encoding.h"
#include "timeline/summary.h"

enum { TEXT_COLUMNS = 100 };

void fuzz_store_profile(const struct profile *profile)
{
    struct buffer blob = {0};
    struct buffer again = {0};
    struct buffer summary_bytes = {0};
    struct profile decoded;
    struct commit_summary summary;
    REQUIRE(profile_encode(&blob, profile, NULL) == 0);
    REQUIRE(profile_decode(&decoded, blob.data, blob.length, NULL) == 0);
    REQUIRE(profile_encode(&again, &decoded, NULL) == 0);
    REQUIRE(fuzz_same_bytes(&blob, &again));
    summary_encode(&summary_bytes, &decoded, 1);
    REQUIRE(summary_decode(&summary, summary_bytes.data, summary_bytes.length));
    summary_free(&summary);
    profile_free(&decoded);
    buffer_free(&summary_bytes);
    buffer_free(&again);
    buffer_free(&blob);
}

static void read_back_json(const struct profile_list *profiles)
{
    struct profile_list again = {0};
    struct buffer text = {0};
    struct input input;
    REQUIRE(format_require("json")->write(&text, profiles) == 0);
    input_open_text(&input, "export", buffer_text(&text));
    REQUIRE(format_read_input(&again, &input, &(struct format_options){0}) == 0);
    REQUIRE(again.count == profiles->count);
    input_close(&input);
    buffer_free(&text);
    profile_list_free(&again);
}

void fuzz_write_profiles(const struct profile_list *profiles)
{
    for (const struct format *const *format = format_table; *format; format++) {
        struct buffer text = {0};
        if ((*format)->write)
            (*format)->write(&text, profiles);
        buffer_free(&text);
    }
}

void fuzz_export_profiles(const struct profile_list *profiles)
{
    if (!profiles->count)
        return;
    for (size_t i = 0; i < profiles->count; i++)
        fuzz_store_profile(&profiles->items[i]);
    fuzz_write_profiles(profiles);
    read_back_json(profiles);
}

static void draw(const struct view *view, const struct profile *profile)
{
    struct buffer picture = {0};
    struct options settings;
    struct options options;
    options_init(&settings, &view_settings_table);
    options_init(&options, view->about.options);
    const struct view_source source = {.label = "input", .profiles = profile, .profile_count = 1};
    const struct view_input input = {&source, 1, settings.values, .columns = TEXT_COLUMNS};
    view->draw(&picture, &input, options.values);
    options_free(&options);
    options_free(&settings);
    buffer_free(&picture);
}

static void postprocess(const struct plugin *postprocessor, const struct profile *profile)
{
    struct pipeline pipeline = {0};
    struct profile copy;
    profile_copy(&copy, profile);
    pipeline_add(&pipeline, postprocessor);
    if (pipeline_apply(&copy, &pipeline) == 0)
        fuzz_store_profile(&copy);
    pipeline_free(&pipeline);
    profile_free(&copy);
}

void fuzz_show_profile(const struct profile *profile)
{
    for (const struct plugin *const *at = plugin_registry.plugins[PLUGIN_POSTPROCESSOR]; *at; at++)
        postprocess(*at, profile);
    for (const struct plugin *const *at = plugin_registry.plugins[PLUGIN_VIEW]; *at; at++) {
        const struct view *view = (const struct view *)*at;
        if (view->fits(profile))
            draw(view, profile);
    }
}
