#include "svg/writer.h"

#include <math.h>
#include <stdint.h>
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

/* Most pieces are a few bytes, for which a call costs more than the copy. */
static inline char *room_for(struct buffer *out, size_t length)
{
    return out->data && out->length + length < out->capacity ? out->data + out->length
                                                             : buffer_reserve(out, length);
}

static inline void add_bytes(struct buffer *out, const char *bytes, size_t length)
{
    char *end = room_for(out, length);
    out->length += length;
    memcpy(end, bytes, length);
    end[length] = '\0';
}

static inline void add_between(struct buffer *out, const char *before, const char *text,
                               const char *after)
{
    add_bytes(out, before, strlen(before));
    add_bytes(out, text, strlen(text));
    add_bytes(out, after, strlen(after));
}

static bool is_plain(unsigned char byte)
{
    static const bool is_special[128] = {['<'] = true, ['>'] = true, ['&'] = true, ['"'] = true};
    return byte >= ' ' && byte <= '~' && !is_special[byte];
}

enum quotes { QUOTES_ESCAPED, QUOTES_KEPT };

static void add_escaped(struct buffer *out, const char *text, enum quotes quotes)
{
    /* Most text is plain, and needs no cleaned copy. */
    size_t plain = 0;
    while (is_plain((unsigned char)text[plain]) || (text[plain] == '"' && quotes == QUOTES_KEPT))
        plain++;
    add_bytes(out, text, plain);
    if (!text[plain])
        return;
    struct buffer clean = {0};
    buffer_reserve(&clean, strlen(text + plain));
    text_add_clean(&clean, text + plain);
    for (const char *at = buffer_text(&clean); *at;) {
        plain = strcspn(at, quotes == QUOTES_KEPT ? "<>&" : "<>&\"");
        add_bytes(out, at, plain);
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
        add_between(svg->out, "</", tag, ">");
    svg->takes_attributes = false;
    end_line(svg);
}

void svg_attribute(struct svg *svg, const char *name, const char *value)
{
    if (!value || !start_attribute(svg, name))
        return;
    add_escaped(svg->out, value, QUOTES_ESCAPED);
    buffer_add_char(svg->out, '"');
}

void svg_add_coordinate(struct svg *svg, struct buffer *out, double value)
{
    if (isnan(value) || fabs(value) > COORDINATE_MAX) {
        fail(svg, "a coordinate is out of range");
        return;
    }
    const double scaled = fabs(value) * 100;
    uint64_t hundredths = (uint64_t)(int64_t)scaled;
    hundredths += scaled - (double)(int64_t)scaled >= 0.5;
    /* By hand, from the last digit: printf would be a quarter of a picture's cost. */
    char text[24];
    char *start = text + sizeof(text);
    if (hundredths % 10)
        *--start = (char)('0' + hundredths % 10);
    if (hundredths % 100) {
        *--start = (char)('0' + hundredths / 10 % 10);
        *--start = '.';
    }
    uint64_t whole = hundredths / 100;
    do
        *--start = (char)('0' + whole % 10);
    while (whole /= 10);
    if (value < 0 && hundredths)
        *--start = '-';
    add_bytes(out, start, (size_t)(text + sizeof(text) - start));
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
    if (!start_attribute(svg, name))
        return;
    svg_add_coordinate(svg, svg->out, value);
    buffer_add_char(svg->out, '"');
}

void svg_content(struct svg *svg, const char *text)
{
    if (start_content(svg))
        add_escaped(svg->out, text, QUOTES_ESCAPED);
}

void svg_json(struct svg *svg, const char *json)
{
    if (start_content(svg))
        add_escaped(svg->out, json, QUOTES_KEPT);
}

/* By its rarest character: strstr is several times slower on a script. */
static bool ends_cdata(const char *source)
{
    for (const char *at = strchr(source, '>'); at; at = strchr(at + 1, '>'))
        if (at - source >= 2 && at[-1] == ']' && at[-2] == ']')
            return true;
    return false;
}

void svg_embed(struct svg *svg, const char *tag, const char *source)
{
    if (ends_cdata(source))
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
