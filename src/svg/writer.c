#include "svg/writer.h"

#include <math.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/text.h"

#define COORDINATE_MAX 1e9

static void fail(struct svg *svg, const char *failure)
{
    if (!svg->failure)
        svg->failure = failure;
}

static const char *entity_for(char character)
{
    switch (character) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    default:
        return "";
    }
}

static void add_escaped(struct buffer *out, const char *text, const char *special)
{
    struct buffer clean = {0};
    text_add_clean(&clean, text);
    for (const char *at = buffer_text(&clean); *at;) {
        const size_t plain = strcspn(at, special);
        buffer_add(out, at, plain);
        at += plain;
        if (*at)
            buffer_add_text(out, entity_for(*at++));
    }
    buffer_free(&clean);
}

/* White space inside <text> would be drawn. */
static void end_line(struct svg *svg)
{
    if (!svg->text_depth)
        buffer_add_char(svg->out, '\n');
}

static bool start_content(struct svg *svg)
{
    if (!svg->depth)
        fail(svg, "content stands outside any element");
    if (svg->failure)
        return false;
    if (svg->takes_attributes)
        buffer_add_char(svg->out, '>');
    svg->takes_attributes = false;
    return true;
}

static bool start_attribute(struct svg *svg, const char *name)
{
    if (!svg->takes_attributes)
        fail(svg, "an attribute comes after its element's content");
    if (!svg->failure)
        buffer_printf(svg->out, " %s=\"", name);
    return !svg->failure;
}

void svg_open(struct svg *svg, const char *tag, const char *classes)
{
    if (svg->depth == SVG_DEPTH_MAX)
        fail(svg, "elements nest too deeply");
    if (svg->failure)
        return;
    if (svg->takes_attributes && start_content(svg))
        end_line(svg);
    buffer_printf(svg->out, "<%s", tag);
    svg->open_tags[svg->depth++] = tag;
    if (!svg->text_depth && strcmp(tag, "text") == 0)
        svg->text_depth = svg->depth;
    svg->takes_attributes = true;
    svg_attribute(svg, "class", classes);
}

void svg_close(struct svg *svg)
{
    if (!svg->depth)
        fail(svg, "an element is closed twice");
    if (!svg->depth || svg->failure)
        return;
    const char *tag = svg->open_tags[--svg->depth];
    if (svg->depth < svg->text_depth)
        svg->text_depth = 0;
    if (svg->takes_attributes)
        buffer_add_text(svg->out, "/>");
    else
        buffer_printf(svg->out, "</%s>", tag);
    svg->takes_attributes = false;
    end_line(svg);
}

void svg_attribute(struct svg *svg, const char *name, const char *value)
{
    if (!value || !start_attribute(svg, name))
        return;
    add_escaped(svg->out, value, "<>&\"");
    buffer_add_char(svg->out, '"');
}

void svg_add_coordinate(struct svg *svg, struct buffer *out, double value)
{
    if (isnan(value) || fabs(value) > COORDINATE_MAX)
        fail(svg, "a coordinate is out of range");
    else
        buffer_printf(out, "%.12g", (double)llround(value * 100) / 100);
}

void svg_numbers(struct svg *svg, const char *name, const char *pattern, const double *values)
{
    if (!start_attribute(svg, name))
        return;
    for (; *pattern; pattern++) {
        if (*pattern == '#')
            svg_add_coordinate(svg, svg->out, *values++);
        else
            buffer_add_char(svg->out, *pattern);
    }
    buffer_add_char(svg->out, '"');
}

void svg_number(struct svg *svg, const char *name, double value)
{
    svg_numbers(svg, name, "#", &value);
}

void svg_content(struct svg *svg, const char *text)
{
    if (start_content(svg))
        add_escaped(svg->out, text, "<>&\"");
}

void svg_json(struct svg *svg, const char *json)
{
    if (start_content(svg))
        add_escaped(svg->out, json, "<>&");
}

void svg_embed(struct svg *svg, const char *tag, const char *source)
{
    if (strstr(source, "]]>"))
        fail(svg, "a style or script holds the end of a CDATA section");
    svg_open(svg, tag, NULL);
    if (start_content(svg))
        buffer_printf(svg->out, "<![CDATA[\n%s]]>", source);
    svg_close(svg);
}

int svg_finish(struct svg *svg)
{
    if (svg->depth)
        fail(svg, "an element was left open");
    return svg->failure ? error_set("cannot draw the picture: %s", svg->failure) : 0;
}
