#include "cli/report.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/report_json.h"
#include "formats/default_header.h"
#include "plugin/call_root.h"
#include "util/error.h"
#include "util/file.h"
#include "util/terminal.h"
#include "util/text.h"

struct drawing {
    const struct view *view;
    const void *options;
    const struct view_settings *settings;
    bool use_colour;
};

static bool fits_any(const struct view *view, const struct source *sources, size_t source_count)
{
    for (size_t i = 0; i < source_count; i++)
        for (size_t j = 0; j < sources[i].profiles.count; j++)
            if (view->fits(&sources[i].profiles.items[j]))
                return true;
    return false;
}

static int refuse_view(const struct view *view, const struct source *sources, size_t source_count)
{
    struct strlist fitting = {0};
    for (const struct plugin *const *other = plugin_registry.plugins[PLUGIN_VIEW]; *other; other++)
        if (fits_any((const struct view *)*other, sources, source_count))
            strlist_add(&fitting, (*other)->name);
    char *names = strlist_join(&fitting, ", ");
    const struct profile *first = sources[0].profiles.items;
    if (first && first->outcome.kind != OUTCOME_OK)
        error_record("there is nothing for %s to draw: in %s, %s; 'perf show %s' has the details",
                     view->about.name, first->header.job, first->outcome.reason, sources[0].word);
    else
        error_record("the view %s needs %s, which %s lacks; these fit: %s", view->about.name,
                     view->needs, sources[0].word, names);
    free(names);
    strlist_free(&fitting);
    return ERROR_FAILED;
}

/* A view that fits none of the profiles is an error that names those that do. */
static int draw(struct buffer *out, const struct drawing *drawing, const struct source *sources,
                size_t source_count)
{
    if (!fits_any(drawing->view, sources, source_count))
        return refuse_view(drawing->view, sources, source_count);
    struct view_source *views = xcalloc(source_count, sizeof(*views));
    for (size_t i = 0; i < source_count; i++)
        views[i] = source_as_view(&sources[i]);
    const struct view_input input = {views, source_count, drawing->settings, drawing->use_colour,
                                     terminal_width(STDOUT_FILENO)};
    const int result = drawing->view->draw(out, &input, drawing->options);
    free(views);
    return result;
}

static char *default_path(const struct source *sources, size_t count, const struct view *view)
{
    struct buffer path = {0};
    buffer_add_text(&path, "perf");
    for (size_t i = 0; i < count; i++) {
        const char *label = sources[i].label;
        char *stem = sources[i].is_file ? format_job_name(label) : xstrdup(label);
        buffer_printf(&path, "-%s", stem);
        free(stem);
    }
    buffer_printf(&path, "-%s.%s", view->about.name, view->extension);
    for (char *at = path.data; *at; at++)
        if ((unsigned char)*at < 0x80 && !isalnum((unsigned char)*at) && !strchr("-_.", *at))
            *at = '_';
    return buffer_detach(&path);
}

/* Where --series picks one benchmark of a suite, the tree and the lines are that one's. */
static void focus_on_case(struct profile *profile, const struct view_settings *settings)
{
    const char *name = NULL;
    for (size_t i = 0; i < profile->cases.count; i++) {
        const char *other = profile->cases.items[i].name;
        if (text_equal(name, other) || !strlist_matches(&settings->series, other))
            continue;
        if (name)
            return;
        name = other;
    }
    if (!name)
        return;
    struct profile part;
    profile_focus(&part, profile, name, NAN);
    call_tree_free(&profile->tree);
    call_tree_copy(&profile->tree, &part.tree);
    line_table_free(&profile->lines);
    line_table_merge(&profile->lines, &part.lines);
    profile_free(&part);
}

int report_view(char **path, struct invocation *invocation, struct source *sources,
                size_t source_count, const char *destination)
{
    struct output *output = &invocation->output;
    const struct view *view = (const struct view *)invocation->plugin;
    const struct view_settings *settings = invocation->plugin_settings.values;
    *path = text_equal(destination, "-") ? NULL : xstrdup(destination);
    if (!destination && view->extension)
        *path = default_path(sources, source_count, view);
    if (output->is_json && !*path && view->extension)
        return error_set("--json and '-o -' both want stdout; give -o a file");
    for (size_t i = 0; i < source_count; i++)
        for (size_t j = 0; j < sources[i].profiles.count; j++)
            focus_on_case(&sources[i].profiles.items[j], settings);
    for (size_t i = 0; settings->root && i < source_count; i++)
        if (call_root_apply(&sources[i].profiles, settings->root) < 0)
            return source_count > 1 ? error_prefix("%s", sources[i].word) : ERROR_FAILED;

    const bool is_for_terminal = !*path && !view->extension && !output->is_json;
    const struct drawing drawing = {view, invocation->plugin_options.values, settings,
                                    is_for_terminal && output_wants_colour(output)};
    struct buffer drawn = {0};
    int result = draw(&drawn, &drawing, sources, source_count);
    if (!result && *path)
        result = file_write(*path, buffer_text(&drawn), drawn.length);
    if (!result && is_for_terminal)
        output_start_pager(output);
    if (!result && !output->is_json && *path)
        buffer_printf(&output->text, "%s\n", *path);
    else if (!result && !output->is_json)
        buffer_add(&output->text, drawn.data, drawn.length);
    buffer_free(&drawn);
    return result;
}

int report_summary(struct output *output, const struct source *source)
{
    if (output->is_json) {
        json_open_object(&output->json, NULL);
        report_profiles_json(&output->json, source, NULL);
        json_close_object(&output->json);
        return 0;
    }
    const struct plugin *summary = plugin_find(&plugin_registry, PLUGIN_VIEW, "summary");
    struct options options;
    options_init(&options, summary->options);
    const struct drawing drawing = {(const struct view *)summary, options.values,
                                    &(struct view_settings){0}, output_wants_colour(output)};
    const int result = draw(&output->text, &drawing, source, 1);
    options_free(&options);
    return result;
}
