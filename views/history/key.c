#include "views/history/key.h"

#include <math.h>
#include <stdlib.h>

#include "svg/label.h"
#include "svg/palette.h"

enum { ROW_HEIGHT = 18, ITEM_GAP = 16, SAMPLE_WIDTH = 22, WORDS_ROOM = 280, MACHINES_MAX = 12 };

struct key {
    struct svg *svg;
    struct box box;
    struct point next;
};

/* Adds the words, and returns the middle of the room for their sample. */
static struct point add_item(struct key *key, const char *words)
{
    const double width = SAMPLE_WIDTH + 4 + fmin(label_width(FONT_SMALL, words), WORDS_ROOM);
    if (key->next.x > key->box.x && key->next.x + width > key->box.x + key->box.width)
        key->next = (struct point){key->box.x, key->next.y + ROW_HEIGHT};
    const struct point at = key->next;
    if (key->svg)
        label_draw(
            key->svg,
            (struct label){{at.x + SAMPLE_WIDTH + 4, at.y + 11}, WORDS_ROOM, .classes = "muted"},
            words);
    key->next.x += width + ITEM_GAP;
    return (struct point){at.x + SAMPLE_WIDTH / 2.0, at.y + 7};
}

static void add_stroke(struct key *key, const char *classes, struct point reach, const char *words)
{
    const struct point at = add_item(key, words);
    if (key->svg)
        svg_line(key->svg, classes, (struct point){at.x - reach.x, at.y - reach.y},
                 (struct point){at.x + reach.x, at.y + reach.y});
}

static void add_sign(struct key *key, enum sign sign, enum verdict verdict, bool is_likely)
{
    static const char *const meanings[SIGN_COUNT] = {
        [SIGN_RISE] = "step up",      [SIGN_FALL] = "step down",
        [SIGN_DRIFT] = "drift",       [SIGN_CLASS] = "change of class",
        [SIGN_ACCEPTED] = "accepted", [SIGN_BREAK] = "not comparable",
        [SIGN_FAILED] = "failed"};
    static const char *const endings[VERDICT_COUNT] = {[VERDICT_UNCHANGED] = "",
                                                       [VERDICT_REGRESSION] = ", worse",
                                                       [VERDICT_IMPROVEMENT] = ", better"};
    char *words = xformat("%s%s%s", is_likely ? "likely " : "", meanings[sign], endings[verdict]);
    const struct point at = add_item(key, words);
    if (key->svg)
        sign_draw(key->svg, sign, verdict, (struct point){at.x + 4, at.y});
    free(words);
}

static void add_machines(struct key *key, const struct strlist *machines)
{
    for (size_t i = 0; i < machines->count && i < MACHINES_MAX; i++) {
        char *classes = xformat("line median %s %s", palette_dash(i), palette_hue(i));
        const char *name = *machines->items[i] ? machines->items[i] : "unknown machine";
        add_stroke(key, classes, (struct point){SAMPLE_WIDTH / 2.0, 0},
                   machines->count == 1 ? "level" : name);
        free(classes);
    }
    if (machines->count > MACHINES_MAX) {
        char *rest = xformat("and %zu more machines", machines->count - MACHINES_MAX);
        add_item(key, rest);
        free(rest);
    }
}

double history_key_draw(struct svg *svg, const struct chart *chart, const struct usage *usage,
                        struct box box)
{
    struct key key = {svg, box, {box.x, box.y}};
    add_machines(&key, &chart->machines.list);
    if (usage->raw)
        add_stroke(&key, "line blue points", (struct point){0.01, 0}, "median as measured");
    if (usage->merged) {
        const struct point at = add_item(&key, "in a merged branch");
        if (svg)
            ring_draw(svg, 0, at);
    }
    if (usage->spread)
        add_stroke(&key, "line blue spread-sample", (struct point){SAMPLE_WIDTH / 2.0, 0},
                   "middle half of the runs");
    for (enum sign sign = 0; sign < SIGN_COUNT; sign++)
        for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            if (usage->signs[sign][verdict])
                add_sign(&key, sign, verdict,
                         !usage->certain_step && (sign == SIGN_RISE || sign == SIGN_FALL));
    if (usage->gap)
        add_stroke(&key, "line grey unmeasured", (struct point){8, 0}, "not measured");
    if (usage->tag)
        add_stroke(&key, "axis dotted", (struct point){0, 7}, "tag");
    return key.next.y + ROW_HEIGHT - box.y;
}
