#include "tasks/machine.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/number.h"

enum { USUAL_PROCESSORS = 8 };

static bool parse_cost(double *out, const char *text)
{
    char *unit = NULL;
    const double amount = strtod(text, &unit);
    char *one = xformat("1 %s", *unit ? unit : "ns");
    int64_t factor = 0;
    const bool has_unit = number_parse_duration(&factor, one);
    free(one);
    *out = amount == 0 ? 0 : amount * (double)factor;
    return unit != text && has_unit && *out >= 0 && *out <= NS_PER_SECOND;
}

int task_cost_check(const char *text)
{
    double cost = 0;
    return parse_cost(&cost, text)
               ? 0
               : error_set("expected a time from 0 to 1s, such as 0.1ns or 2us, not '%s'", text);
}

struct task_costs task_costs_parse(const char *spawn, const char *byte, struct task_costs fallback)
{
    if (spawn)
        parse_cost(&fallback.spawn, spawn);
    if (byte)
        parse_cost(&fallback.byte, byte);
    return fallback;
}

void task_costs_describe(struct buffer *out, struct task_costs costs)
{
    if (costs.spawn == 0 && costs.byte == 0)
        buffer_add_text(out, "spawns and bytes are free");
    else
        buffer_printf(out, "a spawn costs %s, a byte %s", number_human(costs.spawn, "ns").text,
                      number_human(costs.byte, "ns").text);
}

static int parse_processors(uint32_t *out, const char *text)
{
    int64_t number = 0;
    if (!number_parse_int(&number, text) || number < 1 || number > PROCESSORS_MAX)
        return error_set("expected a whole number from 1 to %d, not '%s'", PROCESSORS_MAX, text);
    *out = (uint32_t)number;
    return 0;
}

int task_processors_check(const char *text)
{
    uint32_t processors = 0;
    return parse_processors(&processors, text);
}

static int compare_runs(const void *left, const void *right)
{
    return (int)((const struct simulated_run *)left)->processors -
           (int)((const struct simulated_run *)right)->processors;
}

int task_processors_parse(struct simulation *out, const struct strlist *list)
{
    *out = (struct simulation){0};
    if (!list->count || list->count > SIMULATED_RUNS_MAX)
        return error_set("processors: expected 1 to %d numbers, as in 1,2,4,64",
                         SIMULATED_RUNS_MAX);
    struct simulated_run *runs = xcalloc(list->count, sizeof(*runs));
    for (size_t i = 0; i < list->count; i++) {
        if (parse_processors(&runs[i].processors, list->items[i]) < 0) {
            free(runs);
            return error_prefix("processors");
        }
    }
    qsort(runs, list->count, sizeof(*runs), compare_runs);
    for (size_t i = 0; i < list->count; i++)
        if (!i || runs[i].processors != runs[out->count - 1].processors)
            runs[out->count++] = runs[i];
    out->runs = runs;
    return 0;
}

uint32_t task_processors_shown(const struct simulation *simulation)
{
    return simulation->count ? simulation->runs[simulation->count - 1].processors
                             : USUAL_PROCESSORS;
}
