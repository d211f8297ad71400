#include "cli/help.h"

#include <stdlib.h>

#include "cli/arguments.h"
#include "util/error.h"
#include "util/table.h"
#include "util/text.h"

extern const struct command help_command;
extern const char embedded_docs_config_md[];

struct help_options {
    bool version;
};

static void add_options(struct buffer *out, const char *heading, const struct option_table *table)
{
    if (!table)
        return;
    buffer_printf(out, "\n%s:\n", heading);
    options_add_help(out, table);
}

static void add_shared_options(struct buffer *out, const struct command_plugin *plugin)
{
    char *heading = xformat("Options of every %s", plugin_kind_name(plugin->kind));
    add_options(out, heading, plugin->settings);
    free(heading);
}

static void add_row(struct table *rows, const char *name, const char *summary)
{
    table_add(rows, STYLE_PLAIN, name);
    table_add(rows, STYLE_PLAIN, summary);
    table_end_row(rows);
}

static void add_plugins(struct buffer *out, enum plugin_kind kind)
{
    struct table rows = {.indent = 2};
    buffer_printf(out, "\nThe %ss:\n", plugin_kind_name(kind));
    for (const struct plugin *const *plugin = plugin_registry.plugins[kind]; *plugin; plugin++)
        add_row(&rows, (*plugin)->name, (*plugin)->summary);
    table_render(out, &rows);
}

static void add_overview(struct buffer *out)
{
    struct table rows = {.indent = 2};
    buffer_add_text(out, "usage: perf [-C FOLDER] COMMAND [ARGUMENTS]\n\n"
                         "The performance history of a git repository. Start with 'perf init'.\n\n"
                         "The commands:\n");
    for (const struct command *const *command = commands; *command; command++)
        if ((*command)->summary)
            add_row(&rows, (*command)->name, (*command)->summary);
    table_render(out, &rows);
    for (enum plugin_kind kind = 0; kind < PLUGIN_KIND_COUNT; kind++)
        add_plugins(out, kind);
    buffer_add_text(
        out, "\n'perf help NAME' explains any of these, and 'perf help config' the config file.\n"
             "Exit codes: 0 fine, 1 a regression, 2 an error, 3 no verdict.\n"
             "Linux perf's commands (stat, record, ...) go to the next perf on PATH.\n");
}

static void add_command(struct buffer *out, const struct command *command)
{
    const char *usage = command->usage;
    for (const char *lead = "usage:"; *usage; lead = "   or:") {
        const size_t length = strcspn(usage, "\n");
        buffer_printf(out, "%s perf %s %.*s\n", lead, command->name, (int)length, usage);
        usage += length + (usage[length] == '\n');
    }
    buffer_printf(out, "\n%s", command->description);
    add_options(out, "Options", command->options);
    add_options(out, "Options for the verdict, which are also keys under a job's 'check:'",
                command->gate_options);
    if (command->plugin)
        add_shared_options(out, command->plugin);
    add_options(out, "Options of every command", &output_settings_table);
    if (command->plugin)
        add_plugins(out, command->plugin->kind);
}

static void add_plugin(struct buffer *out, const struct plugin *plugin, enum plugin_kind kind)
{
    const struct command *user = command_for_plugins(kind);
    buffer_printf(out, "The %s %s: %s\n", plugin->name, plugin_kind_name(kind), plugin->summary);
    buffer_printf(out, "usage: perf %s %s [OPTIONS] ...\n", user->name, plugin->name);
    buffer_printf(out, "\n%s", plugin->description);
    buffer_trim(out);
    buffer_add_char(out, '\n');
    add_options(out,
                kind == PLUGIN_VIEW ? "Options" : "Options, which are also its keys in the config",
                plugin->options);
    add_shared_options(out, user->plugin);
}

/* The pages that Markdown's links lead to mean nothing in a terminal. */
static void add_without_links(struct buffer *out, const char *page)
{
    for (const char *middle; (middle = strstr(page, "]("));) {
        const char *start = memrchr(page, '[', (size_t)(middle - page));
        const char *end = strchr(middle, ')');
        if (!start || !end)
            break;
        buffer_printf(out, "%.*s%.*s", (int)(start - page), page, (int)(middle - start - 1),
                      start + 1);
        page = end + 1;
    }
    buffer_add_text(out, page);
}

/* A name may be both a command and a plug-in; both are then shown. */
static int add_topic(struct buffer *out, const char *topic)
{
    struct strlist topics = {0};
    if (text_equal(topic, "config"))
        add_without_links(out, embedded_docs_config_md);
    if (command_find(topic))
        add_command(out, command_find(topic));
    strlist_add(&topics, "config");
    command_list_names(&topics);
    for (enum plugin_kind kind = 0; kind < PLUGIN_KIND_COUNT; kind++) {
        const struct plugin *plugin = plugin_find(&plugin_registry, kind, topic);
        plugin_list_names(&topics, &plugin_registry, kind);
        if (plugin) {
            buffer_add_text(out, out->length ? "\n" : "");
            add_plugin(out, plugin, kind);
        }
    }
    char *hint = text_suggest(topic, strlist_array(&topics));
    const int result = out->length ? 0 : error_set("there is no help on '%s'; %s", topic, hint);
    free(hint);
    strlist_free(&topics);
    return result;
}

static int print_text(struct output *output, const char *key, struct buffer *text)
{
    if (output->is_json) {
        json_open_object(&output->json, NULL);
        json_text(&output->json, key, buffer_text(text));
        json_close_object(&output->json);
    } else {
        buffer_add_text(&output->text, buffer_text(text));
    }
    buffer_free(text);
    return EXIT_FINE;
}

static int run_help(struct invocation *invocation)
{
    const struct help_options *options = invocation->options.values;
    const char *topic = invocation_word(invocation, 0, NULL);
    struct buffer text = {0};
    if (options->version) {
        buffer_add_text(&text, invocation->output.is_json ? PERF_VERSION
                                                          : "perf " PERF_VERSION
                                                            " (perf-history)\n");
        return print_text(&invocation->output, "version", &text);
    }
    if (!topic)
        add_overview(&text);
    else if (add_topic(&text, topic) < 0)
        return ERROR_FAILED;
    if (topic)
        output_start_pager(&invocation->output);
    return print_text(&invocation->output, "help", &text);
}

int help_print_for(struct invocation *invocation)
{
    struct buffer text = {0};
    if (invocation->command == &help_command)
        return run_help(invocation);
    if (invocation->names_plugin)
        add_plugin(&text, invocation->plugin, invocation->command->plugin->kind);
    else
        add_command(&text, invocation->command);
    return print_text(&invocation->output, "help", &text);
}

static const struct option_spec specs[] = {
    {"version", OPTION_FLAG, offsetof(struct help_options, version),
     .help = "print the version instead"},
};
static const struct option_table table = OPTION_TABLE(specs, struct help_options);

const struct command help_command = {
    .name = "help",
    .usage = "[TOPIC]",
    .summary = "explain a command, a plug-in or the config",
    .description = "TOPIC is the name of a command or a plug-in, or 'config'.\n",
    .options = &table,
    .most_words = 1,
    .run = run_help,
};
