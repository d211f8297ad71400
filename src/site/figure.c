#include "site/figure.h"

#include <inttypes.h>

#include "util/error.h"
#include "util/hash.h"

extern const char embedded_src_site_picture_js[];

enum { TEXT_COLUMNS = 140 };

/* As svg_embed writes them. Users' text is escaped, and so cannot hold any of them. */
#define STYLE_START "<style><![CDATA[\n"
#define STYLE_END "]]></style>\n"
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

/* A shared file is written only once. */
static void put_file(struct page *page, const char *path, struct buffer *content)
{
    if (!page->has_failed && !names_has(&page->files->kept, path))
        page->has_failed = site_files_put(page->files, path, content) < 0;
    names_intern(&page->needs, path);
    buffer_free(content);
}

/* Writes code under the hash of its text, and returns its address as seen from `from`. */
static struct page_path share_code(struct page *page, const char *from, const char *extension,
                                   const char *code, size_t length)
{
    const struct page_path path = page_path_format(PAGE_SCRIPTS_FOLDER "/%016" PRIx64 ".%s",
                                                   hash_bytes(HASH_START, code, length), extension);
    struct buffer file = {0};
    buffer_add(&file, code, length);
    put_file(page, path.text, &file);
    return page_address(from, path.text);
}

static void add_script(struct buffer *out, struct page *page, const char *path, const char *code,
                       size_t length)
{
    struct svg svg = {.out = out};
    svg_open(&svg, "script", NULL);
    svg_attribute(&svg, "href", share_code(page, path, "js", code, length).text);
    svg_close(&svg);
}

/* Copies what is before an embedded part, and returns the part's text; or NULL if there is none. */
static const char *take_part(struct buffer *out, const char **rest, size_t *length,
                             const char *opening, const char *closing)
{
    const char *start = strstr(*rest, opening);
    const char *end = start ? strstr(start, closing) : NULL;
    if (!end)
        return NULL;
    buffer_add(out, *rest, (size_t)(start - *rest));
    *rest = end + strlen(closing);
    *length = (size_t)(end - start) - strlen(opening);
    return start + strlen(opening);
}

/* Styles and scripts are most of a small picture's bytes, and are the same in thousands of them. */
static void write_picture(struct page *page, const char *path, const char *picture)
{
    struct buffer file = {0};
    size_t length = 0;
    const char *code = take_part(&file, &picture, &length, STYLE_START, STYLE_END);
    if (code)
        buffer_printf(&file, "<style>@import \"%s\";</style>\n",
                      share_code(page, path, "css", code, length).text);
    code = take_part(&file, &picture, &length, SCRIPT_START, SCRIPT_END);
    if (code)
        add_script(&file, page, path, code, length);
    const char *closing = strrchr(picture, '<');
    buffer_add(&file, picture, (size_t)(closing - picture));
    add_script(&file, page, path, embedded_src_site_picture_js,
               strlen(embedded_src_site_picture_js));
    buffer_add_text(&file, closing);
    put_file(page, path, &file);
}

/* The link becomes a frame once it can be seen; site.js does that. */
static void add_picture(struct page *page, const struct figure *figure, const char *picture)
{
    const struct page_path path = page_path_format("%s-%s.svg", figure->stem, figure->view);
    write_picture(page, path.text, picture);
    svg_open(&page->html, "figure", figure->view);
    svg_open(&page->html, "noscript", NULL);
    svg_open(&page->html, "object", NULL);
    svg_attribute(&page->html, "type", "image/svg+xml");
    svg_attribute(&page->html, "data", page_address(page->path.text, path.text).text);
    page_close(page);
    page_close(page);
    svg_open(&page->html, "figcaption", NULL);
    page_text(page, "span", "cue grey", "Scroll sideways for the rest.");
    page_link(page, NULL, path.text, "Open the picture");
    page_close(page);
    page_close(page);
}

bool figure_add(struct page *page, const struct figure *figure)
{
    const struct view *view =
        (const struct view *)plugin_find(page->site->request->registry, PLUGIN_VIEW, figure->view);
    if (page->has_failed || !view || !fits_any(view, &figure->input))
        return false;
    if (figure->heading)
        page_open_fold(page, NULL, figure->heading, figure->is_open);
    struct buffer drawn = {0};
    if (draw(&drawn, view, figure) < 0)
        page_textf(page, "p", "grey", "No %s: %s.", figure->view, error_message());
    else if (view->extension)
        add_picture(page, figure, buffer_text(&drawn));
    else
        page_preformatted(page, buffer_text(&drawn));
    if (figure->heading)
        page_close(page);
    buffer_free(&drawn);
    return true;
}
