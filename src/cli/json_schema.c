#include "cli/json_schema.h"

#include <ctype.h>
#include <stdlib.h>

#include "cli/command.h"
#include "config/schema.h"
#include "plugin/collector.h"
#include "policy/rule.h"
#include "util/text.h"

/* perf reads every value as text, so what YAML takes for a number may also be a string. */
#define NUMBER "^ *[-+]?[0-9.][0-9_.]*([eE][-+]?[0-9]+)? *"
#define NAME "^[A-Za-z_][A-Za-z0-9_]*$"
#define SCALAR "'string','number','boolean'"
#define TEXT "'type':[" SCALAR ",'null']"
#define RELATIVE "'pattern':'^[^/]'"
#define DURATION                              \
    "'exclusiveMinimum':0,'pattern':'" NUMBER \
    "([nNuUµmM]?[sS]|[sS][eE][cC]|[mM]([iI][nN])?|[hH])?$'"

/* Adds fixed keywords to the schema that is open. They are JSON, with ' in place of ". */
static void add_keywords(struct json *json, const char *keywords)
{
    buffer_add_text(json->out, json->needs_comma ? "," : "");
    for (const char *at = keywords; *at; at++)
        buffer_add_char(json->out, *at == '\'' ? '"' : *at);
    json->needs_comma = true;
}

static void open_with(struct json *json, const char *key, const char *keywords)
{
    json_open_object(json, key);
    add_keywords(json, keywords);
}

/* Editors offer the enum; the pattern lets other letter cases through. */
static void add_choices(struct json *json, const char *const *choices, bool may_be_several)
{
    struct buffer word = {0};
    json_open_array(json, "anyOf");
    json_open_object(json, NULL);
    json_open_array(json, "enum");
    for (size_t i = 0; choices[i]; i++) {
        json_text(json, NULL, choices[i]);
        buffer_add_text(&word, i ? "|" : "");
        for (const unsigned char *at = (const unsigned char *)choices[i]; *at; at++)
            if (isalpha(*at))
                buffer_printf(&word, "[%c%c]", tolower(*at), toupper(*at));
            else
                buffer_printf(&word, "%s%c", strchr("^$.*+?()[]{}|\\", *at) ? "\\" : "", *at);
    }
    json_close_array(json);
    json_close_object(json);
    char *pattern =
        xformat(may_be_several ? "^[, ]*((%s)( *,[, ]*| *$))*$" : "^(%s)$", buffer_text(&word));
    json_open_object(json, NULL);
    json_text(json, "pattern", pattern);
    json_close_object(json);
    json_close_array(json);
    free(pattern);
    buffer_free(&word);
}

static void add_flag(struct json *json)
{
    add_keywords(json, "'type':['boolean','integer','string'],'minimum':0,'maximum':1");
    add_choices(json,
                (const char *const[]){"true", "false", "yes", "no", "on", "off", "0", "1", NULL},
                false);
}

static void add_option(struct json *json, const char *key, const struct option_spec *spec)
{
    json_open_object(json, key);
    json_text(json, "description", spec->help);
    switch (spec->type) {
    case OPTION_FLAG:
        add_flag(json);
        break;
    case OPTION_INT:
    case OPTION_REAL:
        add_keywords(json, spec->type == OPTION_INT
                               ? "'type':['integer','string'],'pattern':'" NUMBER "$'"
                               : "'type':['number','string'],'pattern':'" NUMBER "%?$'");
        json_number(json, "minimum", spec->least);
        if (spec->most != 0)
            json_number(json, "maximum", spec->most);
        break;
    case OPTION_DURATION:
        add_keywords(json, "'type':['number','string']," DURATION);
        break;
    case OPTION_TEXT:
        add_keywords(json, "'type':[" SCALAR "]");
        break;
    case OPTION_CHOICE:
        add_keywords(json, "'type':['string']");
        add_choices(json, spec->choices, false);
        break;
    case OPTION_LIST:
    case OPTION_TEXTS:
        if (!spec->choices) {
            add_keywords(json, "'type':[" SCALAR ",'array'],'items':{'type':[" SCALAR "]}");
            break;
        }
        add_keywords(json, "'type':['string','array']");
        add_choices(json, spec->choices, true);
        open_with(json, "items", "'type':['string']");
        add_choices(json, spec->choices, false);
        json_close_object(json);
        break;
    }
    json_close_object(json);
}

/* As patterns, the names may have _ for -, which editors then accept without offering it. */
static void add_table(struct json *json, const struct option_table *table,
                      const struct option_table *hiding, bool as_patterns)
{
    for (size_t i = 0; table && i < table->count; i++) {
        const struct option_spec *spec = &table->specs[i];
        struct strlist parts = {0};
        strlist_split(&parts, spec->name, strlen(spec->name), '-');
        char *loose = strlist_join(&parts, "[-_]");
        char *pattern = xformat("^%s$", loose);
        if (!options_find(hiding, spec->name) && (!as_patterns || parts.count > 1))
            add_option(json, as_patterns ? pattern : spec->name, spec);
        free(pattern);
        free(loose);
        strlist_free(&parts);
    }
}

/* A lone rule may stand for a list of one. */
static void add_rules(struct json *json)
{
    open_with(json, "rules",
              "'description':'thresholds and limits for some of the series',"
              "'type':['array','object','null'],'additionalProperties':false");
    json_open_object(json, "properties");
    add_table(json, &rule_settings_table, NULL, false);
    json_close_object(json);
    open_with(json, "items", "'type':['object'],'additionalProperties':false");
    json_open_object(json, "properties");
    add_table(json, &rule_settings_table, NULL, false);
    json_close_object(json);
    json_close_object(json);
    json_close_object(json);
}

static void add_options(struct json *json, const struct option_table *own,
                        const struct option_table *shared)
{
    add_keywords(json, "'type':['object','null'],'additionalProperties':false");
    for (int as_patterns = 0; as_patterns <= 1; as_patterns++) {
        json_open_object(json, as_patterns ? "patternProperties" : "properties");
        add_table(json, own, NULL, as_patterns);
        add_table(json, shared, own, as_patterns);
        if (own == &gate_settings_table && !as_patterns)
            add_rules(json);
        json_close_object(json);
    }
}

/* A plug-in's name, or a map from names to options. */
static void define_plugin(struct json *json, enum plugin_kind kind,
                          const struct option_table *shared)
{
    const struct plugin *const *plugins = plugin_registry.plugins[kind];
    json_open_object(json, plugin_kind_name(kind));
    json_open_array(json, "anyOf");
    json_open_object(json, NULL);
    json_open_array(json, "enum");
    for (size_t i = 0; plugins[i]; i++)
        json_text(json, NULL, plugins[i]->name);
    json_close_array(json);
    json_close_object(json);
    open_with(json, NULL, "'type':['object'],'additionalProperties':false");
    json_open_object(json, "properties");
    for (size_t i = 0; plugins[i]; i++) {
        json_open_object(json, plugins[i]->name);
        json_text(json, "description", plugins[i]->summary);
        add_options(json, plugins[i]->options, shared);
        json_close_object(json);
    }
    json_close_object(json);
    json_close_object(json);
    json_close_array(json);
    json_close_object(json);
}

#define PLUGIN(kind) "{'$ref':'#/definitions/" kind "'}"
#define PLUGINS(kind, limits)                                    \
    "'anyOf':[" PLUGIN(kind) ",{'type':['array','null']," limits \
                             ",'items':{'maxProperties':1,'allOf':[" PLUGIN(kind) "]}}]"
#define SIZE "'minimum':0,'pattern':'^ *[+0-9][-+0-9_.eE* ]*$'"

/* The part of each shape that no table supplies. */
static const char *const shapes[SHAPE_COUNT] = {
    [SHAPE_TEXT] = TEXT,
    [SHAPE_NUMBER] = "'type':['number','string'],'minimum':0,'pattern':'" NUMBER "$'",
    [SHAPE_DURATION] = "'type':['number','string','null']," DURATION,
    [SHAPE_COMMAND] = "'type':[" SCALAR ",'array','null'],'items':{" TEXT "}",
    [SHAPE_PATHS] = "'type':[" SCALAR ",'array','null']," RELATIVE ","
                    "'items':{'type':[" SCALAR "]," RELATIVE "}",
    [SHAPE_INPUT] =
        "'type':[" SCALAR ",'array','null'],'items':{'type':[" SCALAR ",'null','object'],"
        "'minProperties':1,'maxProperties':1,'additionalProperties':{" TEXT "},"
        "'propertyNames':{'pattern':'^(repeat|file|repeat-file)$'}}",
    [SHAPE_HUNT] = "'type':['object','null']",
    [SHAPE_CTEST] = "'type':['object','null']",
    [SHAPE_ENV] = "'type':['object','null'],"
                  "'propertyNames':{'pattern':'(?!^(root|size)$)" NAME "'},"
                  "'additionalProperties':{" TEXT "}",
    [SHAPE_MATRIX] = "'type':['object','null'],'propertyNames':{'pattern':'(?!^root$)" NAME "'}",
    [SHAPE_JOBS] = "'type':['object','array','null'],'maxItems':0,"
                   "'propertyNames':{'pattern':'^[^\\\\[\\\\]]+$'}",
    [SHAPE_COLLECTORS] = PLUGINS("collector", "'minItems':1,'uniqueItems':true"),
    [SHAPE_POSTPROCESSORS] = PLUGINS("postprocessor", "'minItems':0,'uniqueItems':false"),
};

static void add_keys(struct json *json, const struct schema *schema);

/* Opens the schema of a value that may also be a range. */
static void open_range(struct json *json, const char *key, const char *keywords)
{
    open_with(json, key, keywords);
    add_keys(json, &schema_range);
    add_keywords(json, "'required':['from','to'],"
                       "'not':{'type':['object'],'required':['times','step']}");
}

static void add_matrix(struct json *json)
{
    json_open_object(json, "properties");
    open_range(json, "size", "'type':['integer','string','object','array'],'minItems':1," SIZE);
    json_text(json, "description", "the x axis: a number, a list, or a range such as 1000..64000");
    open_range(json, "items", "'type':['integer','string','object']," SIZE);
    json_close_object(json);
    json_close_object(json);
    json_close_object(json);
    open_range(json, "additionalProperties",
               "'type':[" SCALAR ",'object','array'],'minItems':1,'items':{" TEXT "}");
    json_close_object(json);
}

static void add_jobs(struct json *json)
{
    open_with(json, "additionalProperties",
              "'type':['object'],'anyOf':[{'required':['command']},{'required':['collectors']}]");
    add_keys(json, &schema_job);
    json_close_object(json);
}

static void add_keys(struct json *json, const struct schema *schema)
{
    json_bool(json, "additionalProperties", false);
    json_open_object(json, "properties");
    for (size_t i = 0; i < schema->count; i++) {
        const struct schema_key *key = &schema->keys[i];
        json_open_object(json, key->name);
        json_text(json, "description", key->help);
        if (shapes[key->shape])
            add_keywords(json, shapes[key->shape]);
        if (key->shape == SHAPE_FLAG)
            add_flag(json);
        else if (key->shape == SHAPE_MATRIX)
            add_matrix(json);
        else if (key->shape == SHAPE_HUNT)
            add_keys(json, &schema_hunt);
        else if (key->shape == SHAPE_CTEST)
            add_keys(json, &schema_ctest);
        else if (key->shape == SHAPE_JOBS)
            add_jobs(json);
        else if (key->shape == SHAPE_CHECK)
            add_options(json, &gate_settings_table, NULL);
        json_close_object(json);
    }
    json_close_object(json);
}

void json_schema_add(struct buffer *out)
{
    struct json json = {.out = out};
    json_open_object(&json, NULL);
    json_text(&json, "$schema", "http://json-schema.org/draft-07/schema#");
    json_text(&json, "title", "perf's .perf/config.yml");
    add_keywords(&json, "'type':['object','null'],'patternProperties':{'^(x-|\\\\.)':true}");
    add_keys(&json, &schema_top);
    json_open_object(&json, "definitions");
    define_plugin(&json, PLUGIN_COLLECTOR, &repeat_settings_table);
    define_plugin(&json, PLUGIN_POSTPROCESSOR, NULL);
    json_close_object(&json);
    json_close_object(&json);
    buffer_add_char(out, '\n');
}
