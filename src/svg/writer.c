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
        return NULL;
    }
}

static void add_escaped(struct buffer *out, const char *text)
{
    /* Most text is plain, and needs no cleaned copy. */
    size_t plain = 0;
    while (text[plain] >= ' ' && text[plain] <= '~' && !entity_for(text[plain]))
        plain++;
    buffer_add(out, text, plain);
    if (!text[plain])
        return;
    struct buffer clean = {0};
    text_add_clean(&clean, text + plain);
    for (const char *at = buffer_text(&clean); *at; at++) {
        const char *entity = entity_for(*at);
        if (entity)
            buffer_add_text(out, entity);
        else
            buffer_add_char(out, *at);
    }
    buffer_free(&clean);
}

static void add_between(struct buffer *out, const char *before, const char *text, const char *after)
{
    buffer_add_text(out, before);
    buffer_add_text(out, text);
    buffer_add_text(out, after);
}

/* White space inside <text> would be drawn. */
static void end_line(struct svg *svg)
{
    for (size_t i = 0; i < svg->depth; i++)
        if (text_equal(svg->open_tags[i], "text"))
            return;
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
        add_between(svg->out, " ", name, "=\"");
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
    add_between(svg->out, "<", tag, "");
    svg->open_tags[svg->depth++] = tag;
    svg->takes_attributes = true;
    svg_attribute(svg, "class", classes);
}

void svg_close(struct svg *svg)
{
    if (!svg->depth)
        fail(svg, "an element is closed twice");
    if (svg->failure)
        return;
    const char *tag = svg->open_tags[--svg->depth];
    if (svg->takes_attributes)
        buffer_add_text(svg->out, "/>");
    else
        add_between(svg->out, "</", tag, ">");
    svg->takes_attributes = false;
    end_line(svg);
}

void svg_attribute(struct svg *svg, const char *name, const char *value)
{
    if (!value || !start_attribute(svg, name))
        return;
    add_escaped(svg->out, value);
    buffer_add_char(svg->out, '"');
}

void svg_add_coordinate(struct svg *svg, struct buffer *out, double value)
{
    if (isnan(value) || fabs(value) > COORDINATE_MAX) {
        fail(svg, "a coordinate is out of range");
        return;
    }
    const long long hundredths = llround(fabs(value) * 100);
    /* By hand, from the last digit: printf would be a quarter of a picture's cost. */
    char text[24];
    char *start = text + sizeof(text);
    if (hundredths % 10)
        *--start = (char)('0' + hundredths % 10);
    if (hundredths % 100) {
        *--start = (char)('0' + hundredths / 10 % 10);
        *--start = '.';
    }
    long long whole = hundredths / 100;
    do
        *--start = (char)('0' + whole % 10);
    while (whole /= 10);
    if (value < 0 && hundredths)
        *--start = '-';
    buffer_add(out, start, (size_t)(text + sizeof(text) - start));
}

void svg_numbers(struct svg *svg, const char *name, const char *pattern, const double *values)
{
    struct buffer text = {0};
    for (; *pattern; pattern++) {
        if (*pattern == '#')
            svg_add_coordinate(svg, &text, *values++);
        else
            buffer_add_char(&text, *pattern);
    }
    svg_attribute(svg, name, buffer_text(&text));
    buffer_free(&text);
}

void svg_number(struct svg *svg, const char *name, double value)
{
    if (!start_attribute(svg, name))
        return;
    svg_add_coordinate(svg, svg->out, value);
    buffer_add_char(svg->out, '"');
}

void svg_content(struct svg *svg, const char *text)
{
    if (start_content(svg))
        add_escaped(svg->out, text);
}

void svg_embed(struct svg *svg, const char *tag, const char *source)
{
    if (strstr(source, "]]>"))
        fail(svg, "a style or script holds the end of a CDATA section");
    svg_open(svg, tag, NULL);
    if (start_content(svg))
        add_between(svg->out, "<![CDATA[\n", source, "]]>");
    svg_close(svg);
}

int svg_finish(struct svg *svg)
{
    if (svg->depth)
        fail(svg, "an element was left open");
    return svg->failure ? error_set("cannot draw the picture: %s", svg->failure) : 0;
}
