#include "svg/script.h"

extern const char embedded_src_svg_controls_css[];
extern const char embedded_src_svg_elements_js[];
extern const char embedded_src_svg_number_js[];
extern const char embedded_src_svg_label_js[];
extern const char embedded_src_svg_screen_js[];
extern const char embedded_src_svg_tooltip_js[];

void svg_open_region(struct svg *svg, const char *classes, struct box box)
{
    svg_open(svg, "g", classes);
    svg_numbers(svg, "data-box", "# # # #", (double[]){box.x, box.y, box.width, box.height});
}

void svg_data(struct svg *svg, const char *json)
{
    svg_open(svg, "metadata", NULL);
    svg_json(svg, json);
    svg_close(svg);
}

void svg_script(struct svg *svg, const char *const *sources)
{
    struct buffer script = {0};
    const char *const common[] = {"(() => {\n\"use strict\";\n", embedded_src_svg_elements_js,
                                  embedded_src_svg_number_js,    embedded_src_svg_label_js,
                                  embedded_src_svg_screen_js,    embedded_src_svg_tooltip_js};
    for (size_t i = 0; i < COUNT_OF(common); i++)
        buffer_add_text(&script, common[i]);
    for (; *sources; sources++)
        buffer_add_text(&script, *sources);
    buffer_add_text(&script, "})();\n");
    svg_embed(svg, "style", embedded_src_svg_controls_css);
    svg_embed(svg, "script", buffer_text(&script));
    buffer_free(&script);
}
