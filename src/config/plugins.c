/* A job's collectors and postprocessors, and their options. */
#include <stdlib.h>

#include "config/schema.h"
#include "util/text.h"

static int read_option(struct config_plugin *plugin, const struct entry *entry)
{
    const struct node *value = entry->value;
    struct config_option *option =
        ARRAY_PUSH(plugin->options, plugin->option_count, plugin->option_capacity);
    *option = (struct config_option){xstrdup(entry->key->text), .is_list = value->kind == NODE_LIST,
                                     .line = entry->key->line};
    if (strchr(option->key, ':'))
        return node_error(entry->key, "put a space after the colon in '%s'", option->key);
    for (size_t i = 0; i < node_item_count(value); i++) {
        const struct node *item = node_item(value, i);
        if (item->kind != NODE_TEXT || (item->is_plain && !*item->text))
            return node_mismatch(item, option->key, "a value or a list of values");
        strlist_add(&option->values, item->text);
    }
    return 0;
}

/* `options` may be NULL, here and below. */
static int add_options(struct config_plugins *plugins, const char *name, size_t line,
                       const struct node *options)
{
    struct config_plugin *plugin = ARRAY_PUSH(plugins->items, plugins->count, plugins->capacity);
    *plugin = (struct config_plugin){xstrdup(name), line};
    for (size_t i = 0; options && i < options->count; i++)
        if (read_option(plugin, &options->entries[i]) < 0)
            return ERROR_FAILED;
    return 0;
}

static int add_plugin(struct config_plugins *plugins, const struct node *name,
                      const struct node *options, const char *key)
{
    if (name->kind != NODE_TEXT || !*name->text || strpbrk(name->text, ", "))
        return node_mismatch(name, key, "a name, a list such as [a, b], or a map of names");
    if (schema_has(&schema_job, name->text))
        return node_error(name, "'%s' belongs in the job itself, indented like '%s'", name->text,
                          key);
    if (options && options->kind != NODE_MAP && !node_is_null(options))
        return node_error(name,
                          "'%s' in '%s' must have a map of options; if it is an option "
                          "itself, indent it under the name that it is for",
                          name->text, key);
    return add_options(plugins, name->text, name->line, options);
}

static int add_item(struct config_plugins *plugins, const struct node *item, const char *key)
{
    if (item->kind != NODE_MAP)
        return add_plugin(plugins, item, NULL, key);
    for (size_t i = 0; i < item->count; i++)
        if (add_plugin(plugins, item->entries[i].key, item->entries[i].value, key) < 0)
            return ERROR_FAILED;
    return 0;
}

static int read_plugins(struct config_plugins *plugins, const struct node *value, const char *key)
{
    plugins->is_given = !node_is_null(value);
    for (size_t i = 0; plugins->is_given && i < node_item_count(value); i++) {
        const struct node *item = node_item(value, i);
        if (item != value && item->kind == NODE_MAP && item->count > 1)
            return node_error(item->entries[1].key,
                              "an item of '%s' has one name; indent '%s' further if it is an "
                              "option of '%s', or give it a '-' of its own",
                              key, item->entries[1].key->text, item->entries[0].key->text);
        if (add_item(plugins, item, key) < 0)
            return ERROR_FAILED;
    }
    return 0;
}

int schema_read_collectors(struct reading *reading, const struct node *value)
{
    struct config_plugins *collectors = &reading->job->collectors;
    if (read_plugins(collectors, value, "collectors") < 0)
        return ERROR_FAILED;
    if (collectors->is_given && !collectors->count)
        return node_error(value,
                          "'collectors' is empty; name one, or remove the key to get 'time'");
    struct names seen = {0};
    int result = 0;
    for (size_t i = 0; i < collectors->count && !result; i++) {
        const struct config_plugin *collector = &collectors->items[i];
        if (names_intern(&seen, collector->name) != i)
            result = error_set("%s:%zu: the collector '%s' is given twice; remove one, or move it "
                               "to another job",
                               value->path, collector->line, collector->name);
    }
    names_free(&seen);
    return result;
}

int schema_read_postprocessors(struct reading *reading, const struct node *value)
{
    return read_plugins(&reading->job->postprocessors, value, "postprocessors");
}

static int read_rules(struct config_plugins *check, const struct node *rules)
{
    for (size_t i = 0; !node_is_null(rules) && i < node_item_count(rules); i++) {
        const struct node *rule = node_item(rules, i);
        if (rule->kind != NODE_MAP)
            return node_mismatch(rule, "rules",
                                 "a list of maps such as {metric: wall, threshold: 20%}");
        if (add_options(check, "rules", rule->line, rule) < 0)
            return ERROR_FAILED;
    }
    return 0;
}

/* The job's own options become the first item, and each rule a further one. */
int schema_read_check(struct reading *reading, const struct node *value)
{
    struct config_plugins *check = &reading->job->check;
    if (value->kind != NODE_MAP && !node_is_null(value))
        return node_mismatch(value, "check", "a map such as {threshold: 5%, budget: 30s}");
    int result = add_options(check, "check", value->line, NULL);
    for (size_t i = 0; i < value->count && !result; i++) {
        const struct entry *entry = &value->entries[i];
        if (text_distance(entry->key->text, "rules") == 1)
            return node_error(entry->key, "unknown option '%s' of 'check'; did you mean 'rules'?",
                              entry->key->text);
        result = text_equal(entry->key->text, "rules") ? read_rules(check, entry->value)
                                                       : read_option(check->items, entry);
    }
    return result;
}

void schema_free_plugins(struct config_plugins *plugins)
{
    for (size_t i = 0; i < plugins->count; i++) {
        struct config_plugin *plugin = &plugins->items[i];
        for (size_t j = 0; j < plugin->option_count; j++) {
            free(plugin->options[j].key);
            strlist_free(&plugin->options[j].values);
        }
        free(plugin->options);
        free(plugin->name);
    }
    free(plugins->items);
}

static int set_option(struct options *target, const struct option_spec *spec,
                      const struct config_option *option)
{
    if (!option->is_list)
        return options_set(target, spec, option->values.items[0]);
    if (spec->type != OPTION_LIST && spec->type != OPTION_TEXTS)
        return error_set("expected one value, not a list");
    /* An empty list still replaces the default. */
    if (!option->values.count && spec->type == OPTION_LIST)
        return options_set(target, spec, "");
    for (size_t i = 0; i < option->values.count; i++)
        if (options_add_item(target, spec, option->values.items[i]) < 0)
            return ERROR_FAILED;
    return 0;
}

static int refuse_option(struct options *const *targets, size_t target_count,
                         const struct config_plugin *plugin, const char *key)
{
    if (schema_has(&schema_job, key))
        return error_set("unknown option '%s' of '%s'; it belongs in the job itself", key,
                         plugin->name);
    struct strlist names = {0};
    for (size_t i = 0; i < target_count; i++)
        options_list_names(&names, targets[i]->table);
    char *hint = text_suggest(key, strlist_array(&names));
    error_record("unknown option '%s' of '%s'; %s", key, plugin->name, hint);
    free(hint);
    strlist_free(&names);
    return ERROR_FAILED;
}

static int apply_option(struct options *const *targets, size_t target_count,
                        const struct config_plugin *plugin, const struct config_option *option)
{
    for (size_t i = 0; i < target_count; i++) {
        const struct option_spec *spec = options_find(targets[i]->table, option->key);
        if (!spec)
            continue;
        for (const struct config_option *other = plugin->options; other < option; other++)
            if (options_find(targets[i]->table, other->key) == spec)
                return error_set("'%s' repeats '%s' of line %zu; remove one", option->key,
                                 other->key, other->line);
        if (set_option(targets[i], spec, option) < 0)
            return error_prefix("'%s' of '%s'", option->key, plugin->name);
        return 0;
    }
    return refuse_option(targets, target_count, plugin, option->key);
}

int config_apply_options(struct options *const *targets, size_t target_count,
                         const struct config *config, const struct config_plugin *plugin)
{
    for (size_t i = 0; i < plugin->option_count; i++)
        if (apply_option(targets, target_count, plugin, &plugin->options[i]) < 0)
            return error_prefix("%s:%zu", config->path, plugin->options[i].line);
    return 0;
}
