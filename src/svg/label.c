#include "svg/label.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "util/text.h"

#define ELLIPSIS "…"

/* The sizes are those in style.css. */
static const struct {
    const char *class_name;
    double size;
    bool is_bold;
} fonts[] = {
    [FONT_SMALL] = {"small", 11, false},          [FONT_BODY] = {"body", 12, false},
    [FONT_SMALL_BOLD] = {"small bold", 11, true}, [FONT_HEADING] = {"heading", 13, true},
    [FONT_TITLE] = {"title", 17, true},
};

/* Advances from ' ' to '~' in hundredths of the size, rounded up: regular, then bold. */
static const unsigned char ascii_advances[2][95] = {
    {32, 41, 46, 84, 64, 96, 78, 28, 40, 40, 50, 84, 32, 37,  32, 34, 64, 64, 64,
     64, 64, 64, 64, 64, 64, 64, 34, 34, 84, 84, 84, 54, 100, 69, 69, 70, 78, 64,
     58, 78, 76, 30, 30, 66, 56, 87, 75, 79, 61, 79, 70, 64,  62, 74, 69, 99, 69,
     62, 69, 40, 34, 40, 84, 50, 50, 62, 64, 55, 64, 62, 36,  64, 64, 28, 28, 58,
     28, 98, 64, 62, 64, 64, 42, 53, 40, 64, 60, 82, 60, 60,  53, 64, 34, 64, 84},
    {35, 46,  53, 84, 70, 101, 88, 31,  46, 46, 53, 84, 38, 42,  38, 37, 70, 70,  70,
     70, 70,  70, 70, 70, 70,  70, 40,  40, 84, 84, 84, 59, 100, 78, 77, 74, 84,  69,
     69, 83,  84, 38, 38, 78,  64, 100, 84, 86, 74, 86, 78, 73,  69, 82, 78, 111, 78,
     73, 73,  46, 37, 46, 84,  50, 50,  68, 72, 60, 72, 68, 44,  72, 72, 35, 35,  67,
     35, 105, 72, 69, 72, 72,  50, 60,  48, 72, 66, 93, 65, 66,  59, 72, 37, 72,  84},
};

static unsigned advance_of(uint32_t character, bool is_bold)
{
    /* What units and formulas are written with. */
    static const struct {
        uint32_t first, last;
        unsigned char advances[2];
    } signs[] = {
        {U'²', U'³', {41, 44}}, {U'¹', U'¹', {41, 44}}, {U'⁰', U'⁹', {41, 44}},
        {U'⁺', U'ⁿ', {53, 53}}, {U'µ', U'µ', {64, 74}}, {U'·', U'·', {32, 38}},
        {U'×', U'×', {84, 84}}, {U'−', U'−', {84, 84}},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (character >= signs[i].first && character <= signs[i].last)
            return signs[i].advances[is_bold];
    /* Other scripts get a generous guess. */
    const size_t columns = text_char_width(character);
    return columns == 0 ? 0 : columns == 2 ? 130 : is_bold ? 112 : 103;
}

/* Reads one character, and returns its width. */
static inline double next_width(enum font font, const char **cursor)
{
    const bool is_bold = fonts[font].is_bold;
    const unsigned advance = **cursor >= ' ' && **cursor <= '~'
                                 ? ascii_advances[is_bold][*(*cursor)++ - ' ']
                                 : advance_of(text_next_char(cursor), is_bold);
    return advance * fonts[font].size / 100;
}

double label_width(enum font font, const char *text)
{
    double width = 0;
    while (*text)
        width += next_width(font, &text);
    return width;
}

double label_line_height(enum font font)
{
    return round(fonts[font].size * 1.35);
}

/* The end of the longest start of `text` that fits. */
static const char *end_of_fit(enum font font, const char *text, double room)
{
    for (const char *next = text; *next; text = next) {
        room -= next_width(font, &next);
        if (room < 0)
            break;
    }
    return text;
}

/* The length of the `name::` that starts at `text`, or 0. */
static size_t scope_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length && text_after(text + length, "::") ? length + 2 : 0;
}

/* Puts an ellipsis for the scopes of each C++ name. */
static void drop_scopes(struct buffer *text, bool keeps_innermost)
{
    char *whole = buffer_detach(text);
    for (const char *at = whole; *at;) {
        const char *start = at;
        while (scope_length(at) && (!keeps_innermost || scope_length(at + scope_length(at))))
            at += scope_length(at);
        if (at > start && !text_ends_with(buffer_text(text), ELLIPSIS))
            buffer_add_text(text, ELLIPSIS);
        start = at;
        while (isalnum((unsigned char)*at) || *at == '_')
            at++;
        at += at == start && *at;
        buffer_add(text, start, (size_t)(at - start));
    }
    free(whole);
}

char *label_shorten(enum font font, const char *text, double room)
{
    struct buffer out = {0};
    text_add_clean(&out, text);
    for (int pass = 0;
         pass < 2 && strstr(buffer_text(&out), "::") && label_width(font, buffer_text(&out)) > room;
         pass++)
        drop_scopes(&out, pass == 0);
    if (label_width(font, buffer_text(&out)) <= room)
        return buffer_detach(&out);

    char *clean = buffer_detach(&out);
    room -= label_width(font, ELLIPSIS);
    if (room >= 0) {
        const char *tail = end_of_fit(font, clean, room * 0.6);
        buffer_add(&out, clean, (size_t)(tail - clean));
        double excess = label_width(font, clean) - room;
        while (*tail && excess > 0)
            excess -= next_width(font, &tail);
        buffer_printf(&out, ELLIPSIS "%s", tail);
    }
    free(clean);
    return buffer_detach(&out);
}

void label_wrap(struct strlist *lines, enum font font, const char *text, double room, size_t most)
{
    for (; *text && most; most--) {
        const char *end = most == 1 ? text + strlen(text) : end_of_fit(font, text, room);
        const char *space = *end ? memrchr(text, ' ', (size_t)(end - text) + 1) : NULL;
        if (space)
            end = space;
        strlist_take(lines, xstrndup(text, (size_t)(end - text)));
        text = end + strspn(end, " ");
    }
}

void label_draw(struct svg *svg, struct label label, const char *text)
{
    static const char *const anchors[] = {[ANCHOR_MIDDLE] = "middle", [ANCHOR_END] = "end"};
    const bool is_cut = label.room != 0 && label_width(label.font, text) > label.room;
    char *shortened = is_cut ? label_shorten(label.font, text, label.room) : NULL;
    char *classes = xformat("%s%s%s", fonts[label.font].class_name, label.classes ? " " : "",
                            label.classes ? label.classes : "");
    svg_open(svg, "text", classes);
    svg_number(svg, "x", label.at.x);
    svg_number(svg, "y", label.at.y);
    svg_attribute(svg, "text-anchor", anchors[label.anchor]);
    if (label.reads_upwards)
        svg_numbers(svg, "transform", "rotate(-90 # #)", (double[]){label.at.x, label.at.y});
    svg_content(svg, is_cut ? shortened : text);
    if (is_cut)
        svg_tooltip(svg, text);
    svg_close(svg);
    free(classes);
    free(shortened);
}

void label_add_paragraph(struct svg *svg, struct label *label, const char *text, size_t most)
{
    struct strlist lines = {0};
    label_wrap(&lines, label->font, text, label->room, most);
    for (size_t i = 0; i < lines.count; i++) {
        label->at.y += label_line_height(label->font);
        if (svg)
            label_draw(svg, *label, lines.items[i]);
    }
    strlist_free(&lines);
}

void label_add_rest(struct svg *svg, struct label *label, size_t count, size_t shown)
{
    if (count <= shown)
        return;
    char *rest = xformat("and %zu more", count - shown);
    label_add_paragraph(svg, label, rest, 1);
    free(rest);
}
