#include "views/scatter/legend.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "stats/trend.h"
#include "svg/label.h"
#include "svg/palette.h"
#include "svg/script.h"
#include "svg/ticks.h"
#include "util/text.h"

enum {
    DRAWN_BY_DEFAULT = 3,
    ROWS_MAX = 16,
    FORMULA_LINES_MAX = 3,
    DESCENT = 3,
    SWATCH_DROP = 8,
    RULE_GAP = 5,
    SWATCH_WIDTH = 22,
    NAME_AT = 28,
    FORMULA_AT = 114,
    R2_WIDTH = 52,
};

/* Higher for the kinds that come first. */
static double merit_of(const struct model_kind *kind, const struct growth *growth)
{
    double merit = -INFINITY;
    for (size_t i = 0; i < growth->model_count; i++) {
        if (!text_equal(growth->models[i].name, kind->name))
            continue;
        if (text_equal(kind->name, growth->class_name))
            return 3;
        if (text_equal(kind->name, growth->runner_up))
            return 2;
        merit = fmax(merit, fmax(growth->models[i].r2, -1e300));
    }
    return merit;
}

static void rank_kinds(size_t ranks[MODEL_KIND_COUNT], const struct growth *growth)
{
    double merits[MODEL_KIND_COUNT];
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++)
        merits[i] = merit_of(&model_kinds[i], growth);
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++) {
        ranks[i] = 0;
        for (size_t rival = 0; rival < MODEL_KIND_COUNT; rival++)
            ranks[i] += merits[rival] > merits[i] || (merits[rival] == merits[i] && rival < i);
    }
}

static bool is_named(const struct legend_entry *entry, const struct strlist *chosen)
{
    return strlist_has(chosen, "all") || strlist_has(chosen, entry->kind->name);
}

static bool is_chosen(const struct legend_entry *entry, const struct strlist *chosen)
{
    if (!chosen->count)
        return entry->is_class || entry->rank < DRAWN_BY_DEFAULT;
    return is_named(entry, chosen) || (entry->is_class && strlist_has(chosen, "class"));
}

static int compare_entries(const void *left_entry, const void *right_entry)
{
    const struct legend_entry *left = left_entry;
    const struct legend_entry *right = right_entry;
    if (left->is_drawn != right->is_drawn)
        return left->is_drawn ? -1 : 1;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return (left->model > right->model) - (left->model < right->model);
}

static const struct class_curve *find_guide(const struct growth *growth, const struct model *model)
{
    for (size_t i = 0; i < growth->curve_count; i++) {
        const struct class_curve *curve = &growth->curves[i];
        if (curve->from < model->to && model->to <= curve->to)
            return text_equal(curve->name, model->name) ? curve : NULL;
    }
    return NULL;
}

void legend_init(struct legend *legend, const struct growth *growth, const struct strlist *chosen)
{
    size_t ranks[MODEL_KIND_COUNT];
    rank_kinds(ranks, growth);
    *legend = (struct legend){xcalloc(growth->model_count, sizeof(*legend->entries)),
                              .is_piecewise = growth_is_piecewise(growth)};
    for (size_t i = 0; i < growth->model_count; i++) {
        const struct model *model = &growth->models[i];
        const struct model_kind *kind = model_find(model->name);
        if (!kind)
            continue;
        struct legend_entry *entry = &legend->entries[legend->count++];
        *entry = (struct legend_entry){model, kind, ranks[kind - model_kinds],
                                       .is_class = text_equal(kind->name, growth->class_name)};
        if (legend->is_piecewise) {
            entry->rank = i;
            entry->is_class = true;
        }
        entry->is_drawn = is_chosen(entry, chosen);
        entry->guide =
            entry->is_drawn && !is_named(entry, chosen) ? find_guide(growth, model) : NULL;
        legend->drawn_count += entry->is_drawn;
    }
    qsort(legend->entries, legend->count, sizeof(*legend->entries), compare_entries);
}

void legend_free(struct legend *legend)
{
    free(legend->entries);
    *legend = (struct legend){0};
}

/* The first hue is the samples'. Dashes tell the lines apart in print as well. */
static char *line_classes(const struct legend_entry *entry)
{
    return xformat("line %s %s%s", palette_hue(1 + entry->rank % 7),
                   palette_dash(entry->is_class ? 0 : entry->rank),
                   entry->is_class ? " strong" : "");
}

static double evaluate_entry(double n, const void *context)
{
    const struct legend_entry *entry = context;
    const struct class_curve *guide = entry->guide;
    if (!guide)
        return model_evaluate(entry->kind, entry->model->coefficients, n);
    const struct trend trend = {entry->kind, guide->fixed, guide->rise, guide->size, guide->shape};
    return trend_at(&trend, n);
}

double legend_expect(const struct legend *legend, double n)
{
    for (size_t i = 0; i < legend->count; i++) {
        const struct legend_entry *entry = &legend->entries[i];
        if (!legend->is_piecewise || (n >= entry->model->from && n <= entry->model->to))
            return evaluate_entry(n, entry);
    }
    return NAN;
}

static double first_size(const struct legend *legend, const struct legend_entry *entry)
{
    if (!entry->guide)
        return entry->model->from;
    return legend->is_piecewise ? fmax(entry->guide->from, entry->model->from) : entry->guide->from;
}

void legend_draw_curves(struct svg *svg, const struct legend *legend, const struct plot *plot)
{
    /* Backwards, so that the class lies on top. */
    for (size_t i = legend->drawn_count; i-- > 0;) {
        const struct legend_entry *entry = &legend->entries[i];
        const struct curve curve = {evaluate_entry, entry, first_size(legend, entry),
                                    entry->model->to};
        char *classes = line_classes(entry);
        svg_open(svg, "g", "curve");
        svg_attribute(svg, "data-model", entry->kind->name);
        plot_draw_curve(svg, plot, &curve, classes);
        svg_close(svg);
        free(classes);
    }
}

static void write_kind(struct json *json, const struct model_kind *kind)
{
    static const char *const forms[] = {[MODEL_FORM_SUM] = "sum",
                                        [MODEL_FORM_POWER] = "power",
                                        [MODEL_FORM_EXPONENTIAL] = "exponential"};
    static const char *const terms[] = {
        [MODEL_TERM_SIZE] = "size", [MODEL_TERM_LOG] = "log", [MODEL_TERM_SIZE_LOG] = "sizeLog"};
    json_text(json, "name", kind->name);
    json_text(json, "form", forms[kind->form]);
    json_text(json, "term", terms[kind->term]);
    json_int(json, "degree", (int64_t)kind->degree);
}

static void write_guide(struct json *json, const struct legend_entry *entry)
{
    const struct class_curve *guide = entry->guide;
    json_open_object(json, "guide");
    write_kind(json, entry->kind);
    json_number(json, "fixed", guide->fixed);
    json_number(json, "rise", guide->rise);
    json_number(json, "size", guide->size);
    json_number(json, "shape", guide->shape);
    json_close_object(json);
}

void legend_write_curves(struct json *json, const struct legend *legend)
{
    json_open_array(json, "curves");
    for (size_t i = 0; i < legend->count; i++) {
        const struct legend_entry *entry = &legend->entries[i];
        char *classes = line_classes(entry);
        json_open_object(json, NULL);
        write_kind(json, entry->kind);
        json_text(json, "classes", classes);
        json_bool(json, "isDrawn", entry->is_drawn);
        json_number(json, "from", first_size(legend, entry));
        json_number(json, "to", entry->model->to);
        json_numbers(json, "coefficients", entry->model->coefficients,
                     entry->kind->coefficient_count);
        if (entry->guide)
            write_guide(json, entry);
        json_close_object(json);
        free(classes);
    }
    json_close_array(json);
}

/* Returns the row's height, and draws it unless `svg` is NULL. Only the middle cell wraps. */
static double add_row(struct svg *svg, struct box row, struct label look,
                      const char *const cells[3])
{
    look.at = (struct point){row.x + FORMULA_AT, row.y - DESCENT};
    look.room = row.width - FORMULA_AT - R2_WIDTH;
    label_add_paragraph(svg, &look, cells[1], FORMULA_LINES_MAX);
    const double height = look.at.y + DESCENT - row.y;
    if (!svg)
        return height;
    look.room = 0;
    look.at = (struct point){row.x + NAME_AT, row.y - DESCENT + label_line_height(look.font)};
    label_draw(svg, look, cells[0]);
    look.at.x = row.x + row.width;
    look.anchor = ANCHOR_END;
    label_draw(svg, look, cells[2]);
    return height;
}

static struct number_text format_r2(double r2)
{
    struct number_text out = {"–"};
    if (r2 < -9)
        out = (struct number_text){"< −9"};
    else if (isfinite(r2))
        snprintf(out.text, sizeof(out.text), "%s%.4f", r2 <= -0.00005 ? "−" : "", fabs(r2));
    return out;
}

static void draw_swatch(struct svg *svg, const struct legend_entry *entry, struct box row)
{
    const double y = row.y + SWATCH_DROP;
    char *classes = line_classes(entry);
    svg_line(svg, classes, (struct point){row.x, y}, (struct point){row.x + SWATCH_WIDTH, y});
    free(classes);
}

static double add_entry(struct svg *svg, const struct legend *legend,
                        const struct legend_entry *entry, struct box row, double unit_factor)
{
    const struct model *model = entry->model;
    struct buffer formula = {0};
    model_add_formula(&formula, entry->kind, model->coefficients, unit_factor);
    if (legend->is_piecewise)
        buffer_printf(&formula, ", n = %s to %s", number_human(model->from, "count").text,
                      number_human(model->to, "count").text);
    const struct label look = {.font = entry->is_class ? FONT_SMALL_BOLD : FONT_SMALL,
                               .classes = entry->is_drawn ? NULL : "muted"};
    const struct number_text r2 = format_r2(model->r2);
    const char *const cells[] = {entry->kind->name, buffer_text(&formula), r2.text};

    row.height = add_row(NULL, row, look, cells);
    if (svg) {
        svg_open_region(svg, "entry", row);
        svg_attribute(svg, "data-model", entry->kind->name);
        if (entry->is_drawn)
            draw_swatch(svg, entry, row);
        add_row(svg, row, look, cells);
        svg_close(svg);
    }
    buffer_free(&formula);
    return row.height;
}

double legend_add_table(struct svg *svg, const struct legend *legend, const struct plot *plot,
                        struct box box, bool is_brief)
{
    const size_t listed = is_brief ? legend->drawn_count : legend->count;
    if (!listed)
        return 0;
    const struct unit_scale unit = ticks_unit(&plot->y.scale, plot->y.unit);
    struct box row = box;
    struct label muted = {.classes = "muted"};
    char *heading = xformat("least-squares fit%s%s", *unit.label ? ", in " : "", unit.label);
    row.y += add_row(svg, row, muted, (const char *[]){"model", heading, "r²"}) + RULE_GAP;
    free(heading);

    const double rule = floor(row.y) - RULE_GAP / 2.0;
    if (svg)
        svg_line(svg, "grid", (struct point){row.x, rule}, (struct point){row.x + row.width, rule});
    for (size_t i = 0; i < listed && i < ROWS_MAX; i++)
        row.y += add_entry(svg, legend, &legend->entries[i], row, unit.factor);
    muted.at = (struct point){row.x + NAME_AT, row.y};
    muted.room = row.width - NAME_AT;
    label_add_rest(svg, &muted, listed, ROWS_MAX);
    return muted.at.y + RULE_GAP - box.y;
}
