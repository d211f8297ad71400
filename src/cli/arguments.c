#include "cli/arguments.h"

#include <ctype.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/text.h"

enum { TABLES = 5 };

/* An argument that starts with a dash, taken apart. */
struct flag {
    char name[64];
    char letter;
    const char *value; /* if the argument itself holds it */
};

static bool read_flag(struct flag *out, const char *const *arguments)
{
    const char *argument = arguments[0];
    *out = (struct flag){0};
    if (argument[0] != '-' || !argument[1])
        return false;
    if (argument[1] == '-') {
        const size_t length = strcspn(argument + 2, "=");
        memcpy(out->name, argument + 2,
               length < sizeof(out->name) ? length : sizeof(out->name) - 1);
        out->value = argument[2 + length] ? argument + 3 + length : NULL;
    } else if (isdigit((unsigned char)argument[1])) {
        *out = (struct flag){.letter = 'n', .value = argument + 1}; /* as in `git log -5` */
    } else {
        *out = (struct flag){.letter = argument[1], .value = argument[2] ? argument + 2 : NULL};
    }
    /* git's two short forms for colour */
    if (!out->value &&
        ((text_equal(out->name, "color") && !output_is_colour_choice(arguments[1])) ||
         text_equal(out->name, "no-color")))
        *out = (struct flag){.name = "color", .value = *out->name == 'n' ? "never" : "always"};
    return true;
}

static const struct option_spec *find_spec(const struct option_table *table,
                                           const struct flag *flag)
{
    for (size_t i = 0; table && flag->letter && i < table->count; i++)
        if (table->specs[i].letter == flag->letter)
            return &table->specs[i];
    const struct option_spec *spec = flag->letter ? NULL : options_find(table, flag->name);
    /* So that one name works for every command that reads a file. */
    if (!spec && text_equal(flag->name, "input-format") && options_find(table, "columns"))
        return options_find(table, "format");
    return spec;
}

static bool takes_value(const struct option_table *table, const struct flag *flag)
{
    const struct option_spec *spec = find_spec(table, flag);
    return spec && spec->type != OPTION_FLAG && !flag->value;
}

static bool is_plugin_name_at(const struct command *command, const char *const *arguments,
                              size_t at, const struct plugin *plugin)
{
    struct flag before;
    return !at || !read_flag(&before, &arguments[at - 1]) ||
           !(takes_value(command->options, &before) ||
             takes_value(command->gate_options, &before) ||
             takes_value(command->plugin->settings, &before) ||
             takes_value(plugin->options, &before) || takes_value(&output_settings_table, &before));
}

/* A collector's name comes before the revision, and any other plug-in's after it. */
static const char *const *find_plugin(struct invocation *out, const char *const *arguments)
{
    const struct command *command = out->command;
    const char *const *place = NULL;
    for (size_t i = 0; arguments[i] && !text_equal(arguments[i], "--"); i++) {
        const struct plugin *plugin =
            plugin_find(&plugin_registry, command->plugin->kind, arguments[i]);
        if (!plugin || !is_plugin_name_at(command, arguments, i, plugin) ||
            (place && (command->plugin->kind == PLUGIN_COLLECTOR ||
                       !is_plugin_name_at(command, arguments, i, out->plugin))))
            continue;
        out->plugin = plugin;
        place = &arguments[i];
    }
    out->names_plugin = place != NULL;
    if (!place && command->plugin->fallback)
        out->plugin =
            plugin_find(&plugin_registry, command->plugin->kind, command->plugin->fallback);
    return place;
}

static const struct plugin *find_owner(const struct command *command, const struct flag *flag)
{
    const struct plugin *const *plugin =
        command->plugin ? plugin_registry.plugins[command->plugin->kind] : NULL;
    while (plugin && *plugin && !find_spec((*plugin)->options, flag))
        plugin++;
    return plugin ? *plugin : NULL;
}

static int refuse_flag(const struct invocation *invocation, struct options *const targets[TABLES],
                       const struct flag *flag, const char *argument)
{
    const struct command *command = invocation->command;
    const struct plugin *owner = find_owner(command, flag);
    const int length = (int)strcspn(argument, "=");
    if (owner)
        return error_set("%.*s is an option of the %s '%s'; name that one to use it", length,
                         argument, plugin_kind_name(command->plugin->kind), owner->name);
    struct strlist names = {0};
    for (size_t i = 0; i < TABLES; i++)
        options_list_names(&names, targets[i]->table);
    const char *nearest =
        text_nearest(flag->letter ? argument + 1 : flag->name, strlist_array(&names));
    if (nearest)
        error_record("unknown option %.*s; did you mean --%s?", length, argument, nearest);
    else
        error_record("unknown option %.*s; 'perf %s --help' lists them", length, argument,
                     command->name);
    strlist_free(&names);
    return ERROR_FAILED;
}

/* Returns how many arguments it used. */
static int apply_flag(struct invocation *out, const struct flag *flag, const char *const *arguments)
{
    struct options *const targets[TABLES] = {&out->options, &out->gate_options,
                                             &out->plugin_options, &out->plugin_settings,
                                             &out->common};
    const char *negated = flag->value ? NULL : text_after(flag->name, "no-");
    /* Both collect and the complexity collector have --every: naming the collector decides. */
    const bool is_collectors = out->names_plugin &&
                               out->command->plugin->kind == PLUGIN_COLLECTOR &&
                               find_spec(out->plugin_options.table, flag);
    for (size_t i = 0; i < TABLES; i++) {
        if (is_collectors && targets[i] != &out->plugin_options)
            continue;
        const struct option_spec *spec = find_spec(targets[i]->table, flag);
        const struct option_spec *opposite =
            negated ? options_find(targets[i]->table, negated) : NULL;
        if (!spec && opposite && opposite->type == OPTION_FLAG)
            return options_set(targets[i], opposite, "false") < 0 ? ERROR_FAILED : 1;
        if (!spec)
            continue;
        const bool uses_next = takes_value(targets[i]->table, flag);
        const char *value = uses_next ? arguments[1] : flag->value ? flag->value : "true";
        if (!value || (uses_next && text_equal(value, "--")))
            return error_set("%s needs a value: --%s %s", arguments[0], spec->name,
                             spec->value_name);
        return options_set(targets[i], spec, value) < 0 ? error_prefix("--%s", spec->name)
                                                        : 1 + uses_next;
    }
    return refuse_flag(out, targets, flag, arguments[0]);
}

static int check_words(const struct invocation *invocation)
{
    const struct command *command = invocation->command;
    const struct strlist *words = &invocation->words;
    if (((const struct output_settings *)invocation->common.values)->help)
        return 0;
    if (words->count <= command->most_words)
        return 0;
    if (command->plugin && !invocation->names_plugin && words->count == command->most_words + 1) {
        const enum plugin_kind kind = command->plugin->kind;
        plugin_require(&plugin_registry, kind,
                       words->items[kind == PLUGIN_COLLECTOR ? 0 : words->count - 1]);
        return ERROR_FAILED;
    }
    return error_set("unexpected '%s'%s; see 'perf %s --help'", words->items[command->most_words],
                     command->takes_program ? " (a command to run goes after '--')" : "",
                     command->name);
}

int arguments_parse(struct invocation *out, const struct command *command,
                    const char *const *arguments)
{
    *out = (struct invocation){.command = command};
    const char *const *plugin_place = command->plugin ? find_plugin(out, arguments) : NULL;
    options_init(&out->common, &output_settings_table);
    options_init(&out->options, command->options);
    options_init(&out->gate_options, command->gate_options);
    options_init(&out->plugin_options, out->plugin ? out->plugin->options : NULL);
    options_init(&out->plugin_settings, command->plugin ? command->plugin->settings : NULL);
    while (*arguments) {
        struct flag flag;
        int used = 1;
        if (text_equal(*arguments, "--")) {
            strlist_add_array(command->takes_program ? &out->program : &out->words, arguments + 1);
            if (command->takes_program && !arguments[1])
                return error_set("a command must follow '--'");
            break;
        }
        if (read_flag(&flag, arguments))
            used = apply_flag(out, &flag, arguments);
        else if (arguments != plugin_place)
            strlist_add(&out->words, *arguments);
        if (used < 0)
            return used;
        arguments += used;
    }
    return check_words(out);
}

void invocation_free(struct invocation *invocation)
{
    project_free(&invocation->project);
    strlist_free(&invocation->words);
    strlist_free(&invocation->program);
    options_free(&invocation->common);
    options_free(&invocation->options);
    options_free(&invocation->gate_options);
    options_free(&invocation->plugin_options);
    options_free(&invocation->plugin_settings);
}

const struct option_spec *invocation_find_option(const struct invocation *invocation,
                                                 const char *argument)
{
    const struct option_table *const tables[TABLES] = {
        invocation->options.table, invocation->gate_options.table, invocation->plugin_options.table,
        invocation->plugin_settings.table, invocation->common.table};
    const struct option_spec *spec = NULL;
    struct flag flag;
    if (read_flag(&flag, (const char *const[]){argument, "auto"}))
        for (size_t i = 0; i < TABLES && !spec; i++)
            spec = find_spec(tables[i], &flag);
    return spec;
}

const char *invocation_word(const struct invocation *invocation, size_t index, const char *fallback)
{
    return index < invocation->words.count ? invocation->words.items[index] : fallback;
}
