#include "cli/doctor.h"
#include "util/terminal.h"
#include "util/text.h"

#define CURE_INDENT "                  "

static const struct {
    const char *name;
    enum style style;
} levels[CHECKUP_LEVELS] = {
    [CHECKUP_OK] = {"ok", STYLE_GREEN},
    [CHECKUP_NOTE] = {"note", STYLE_CYAN},
    [CHECKUP_NOISE] = {"noise", STYLE_YELLOW},
    [CHECKUP_FAULT] = {"fault", STYLE_RED},
};

static void print_json(struct json *json, const struct checkup *checkup)
{
    json_open_object(json, NULL);
    json_open_array(json, "findings");
    for (size_t i = 0; i < checkup->count; i++) {
        const struct checkup_item *finding = &checkup->items[i];
        json_open_object(json, NULL);
        json_text(json, "topic", finding->topic);
        json_text(json, "level", levels[finding->level].name);
        json_text(json, "text", finding->text);
        json_text(json, "cure", finding->cure);
        json_text(json, "job", finding->job);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void add_finding(struct buffer *out, bool use_colour, const struct checkup_item *finding)
{
    terminal_addf(out, use_colour, levels[finding->level].style, "%-5s",
                  levels[finding->level].name);
    buffer_printf(out, "  %-9s  ", finding->topic);
    if (finding->job && finding->level != CHECKUP_OK)
        terminal_addf(out, false, STYLE_PLAIN, "job '%s': ", finding->job);
    text_add_clean(out, finding->text);
    buffer_add_char(out, '\n');
    if (finding->cure) {
        terminal_addf(out, use_colour, STYLE_BOLD, CURE_INDENT "cure: %s", finding->cure);
        buffer_add_char(out, '\n');
    }
}

/* The worst come last, where the eye is. */
static void print_text(struct buffer *out, bool use_colour, const struct checkup *checkup)
{
    for (enum checkup_level level = CHECKUP_OK; level < CHECKUP_LEVELS; level++)
        for (size_t i = 0; i < checkup->count; i++)
            if (checkup->items[i].level == level)
                add_finding(out, use_colour, &checkup->items[i]);
    const size_t faults = checkup_count(checkup, CHECKUP_FAULT);
    const size_t noises = checkup_count(checkup, CHECKUP_NOISE);
    buffer_printf(out, "\nFound %zu fault%s and %zu source%s of noise.\n", faults,
                  text_plural(faults), noises, text_plural(noises));
}

void doctor_report(struct output *output, const struct checkup *checkup)
{
    if (output->is_json)
        print_json(&output->json, checkup);
    else
        print_text(&output->text, output_wants_colour(output), checkup);
}
