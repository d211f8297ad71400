#include "util/options.h"

#include <stdlib.h>
#include <strings.h>

#include "util/error.h"
#include "util/number.h"
#include "util/table.h"
#include "util/text.h"

static size_t spec_count(const struct option_table *table)
{
    return table ? table->count : 0;
}

static void *field_of(const struct options *options, const struct option_spec *spec)
{
    return (char *)options->values + spec->offset;
}

static uint64_t bit_of(const struct options *options, const struct option_spec *spec)
{
    return UINT64_C(1) << (spec - options->table->specs);
}

static bool is_list(const struct option_spec *spec)
{
    return spec->type == OPTION_LIST || spec->type == OPTION_TEXTS;
}

void options_init(struct options *options, const struct option_table *table)
{
    *options = (struct options){table, xcalloc(1, table ? table->values_size : 0), 0};
    for (size_t i = 0; i < spec_count(table); i++)
        if (table->specs[i].fallback)
            options_set(options, &table->specs[i], table->specs[i].fallback);
    options->given = 0;
}

void options_free(struct options *options)
{
    for (size_t i = 0; i < spec_count(options->table); i++) {
        const struct option_spec *spec = &options->table->specs[i];
        if (is_list(spec))
            strlist_free(field_of(options, spec));
        else if (spec->type == OPTION_TEXT)
            replace_string(field_of(options, spec), NULL);
    }
    free(options->values);
    *options = (struct options){0};
}

const struct option_spec *options_find(const struct option_table *table, const char *name)
{
    for (size_t i = 0; i < spec_count(table); i++) {
        const char *known = table->specs[i].name;
        size_t at = 0;
        while (known[at] && known[at] == (name[at] == '_' ? '-' : name[at]))
            at++;
        if (!known[at] && !name[at])
            return &table->specs[i];
    }
    return NULL;
}

void options_list_names(struct strlist *names, const struct option_table *table)
{
    for (size_t i = 0; i < spec_count(table); i++)
        strlist_add(names, table->specs[i].name);
}

static int find_choice(int *index, const char *const *choices, const char *text)
{
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(choices[i], text) == 0) {
            *index = i;
            return 0;
        }
    }
    char *hint = text_suggest(text, choices);
    error_record("unknown value '%s'; %s", text, hint);
    free(hint);
    return ERROR_FAILED;
}

static int set_flag(bool *flag, const char *text)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int index = 0;
    if (find_choice(&index, words, text) < 0)
        return error_set("expected true or false, not '%s'", text);
    *flag = index % 2;
    return 0;
}

static int check_range(const struct option_spec *spec, double value, const char *text)
{
    if (value < spec->least)
        return error_set("must be at least %s, not %s", number_exact(spec->least).text, text);
    if (spec->most != 0 && value > spec->most)
        return error_set("must be at most %s, not %s", number_exact(spec->most).text, text);
    return 0;
}

static int set_real(double *real, const struct option_spec *spec, const char *text)
{
    const bool is_percent = text_ends_with(text, "%");
    char *digits = xstrndup(text, strlen(text) - is_percent);
    const bool is_number = number_parse_real(real, digits);
    free(digits);
    if (!is_number)
        return error_set("expected a number, not '%s'", text);
    *real /= is_percent ? 100 : 1;
    return check_range(spec, *real, text);
}

/* The first item given replaces the default ones. */
static struct strlist *claim_list(struct options *options, const struct option_spec *spec)
{
    struct strlist *list = field_of(options, spec);
    if (!(options->given & bit_of(options, spec)))
        strlist_free(list);
    options->given |= bit_of(options, spec);
    return list;
}

int options_add_item(struct options *options, const struct option_spec *spec, const char *item)
{
    int index = 0;
    if (spec->choices && find_choice(&index, spec->choices, item) < 0)
        return ERROR_FAILED;
    if (spec->check && spec->check(item) < 0)
        return ERROR_FAILED;
    strlist_add(claim_list(options, spec), spec->choices ? spec->choices[index] : item);
    return 0;
}

/* Commas inside brackets belong to the item, as in `map<int, int>::find` and `sort[a=1,b=2]`. */
static size_t item_length(const char *text)
{
    size_t depth = 0;
    size_t length = 0;
    for (; text[length] && (depth || text[length] != ','); length++) {
        const char *symbol = text_after(text + length, "operator");
        if (symbol) /* the < and > in an operator's name are no brackets */
            length = (size_t)(symbol - text) + strspn(symbol, "<=>-") - 1;
        else if (strchr("([<", text[length]))
            depth++;
        else if (depth && strchr(")]>", text[length]))
            depth--;
    }
    return length;
}

static int add_items(struct options *options, const struct option_spec *spec, const char *text)
{
    int result = 0;
    claim_list(options, spec);
    for (text += strspn(text, ", "); *text && !result; text += strspn(text, ", ")) {
        struct buffer item = {0};
        buffer_add(&item, text, item_length(text));
        text += item.length;
        buffer_trim(&item);
        result = options_add_item(options, spec, buffer_text(&item));
        buffer_free(&item);
    }
    return result;
}

static int parse_value(struct options *options, const struct option_spec *spec, const char *text)
{
    void *field = field_of(options, spec);
    switch (spec->type) {
    case OPTION_FLAG:
        return set_flag(field, text);
    case OPTION_INT:
        if (!number_parse_int(field, text))
            return error_set("expected a whole number, not '%s'", text);
        return check_range(spec, (double)*(int64_t *)field, text);
    case OPTION_REAL:
        return set_real(field, spec, text);
    case OPTION_DURATION:
        if (!number_parse_duration(field, text) || *(int64_t *)field == 0)
            return error_set("expected a duration such as 500ms, 30s or 2m, not '%s'", text);
        return 0;
    case OPTION_TEXT:
        replace_string(field, text);
        return spec->check ? spec->check(text) : 0;
    case OPTION_CHOICE:
        return find_choice(field, spec->choices, text);
    case OPTION_LIST:
        return add_items(options, spec, text);
    case OPTION_TEXTS:
        return options_add_item(options, spec, text);
    }
    return 0;
}

int options_set(struct options *options, const struct option_spec *spec, const char *text)
{
    const int result = parse_value(options, spec, text);
    options->given |= bit_of(options, spec);
    return result;
}

bool options_given(const struct options *options, const char *name)
{
    const struct option_spec *spec = options_find(options->table, name);
    return spec && (options->given & bit_of(options, spec));
}

/* The value as text that options_set reads back. */
static char *format_value(const struct options *options, const struct option_spec *spec)
{
    const void *field = field_of(options, spec);
    switch (spec->type) {
    case OPTION_FLAG:
        return xstrdup(*(const bool *)field ? "true" : "false");
    case OPTION_INT:
        return xformat("%lld", (long long)*(const int64_t *)field);
    case OPTION_REAL:
        return xstrdup(number_exact(*(const double *)field).text);
    case OPTION_DURATION:
        return xformat("%ss", number_exact((double)*(const int64_t *)field / 1e9).text);
    case OPTION_TEXT:
        return xstrdup(*(char *const *)field);
    case OPTION_CHOICE:
        return xstrdup(spec->choices[*(const int *)field]);
    case OPTION_LIST:
    case OPTION_TEXTS:
        break;
    }
    return strlist_join(field, ",");
}

void options_override(struct options *options, const struct options *from)
{
    for (size_t i = 0; i < spec_count(from->table); i++) {
        const struct option_spec *spec = &from->table->specs[i];
        if (!(from->given & bit_of(from, spec)))
            continue;
        if (is_list(spec)) {
            options->given &= ~bit_of(options, spec);
            strlist_add_list(claim_list(options, spec), field_of(from, spec));
        } else {
            char *text = format_value(from, spec);
            options_set(options, spec, text);
            free(text);
        }
    }
}

void options_describe(struct strlist *pairs, const struct options *options)
{
    for (size_t i = 0; i < spec_count(options->table); i++) {
        const struct option_spec *spec = &options->table->specs[i];
        if (!(options->given & bit_of(options, spec)))
            continue;
        char *text = format_value(options, spec);
        strlist_take(pairs, xformat("%s=%s", spec->name, text));
        free(text);
    }
}

void options_explain(struct buffer *flag, struct buffer *help, const struct option_spec *spec)
{
    const bool is_on = spec->type == OPTION_FLAG && text_equal(spec->fallback, "true");
    if (spec->letter)
        buffer_printf(flag, "-%c, ", spec->letter);
    buffer_printf(flag, "--%s%s", is_on ? "[no-]" : "", spec->name);
    if (spec->type != OPTION_FLAG)
        buffer_printf(flag, " %s", spec->value_name ? spec->value_name : "VALUE");
    buffer_add_text(help, spec->help);
    for (size_t i = 0; spec->choices && spec->choices[i]; i++)
        buffer_printf(help, "%s%s", i ? ", " : ": ", spec->choices[i]);
    if (spec->fallback && !is_on)
        buffer_printf(help, " (default: %s)", spec->fallback);
}

static void add_help_row(struct table *rows, const struct option_spec *spec)
{
    struct buffer flag = {0};
    struct buffer help = {0};
    options_explain(&flag, &help, spec);
    table_add(rows, STYLE_PLAIN, buffer_text(&flag));
    table_add(rows, STYLE_PLAIN, buffer_text(&help));
    table_end_row(rows);
    buffer_free(&flag);
    buffer_free(&help);
}

void options_add_help(struct buffer *out, const struct option_table *table)
{
    struct table rows = {.indent = 2};
    for (size_t i = 0; i < spec_count(table); i++)
        add_help_row(&rows, &table->specs[i]);
    table_render(out, &rows);
}
