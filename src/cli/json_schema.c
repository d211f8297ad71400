#include "cli/json_schema.h"

#include <ctype.h>
#include <stdlib.h>

#include "cli/command.h"
#include "config/schema.h"
#include "plugin/collector.h"
#include "policy/gate.h"
#include "util/text.h"

/* perf reads every value as text, so what YAML takes for a number may also be a string. */
#define NUMBER "^ *[-+]?[0-9.][0-9_.]*([eE][-+]?[0-9]+)? *"
#define NAME "^[A-Za-z_][A-Za-z0-9_]*$"
#define SCALAR "string number boolean"

/* Adds keywords to the schema that is open. */
typedef void shape_writer(struct json *json);

static void add_words(struct json *json, const char *key, const char *words)
{
    struct strlist list = {0};
    strlist_split(&list, words, strlen(words), ' ');
    json_strings(json, key, &list);
    strlist_free(&list);
}

static void open_typed(struct json *json, const char *key, const char *types)
{
    json_open_object(json, key);
    add_words(json, "type", types);
}

static void add_shape(struct json *json, const char *key, shape_writer *write)
{
    json_open_object(json, key);
    write(json);
    json_close_object(json);
}

static void add_required(struct json *json, const char *key, const char *names)
{
    json_open_object(json, key);
    add_words(json, "required", names);
    json_close_object(json);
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

static void write_scalar(struct json *json)
{
    add_words(json, "type", SCALAR);
}

static void write_text(struct json *json)
{
    add_words(json, "type", SCALAR " null");
}

static void write_number(struct json *json)
{
    add_words(json, "type", "number string");
    json_int(json, "minimum", 0);
    json_text(json, "pattern", NUMBER "$");
}

static void write_flag(struct json *json)
{
    add_words(json, "type", "boolean integer string");
    json_int(json, "minimum", 0);
    json_int(json, "maximum", 1);
    add_choices(json,
                (const char *const[]){"true", "false", "yes", "no", "on", "off", "0", "1", NULL},
                false);
}

static void add_duration(struct json *json, const char *types)
{
    add_words(json, "type", types);
    json_int(json, "exclusiveMinimum", 0);
    json_text(json, "pattern", NUMBER "([nNuUµmM]?[sS]|[sS][eE][cC]|[mM]([iI][nN])?|[hH])?$");
}

static void write_duration(struct json *json)
{
    add_duration(json, "number string null");
}

static void write_command(struct json *json)
{
    add_words(json, "type", SCALAR " array null");
    add_shape(json, "items", write_text);
}

static void write_path(struct json *json)
{
    write_scalar(json);
    json_text(json, "pattern", "^[^/]");
}

static void write_paths(struct json *json)
{
    add_words(json, "type", SCALAR " array null");
    json_text(json, "pattern", "^[^/]");
    add_shape(json, "items", write_path);
}

static void add_key_pattern(struct json *json, const char *pattern)
{
    json_open_object(json, "propertyNames");
    json_text(json, "pattern", pattern);
    json_close_object(json);
}

static void write_env(struct json *json)
{
    add_words(json, "type", "object null");
    add_key_pattern(json, "(?!^(root|size)$)" NAME);
    add_shape(json, "additionalProperties", write_text);
}

static void add_option(struct json *json, const char *key, const struct option_spec *spec)
{
    json_open_object(json, key);
    json_text(json, "description", spec->help);
    switch (spec->type) {
    case OPTION_FLAG:
        write_flag(json);
        break;
    case OPTION_INT:
    case OPTION_REAL:
        add_words(json, "type", spec->type == OPTION_INT ? "integer string" : "number string");
        json_text(json, "pattern", spec->type == OPTION_INT ? NUMBER "$" : NUMBER "%?$");
        json_number(json, "minimum", spec->least);
        if (spec->most != 0)
            json_number(json, "maximum", spec->most);
        break;
    case OPTION_DURATION:
        add_duration(json, "number string");
        break;
    case OPTION_TEXT:
        write_scalar(json);
        break;
    case OPTION_CHOICE:
        add_words(json, "type", "string");
        add_choices(json, spec->choices, false);
        break;
    case OPTION_LIST:
    case OPTION_TEXTS:
        add_words(json, "type", spec->choices ? "string array" : SCALAR " array");
        if (spec->choices)
            add_choices(json, spec->choices, true);
        open_typed(json, "items", spec->choices ? "string" : SCALAR);
        if (spec->choices)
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

static void add_options(struct json *json, const struct option_table *own,
                        const struct option_table *shared)
{
    add_words(json, "type", "object null");
    json_bool(json, "additionalProperties", false);
    for (int as_patterns = 0; as_patterns <= 1; as_patterns++) {
        json_open_object(json, as_patterns ? "patternProperties" : "properties");
        add_table(json, own, NULL, as_patterns);
        add_table(json, shared, own, as_patterns);
        json_close_object(json);
    }
}

static void write_check(struct json *json)
{
    add_options(json, &gate_settings_table, NULL);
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
    open_typed(json, NULL, "object");
    json_bool(json, "additionalProperties", false);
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

static void add_reference(struct json *json, const char *name)
{
    char *target = xformat("#/definitions/%s", name);
    json_open_object(json, NULL);
    json_text(json, "$ref", target);
    json_close_object(json);
    free(target);
}

static void add_plugins(struct json *json, enum plugin_kind kind)
{
    json_open_array(json, "anyOf");
    add_reference(json, plugin_kind_name(kind));
    open_typed(json, NULL, "array null");
    json_int(json, "minItems", kind == PLUGIN_COLLECTOR);
    json_bool(json, "uniqueItems", kind == PLUGIN_COLLECTOR);
    json_open_object(json, "items");
    json_int(json, "maxProperties", 1);
    json_open_array(json, "allOf");
    add_reference(json, plugin_kind_name(kind));
    json_close_array(json);
    json_close_object(json);
    json_close_object(json);
    json_close_array(json);
}

static void write_collectors(struct json *json)
{
    add_plugins(json, PLUGIN_COLLECTOR);
}

static void write_postprocessors(struct json *json)
{
    add_plugins(json, PLUGIN_POSTPROCESSOR);
}

static void add_keys(struct json *json, const struct schema *schema);

static void add_range(struct json *json)
{
    add_keys(json, &schema_range);
    add_words(json, "required", "from to");
    open_typed(json, "not", "object");
    add_words(json, "required", "times step");
    json_close_object(json);
}

static void add_size(struct json *json, const char *types)
{
    add_words(json, "type", types);
    json_int(json, "minimum", 0);
    json_text(json, "pattern", "^ *[+0-9][-+0-9_.eE* ]*$");
    add_range(json);
}

static void write_matrix(struct json *json)
{
    add_words(json, "type", "object null");
    add_key_pattern(json, "(?!^root$)" NAME);
    json_open_object(json, "properties");
    json_open_object(json, "size");
    json_text(json, "description", "the x axis: a number, a list, or a range such as 1000..64000");
    add_size(json, "integer string object array");
    json_int(json, "minItems", 1);
    json_open_object(json, "items");
    add_size(json, "integer string object");
    json_close_object(json);
    json_close_object(json);
    json_close_object(json);
    open_typed(json, "additionalProperties", SCALAR " object array");
    json_int(json, "minItems", 1);
    add_shape(json, "items", write_text);
    add_range(json);
    json_close_object(json);
}

static void write_jobs(struct json *json)
{
    add_words(json, "type", "object array null");
    json_int(json, "maxItems", 0);
    add_key_pattern(json, "^[^\\[\\]]+$");
    open_typed(json, "additionalProperties", "object");
    add_keys(json, &schema_job);
    json_open_array(json, "anyOf");
    add_required(json, NULL, "command");
    add_required(json, NULL, "collectors");
    json_close_array(json);
    json_close_object(json);
}

static void add_keys(struct json *json, const struct schema *schema)
{
    static shape_writer *const writers[SHAPE_COUNT] = {
        [SHAPE_TEXT] = write_text,
        [SHAPE_NUMBER] = write_number,
        [SHAPE_FLAG] = write_flag,
        [SHAPE_DURATION] = write_duration,
        [SHAPE_COMMAND] = write_command,
        [SHAPE_PATHS] = write_paths,
        [SHAPE_ENV] = write_env,
        [SHAPE_MATRIX] = write_matrix,
        [SHAPE_JOBS] = write_jobs,
        [SHAPE_COLLECTORS] = write_collectors,
        [SHAPE_POSTPROCESSORS] = write_postprocessors,
        [SHAPE_CHECK] = write_check,
    };
    json_bool(json, "additionalProperties", false);
    json_open_object(json, "properties");
    for (size_t i = 0; i < schema->count; i++) {
        json_open_object(json, schema->keys[i].name);
        json_text(json, "description", schema->keys[i].help);
        writers[schema->keys[i].shape](json);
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
    add_words(&json, "type", "object null");
    add_keys(&json, &schema_top);
    json_open_object(&json, "patternProperties");
    json_bool(&json, "^(x-|\\.)", true);
    json_close_object(&json);
    json_open_object(&json, "definitions");
    define_plugin(&json, PLUGIN_COLLECTOR, &repeat_settings_table);
    define_plugin(&json, PLUGIN_POSTPROCESSOR, NULL);
    json_close_object(&json);
    json_close_object(&json);
    buffer_add_char(out, '\n');
}
