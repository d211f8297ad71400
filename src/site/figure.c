#include "site/figure.h"

#include <inttypes.h>

#include "util/error.h"
#include "util/hash.h"
#include "util/text.h"

enum { TEXT_COLUMNS = 140, USUAL_PICTURE_BYTES = 96 << 10 };

/* As svg_embed writes them. Users' text is escaped, and so cannot hold either. */
#define SCRIPT_START "<script><![CDATA[\n"
#define SCRIPT_END "]]></script>\n"

static bool fits_any(const struct view *view, const struct view_input *input)
{
    for (size_t i = 0; i < input->source_count; i++)
        for (size_t j = 0; j < input->sources[i].profile_count; j++)
            if (view->fits(&input->sources[i].profiles[j]))
                return true;
    return false;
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
    result = result ? result : view->draw(out, &input, options.values);
    options_free(&options);
    options_free(&settings);
    return result;
}

static int add_script(struct site_files *files, const char *code)
{
    const char *end = strstr(code, SCRIPT_END);
    const size_t length = end ? (size_t)(end - code) : strlen(code);
    const struct page_path path = page_path_format(PAGE_SCRIPTS_FOLDER "/%016" PRIx64 ".js",
                                                   hash_bytes(HASH_START, code, length));
    strlist_take(&files->scripts, xstrndup(code, length + strlen(SCRIPT_END)));
    strlist_add(&files->script_paths, path.text);
    struct buffer script = {0};
    buffer_add(&script, code, length);
    const int result = site_files_put(files, path.text, &script);
    buffer_free(&script);
    return result;
}

/* A script is most of a small picture's bytes, and is the same in thousands of them. */
static int share_script(struct buffer *out, struct page *page, const char *path,
                        const char *picture)
{
    const char *start = strstr(picture, SCRIPT_START);
    if (!start) {
        buffer_add_text(out, picture);
        return 0;
    }
    const char *code = start + strlen(SCRIPT_START);
    const struct strlist *known = &page->files->scripts;
    size_t number = 0;
    while (number < known->count && !text_after(code, known->items[number]))
        number++;
    const int result = number < known->count ? 0 : add_script(page->files, code);
    const char *script = page->files->script_paths.items[number];
    if (!strlist_has(&page->needs, script))
        strlist_add(&page->needs, script);

    struct svg svg = {.out = out};
    buffer_add(out, picture, (size_t)(start - picture));
    svg_open(&svg, "script", NULL);
    svg_attribute(&svg, "href", page_address(path, script).text);
    svg_close(&svg);
    buffer_add_text(out, code + strlen(known->items[number]));
    return result;
}

static int add_picture(struct page *page, const struct figure *figure, const char *picture)
{
    const struct page_path path = page_path_format("%s-%s.svg", figure->stem, figure->view);
    struct buffer file = {0};
    buffer_reserve(&file, USUAL_PICTURE_BYTES);
    int result = share_script(&file, page, path.text, picture);
    result = result ? result : site_files_put(page->files, path.text, &file);
    buffer_free(&file);
    strlist_add(&page->needs, path.text);

    svg_open(&page->html, "div", "scroll");
    svg_open(&page->html, "object", figure->view);
    svg_attribute(&page->html, "type", "image/svg+xml");
    svg_attribute(&page->html, "data", page_address(page->path.text, path.text).text);
    svg_attribute(&page->html, "aria-label", figure->view);
    page_link(page, NULL, path.text, figure->view);
    page_close(page);
    page_close(page);
    return result;
}

int figure_add(struct page *page, const struct figure *figure)
{
    const struct view *view =
        (const struct view *)plugin_find(page->site->request->registry, PLUGIN_VIEW, figure->view);
    if (!view || !fits_any(view, &figure->input))
        return 0;
    if (figure->heading)
        page_text(page, "h3", NULL, figure->heading);
    struct buffer drawn = {0};
    buffer_reserve(&drawn, USUAL_PICTURE_BYTES);
    int result = 0;
    if (draw(&drawn, view, figure) < 0)
        page_textf(page, "p", "grey", "No %s: %s.", figure->view, error_message());
    else if (view->extension)
        result = add_picture(page, figure, buffer_text(&drawn));
    else
        page_preformatted(page, buffer_text(&drawn));
    buffer_free(&drawn);
    return result;
}
