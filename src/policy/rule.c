#include "policy/rule.h"

#include <stdlib.h>
#include <strings.h>

#include "stats/model.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

static bool find_unit(struct rule_amount *out, const char *label)
{
    static const struct {
        const char *label;
        struct rule_amount amount;
    } units[] = {
        {"", {1}},
        {"k", {1e3}},
        {"M", {1e6}},
        {"G", {1e9}},
        {"T", {1e12}},
        {"B", {1, "B"}},
        {"kB", {1e3, "B"}},
        {"MB", {1e6, "B"}},
        {"GB", {1e9, "B"}},
        {"KiB", {0x1p10, "B"}},
        {"MiB", {0x1p20, "B"}},
        {"GiB", {0x1p30, "B"}},
        {"B/s", {1, "B/s"}},
        {"kB/s", {1e3, "B/s"}},
        {"MB/s", {1e6, "B/s"}},
        {"GB/s", {1e9, "B/s"}},
        {"MiB/s", {0x1p20, "B/s"}},
        {"GiB/s", {0x1p30, "B/s"}},
    };
    /* A small m is a minute, as in every duration of the config. */
    for (size_t i = 0; i < COUNT_OF(units) && !text_equal(label, "m"); i++)
        if (strcasecmp(label, units[i].label) == 0) {
            *out = units[i].amount;
            return true;
        }
    return false;
}

static bool parse_amount(struct rule_amount *out, const char *text)
{
    const size_t length = strspn(text, "0123456789+-.eE_");
    char *digits = xstrndup(text, length);
    double number = 0;
    int64_t whole = 0;
    bool is_number = number_parse_real(&number, digits);
    if (!is_number && (is_number = number_parse_int(&whole, digits)))
        number = (double)whole;
    free(digits);
    if (is_number && find_unit(out, text + length + strspn(text + length, " "))) {
        out->value *= number;
        return true;
    }
    const bool is_duration = number_parse_duration(&whole, text);
    *out = (struct rule_amount){(double)whole, "ns"};
    return is_duration;
}

static int check_amount(const char *text)
{
    struct rule_amount amount;
    return parse_amount(&amount, text)
               ? 0
               : error_set("expected an amount such as 2000000, 2M, 15ms, 64MB or 1GB/s, not '%s'",
                           text);
}

static int check_revision(const char *text)
{
    return *text && *text != '-' ? 0 : error_set("expected a tag or a commit, not '%s'", text);
}

static const struct option_spec specs[] = {
    {"name", OPTION_TEXT, offsetof(struct rule_settings, name), .value_name = "GLOB",
     .fallback = "*", .help = "the series that the rule is for"},
    {"metric", OPTION_TEXT, offsetof(struct rule_settings, metric), .value_name = "GLOB",
     .fallback = "*", .help = "their metric; naming a detail has it judged"},
    {"threshold", OPTION_REAL, offsetof(struct rule_settings, threshold), .value_name = "PERCENT",
     .least = 0.0001, .help = "the least change that counts"},
    {"ignore", OPTION_FLAG, offsetof(struct rule_settings, ignore), .help = "give them no verdict"},
    {"max", OPTION_TEXT, offsetof(struct rule_settings, max), .value_name = "AMOUNT",
     .check = check_amount, .help = "the most that is allowed at the largest size"},
    {"min", OPTION_TEXT, offsetof(struct rule_settings, min), .value_name = "AMOUNT",
     .check = check_amount, .help = "the least that is allowed at the largest size"},
    {"class", OPTION_CHOICE, offsetof(struct rule_settings, worst_class), .value_name = "NAME",
     .choices = model_names, .help = "the worst growth class that is allowed"},
    {"since", OPTION_TEXT, offsetof(struct rule_settings, since), .value_name = "REV",
     .check = check_revision, .help = "apply the threshold to the whole change since this tag"},
};

const struct option_table rule_settings_table = OPTION_TABLE(specs, struct rule_settings);

static bool has(const struct rule *rule, const char *key)
{
    return options_given(&rule->options, key);
}

static int check_rule(struct rule *rule)
{
    const struct rule_settings *settings = rule->options.values;
    const bool has_limit = settings->max || settings->min || has(rule, "class");
    const bool has_demand = has_limit || has(rule, "threshold") || settings->since;
    if (settings->max)
        parse_amount(&rule->max, settings->max);
    if (settings->min)
        parse_amount(&rule->min, settings->min);
    if (!has_demand && !has(rule, "ignore") && text_equal(settings->metric, "*"))
        return error_set("this rule does nothing; give it a 'threshold', 'ignore', 'max', 'min', "
                         "'class' or 'since'");
    if (settings->ignore && has_demand)
        return error_set("a rule cannot both ignore its series and judge them; remove one");
    if (settings->since && has_limit)
        return error_set("'since' goes only with 'threshold'; give the limit a rule of its own");
    if (has(rule, "class") && !model_kinds[settings->worst_class].is_class)
        return error_set("'class' needs a named class, such as linear or quadratic");
    if (settings->max && settings->min && rule->min.value > rule->max.value)
        return error_set("'min' is above 'max', so nothing could pass");
    return 0;
}

int rule_set_read(struct rule_set *out, const struct config *config, const struct config_job *job)
{
    *out = (struct rule_set){0};
    for (size_t i = 1; i < job->check.count; i++) {
        struct rule *rule = ARRAY_PUSH(out->items, out->count, out->capacity);
        struct options *const targets[] = {&rule->options};
        rule->origin = xformat("%s:%zu", config->path, job->check.items[i].line);
        options_init(&rule->options, &rule_settings_table);
        if (config_apply_options(targets, COUNT_OF(targets), config, &job->check.items[i]) < 0)
            return ERROR_FAILED;
        if (check_rule(rule) < 0)
            return error_prefix("%s", rule->origin);
    }
    return 0;
}

void rule_set_free(struct rule_set *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        options_free(&rules->items[i].options);
        free(rules->items[i].origin);
    }
    free(rules->items);
    *rules = (struct rule_set){0};
}

static bool suits(struct rule_amount amount, const char *unit)
{
    return !amount.unit || text_equal(amount.unit, unit);
}

static bool names_metric(const struct rule_settings *settings)
{
    return !text_equal(settings->metric, "*");
}

bool rule_matches(const struct rule *rule, const struct series *series)
{
    const struct rule_settings *settings = rule->options.values;
    return text_matches(settings->name, series->name) &&
           text_matches(settings->metric, series->metric) && suits(rule->max, series->unit) &&
           suits(rule->min, series->unit);
}

static void apply_rule(struct ruling *ruling, const struct rule *rule)
{
    const struct rule_settings *settings = rule->options.values;
    /* A rule that names a metric wants it judged, even after a wider one that ignores it. */
    if (has(rule, "ignore") || names_metric(settings))
        ruling->is_ignored = settings->ignore;
    ruling->is_named |= names_metric(settings) && !settings->ignore;
    if (settings->since) {
        ruling->since = settings->since;
        ruling->since_threshold = settings->threshold;
    } else if (settings->threshold > 0) {
        ruling->threshold = settings->threshold;
    }
    ruling->max = settings->max ? &rule->max.value : ruling->max;
    ruling->min = settings->min ? &rule->min.value : ruling->min;
    if (has(rule, "class"))
        ruling->worst_class = model_kinds[settings->worst_class].name;
}

struct ruling rule_set_find(const struct rule_set *rules, const struct series *series)
{
    struct ruling ruling = {0};
    for (size_t i = 0; rules && i < rules->count; i++)
        if (rule_matches(&rules->items[i], series))
            apply_rule(&ruling, &rules->items[i]);
    if (!rules || !rules->focus)
        return ruling;
    const struct rule_settings *focus = rules->focus->options.values;
    return (struct ruling){focus->threshold > 0 ? focus->threshold : ruling.threshold,
                           .is_ignored = ruling.is_ignored || !rule_matches(rules->focus, series),
                           .is_named = ruling.is_named};
}

void rule_set_mark(struct profile *profile, const struct rule_set *rules)
{
    for (size_t i = 0; i < profile->series_count; i++)
        profile->series[i].traits.ruling = rule_set_find(rules, &profile->series[i]);
}

bool rule_set_asks_beyond(const struct rule_set *rules, const char *name, const char *metric)
{
    for (size_t i = 0; rules && i < rules->count; i++) {
        const struct rule *rule = &rules->items[i];
        const struct rule_settings *settings = rule->options.values;
        if (text_matches(settings->name, name) && !text_equal(settings->metric, metric) &&
            (settings->max || settings->min || has(rule, "class")))
            return true;
    }
    return false;
}
