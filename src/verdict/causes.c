#include "verdict/causes.h"

#include <math.h>
#include <stdlib.h>

#include "util/number.h"
#include "util/terminal.h"
#include "util/text.h"

enum { SUSPECTS_MAX = 8, QUOTE_MARK_COLUMN = 6, QUOTE_BYTES_MAX = 160 };

char *cause_sentence(const struct cause *cause, const char *unit)
{
    struct buffer out = {0};
    const bool has_grown = cause->new_cost > cause->old_cost;
    buffer_printf(&out, "%.0f%% %sin %s", 100 * cause->share, cause->is_guessed ? "probably " : "",
                  cause->place.function);
    if (cause->place.file && cause->place.line)
        buffer_printf(&out, " at %s:%u", cause->place.file, cause->place.line);
    buffer_printf(&out, ": %s -> %s", number_human(cause->old_cost, unit).text,
                  number_human(cause->new_cost, unit).text);
    if (cause->to_class)
        buffer_printf(&out, ", %s -> %s", cause->from_class, cause->to_class);
    if (cause->is_in_calls)
        buffer_printf(&out, ", called %s often (%s -> %s calls)", has_grown ? "more" : "less",
                      number_human(cause->old_calls, "count").text,
                      number_human(cause->new_calls, "count").text);
    else if (!isnan(cause->old_calls))
        buffer_printf(&out, ", %s each call", has_grown ? "dearer" : "cheaper");
    return buffer_detach(&out);
}

char *cause_origin_sentence(const struct cause *cause)
{
    const struct code_place *origin = &cause->origin;
    if (!origin->file)
        return cause->place.file ? xstrdup("no changed line explains it") : NULL;
    return xformat("%sfrom the change at %s:%u%s%s", cause->is_origin_indirect ? "probably " : "",
                   origin->file, origin->line, origin->function ? " in " : "",
                   origin->function ? origin->function : "");
}

bool cause_has_own_quote(const struct cause_list *causes, size_t index)
{
    const struct code_place *origin = &causes->items[index].origin;
    for (size_t i = 0; origin->file && i < index; i++)
        if (text_equal(causes->items[i].origin.file, origin->file) &&
            causes->items[i].origin.line == origin->line)
            return false;
    return true;
}

bool causes_belong_in_verdict(const struct change *change)
{
    return change->verdict == VERDICT_REGRESSION && change->causes.count &&
           change->causes.items[0].place.file;
}

/* Takes `text`. */
static void add_line(struct buffer *out, bool colour, enum style style, size_t indent, char *text)
{
    buffer_add_repeated(out, ' ', indent);
    terminal_add(out, colour, style, text);
    buffer_trim(out);
    buffer_add_char(out, '\n');
    free(text);
}

static char *source_text(const char *text)
{
    struct buffer out = {0};
    for (; *text && out.length < QUOTE_BYTES_MAX; text++)
        buffer_add(&out, *text == '\t' ? "    " : text, *text == '\t' ? 4 : 1);
    buffer_add_text(&out, *text ? "..." : "");
    return buffer_detach(&out);
}

static void add_cause(struct buffer *out, const struct change *change, size_t index, bool colour)
{
    const struct cause *cause = &change->causes.items[index];
    char *origin = cause_origin_sentence(cause);
    add_line(out, colour, STYLE_BOLD, 2, cause_sentence(cause, change->unit));
    if (cause->text && cause->origin.file &&
        (cause->origin.line != cause->place.line ||
         !text_equal(cause->origin.file, cause->place.file))) {
        char *text = xformat("%5u   %s", cause->place.line, cause->text);
        add_line(out, colour, STYLE_FAINT, 4, source_text(text));
        free(text);
    }
    if (origin)
        add_line(out, colour, STYLE_PLAIN, 4, origin);
    for (size_t i = 0; cause_has_own_quote(&change->causes, index) && i < cause->quote.count; i++) {
        const char *text = cause->quote.items[i];
        const char mark = text[QUOTE_MARK_COLUMN];
        add_line(out, colour,
                 mark == '+'   ? STYLE_GREEN
                 : mark == '-' ? STYLE_RED
                               : STYLE_FAINT,
                 4, source_text(text));
    }
}

void causes_add_text(struct buffer *out, const struct change *change, size_t limit, bool colour)
{
    const struct cause_list *causes = &change->causes;
    double rest = 1;
    bool lacks_origin = false;
    for (size_t i = 0; i < causes->count && i < limit; i++) {
        add_cause(out, change, i, colour);
        rest -= causes->items[i].share;
        lacks_origin |= !causes->items[i].origin.file;
    }
    if (causes->count && fabs(rest) >= 0.005)
        add_line(out, colour, STYLE_PLAIN, 2,
                 xformat("%.0f%% %s", 100 * rest,
                         limit < causes->count ? "elsewhere; see 'perf why'" : "unexplained"));
    if (!lacks_origin || !causes->suspects.count)
        return;
    struct buffer files = {0};
    buffer_add_text(&files, "flags, a dependency or data may explain it; these files changed:");
    for (size_t i = 0; i < causes->suspects.count && i < SUSPECTS_MAX; i++)
        buffer_printf(&files, "%s %s", i ? "," : "", causes->suspects.items[i]);
    if (causes->suspects.count > SUSPECTS_MAX)
        buffer_printf(&files, " and %zu more", causes->suspects.count - SUSPECTS_MAX);
    add_line(out, colour, STYLE_PLAIN, 2, buffer_detach(&files));
}

static void add_place_json(struct json *json, const struct code_place *place)
{
    json_text(json, "function", place->function);
    json_text(json, "file", place->file);
    json_number(json, "line", place->line ? (double)place->line : NAN);
}

static void add_cause_json(struct json *json, const struct change *change,
                           const struct cause *cause)
{
    json_open_object(json, NULL);
    json_text(json, "job", change->job);
    json_text(json, "name", change->name);
    json_text(json, "metric", change->metric);
    add_place_json(json, &cause->place);
    json_number(json, "old", cause->old_cost);
    json_number(json, "new", cause->new_cost);
    json_number(json, "share", cause->share);
    json_bool(json, "guessed", cause->is_guessed);
    json_number(json, "old_calls", cause->old_calls);
    json_number(json, "new_calls", cause->new_calls);
    json_text(json, "from_class", cause->from_class);
    json_text(json, "to_class", cause->to_class);
    if (cause->origin.file) {
        json_open_object(json, "origin");
        add_place_json(json, &cause->origin);
        json_bool(json, "indirect", cause->is_origin_indirect);
        json_close_object(json);
    } else {
        json_null(json, "origin");
    }
    json_close_object(json);
}

/* The change that moved most, by its ratio, has its causes first. */
void causes_add_json(struct json *json, const struct comparison *comparison)
{
    bool *is_written = xcalloc(comparison->change_count, sizeof(*is_written));
    json_open_array(json, "causes");
    for (size_t turn = 0; turn < comparison->change_count; turn++) {
        size_t next = SIZE_MAX;
        for (size_t i = 0; i < comparison->change_count; i++)
            if (!is_written[i] && comparison->changes[i].causes.count &&
                (next == SIZE_MAX || fabs(log(comparison->changes[i].ratio)) >
                                         fabs(log(comparison->changes[next].ratio))))
                next = i;
        if (next == SIZE_MAX)
            break;
        is_written[next] = true;
        const struct change *change = &comparison->changes[next];
        for (size_t i = 0; i < change->causes.count; i++)
            add_cause_json(json, change, &change->causes.items[i]);
    }
    json_close_array(json);
    free(is_written);
}
