#include "site/figure.h"

#include <inttypes.h>

#include "util/error.h"
#include "util/hash.h"

enum { TEXT_COLUMNS = 140 };

/* As svg_embed writes them. Users' text is escaped, and so cannot hold either. */
#define SCRIPT_START "<script><![CDATA[\n"
#define SCRIPT_END "]]></script>\n"

static bool fits_any(const struct view *view, const struct view_input *input)
{
    for (size_t i = 0; i < input->source_count; i++)
        for (size_t j = 0; j < input->sources[i].profile_count; j++)
            if (view->fits(&input->sources[i].profiles[j]))
                return true;
    return view->wants_history;
}

static int draw(struct buffer *out, const struct view *view, const struct figure *figure)
{
    struct view_input input = figure->input;
    struct options settings;
    struct options options;
    options_init(&settings, &view_settings_table);
    options_init(&options, view->about.options);
    input.settings = settings.values;
    input.columns = TEXT_COLUMNS;
    const struct option_spec *spec =
        figure->option ? options_find(options.table, figure->option) : NULL;
    int result = spec ? options_set(&options, spec, figure->value) : 0;
    if (!result)
        result = view->draw(out, &input, options.values);
    options_free(&options);
    options_free(&settings);
    return result;
}

/* A shared script is written only once. */
static void put_file(struct page *page, const char *path, struct buffer *content)
{
    if (!page->has_failed && !names_has(&page->files->kept, path))
        page->has_failed = site_files_put(page->files, path, content) < 0;
    if (!strlist_has(&page->needs, path))
        strlist_add(&page->needs, path);
    buffer_free(content);
}

/* A script is most of a small picture's bytes, and is the same in thousands of them. */
static void share_script(struct buffer *out, struct page *page, const char *path,
                         const char *picture)
{
    const char *start = strstr(picture, SCRIPT_START);
    const char *end = start ? strstr(start, SCRIPT_END) : NULL;
    if (!end) {
        buffer_add_text(out, picture);
        return;
    }
    const char *code = start + strlen(SCRIPT_START);
    struct buffer script = {0};
    buffer_add(&script, code, (size_t)(end - code));
    const struct page_path shared =
        page_path_format(PAGE_SCRIPTS_FOLDER "/%016" PRIx64 ".js",
                         hash_bytes(HASH_START, script.data, script.length));
    put_file(page, shared.text, &script);

    struct svg svg = {.out = out};
    buffer_add(out, picture, (size_t)(start - picture));
    svg_open(&svg, "script", NULL);
    svg_attribute(&svg, "href", page_address(path, shared.text).text);
    svg_close(&svg);
    buffer_add_text(out, end + strlen(SCRIPT_END));
}

static void add_picture(struct page *page, const struct figure *figure, const char *picture)
{
    const struct page_path path = page_path_format("%s-%s.svg", figure->stem, figure->view);
    struct buffer file = {0};
    share_script(&file, page, path.text, picture);
    put_file(page, path.text, &file);

    svg_open(&page->html, "div", "scroll");
    svg_open(&page->html, "object", figure->view);
    svg_attribute(&page->html, "type", "image/svg+xml");
    svg_attribute(&page->html, "data", page_address(page->path.text, path.text).text);
    svg_attribute(&page->html, "aria-label", figure->view);
    page_link(page, NULL, path.text, figure->view);
    page_close(page);
    page_close(page);
}

void figure_add(struct page *page, const struct figure *figure)
{
    const struct view *view =
        (const struct view *)plugin_find(page->site->request->registry, PLUGIN_VIEW, figure->view);
    if (page->has_failed || !view || !fits_any(view, &figure->input))
        return;
    if (figure->heading)
        page_text(page, "h3", NULL, figure->heading);
    struct buffer drawn = {0};
    if (draw(&drawn, view, figure) < 0)
        page_textf(page, "p", "grey", "No %s: %s.", figure->view, error_message());
    else if (view->extension)
        add_picture(page, figure, buffer_text(&drawn));
    else
        page_preformatted(page, buffer_text(&drawn));
    buffer_free(&drawn);
}
