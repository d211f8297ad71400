/* The build runs this command, so that what it installs follows the program's own tables. */
#include <ctype.h>
#include <stdlib.h>
#include <time.h>

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/json_schema.h"
#include "config/schema.h"
#include "plugin/collector.h"
#include "policy/rule.h"
#include "util/error.h"
#include "util/file.h"
#include "util/folder.h"
#include "util/number.h"
#include "util/text.h"

/* The manual pages, made from the tables of commands, plug-ins, options and config keys. */

/* Linux perf owns perf.1 and pages such as perf-help.1. */
#define PAGE "perf-history"

static void add_escaped(struct buffer *out, const char *text, size_t length)
{
    static const char special[] = "\\-'`~^\"";
    static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                          "\\(ti", "\\(ha", "\\(dq"};
    if (length && *text == '.')
        buffer_add_text(out, "\\&");
    for (const char *at = text; at < text + length;) {
        const uint32_t character = text_next_char(&at);
        const char *found = character < 0x80 ? strchr(special, (int)character) : NULL;
        if (found)
            buffer_add_text(out, escapes[found - special]);
        else if (character < 0x80)
            buffer_add_char(out, (char)character);
        else
            buffer_printf(out, "\\[u%04X]", character);
    }
}

static void add_text(struct buffer *out, const char *before, const char *text, const char *after)
{
    buffer_add_text(out, before);
    add_escaped(out, text, strlen(text));
    buffer_add_text(out, after);
}

/* Adds a line of running text, broken at spaces so that the source stays narrow. */
static void add_filled(struct buffer *out, const char *text, size_t length)
{
    enum { WIDTH = 40 };
    while (length) {
        size_t part = length < WIDTH ? length : WIDTH;
        while (part < length &&
               (text[part] != ' ' || text[part - 1] == ' ' || text[part + 1] == ' '))
            part++;
        add_escaped(out, text, part);
        buffer_add_char(out, '\n');
        part += part < length;
        text += part;
        length -= part;
    }
}

/* Paragraphs as `perf help` prints them. Indented lines are kept as they are. */
static void add_prose(struct buffer *out, const char *text)
{
    bool is_literal = false;
    bool follows_gap = false;
    while (*text) {
        const size_t length = strcspn(text, "\n");
        if (length) {
            const bool is_indented = *text == ' ';
            buffer_add_text(out, is_literal && (follows_gap || !is_indented) ? ".fi\n" : "");
            buffer_add_text(out, follows_gap ? ".PP\n" : "");
            buffer_add_text(out, is_indented && (follows_gap || !is_literal) ? ".nf\n" : "");
            is_literal = is_indented;
            if (is_literal) {
                add_escaped(out, text, length);
                buffer_add_char(out, '\n');
            } else {
                add_filled(out, text, length);
            }
        }
        follows_gap = !length;
        text += length + (text[length] == '\n');
    }
    buffer_add_text(out, is_literal ? ".fi\n" : "");
}

static void add_item(struct buffer *out, const char *name, const char *help)
{
    add_text(out, ".TP\n\\fB", name, "\\fR\n");
    add_filled(out, help, strlen(help));
}

static void add_options(struct buffer *out, const struct option_table *table, bool as_keys)
{
    for (size_t i = 0; table && i < table->count; i++) {
        const struct option_spec *spec = &table->specs[i];
        struct buffer flag = {0};
        struct buffer help = {0};
        options_explain(&flag, &help, spec);
        add_item(out, as_keys ? spec->name : buffer_text(&flag), buffer_text(&help));
        buffer_free(&help);
        buffer_free(&flag);
    }
}

/* The date is SOURCE_DATE_EPOCH's if that is set, for reproducible builds. */
static void begin_page(struct buffer *out, const char *name, int section, const char *summary)
{
    const char *epoch = getenv("SOURCE_DATE_EPOCH");
    int64_t seconds = 0;
    const time_t now = epoch && number_parse_int(&seconds, epoch) ? seconds : time(NULL);
    struct tm day = {0};
    gmtime_r(&now, &day);
    buffer_add_text(out, ".TH ");
    for (const char *at = name; *at; at++)
        buffer_add_char(out, (char)toupper((unsigned char)*at));
    buffer_printf(out, " %d %d-%02d-%02d \"" PAGE " " PERF_VERSION "\" Manual\n.nh\n.ad l\n",
                  section, day.tm_year + 1900, day.tm_mon + 1, day.tm_mday);
    add_text(out, ".SH NAME\n", name, " \\-\n");
    add_prose(out, summary);
}

static void add_overview(struct buffer *out)
{
    buffer_add_text(out, ".SH SYNOPSIS\n\\fBperf\\fR [\\-C FOLDER] COMMAND [ARGUMENTS]\n"
                         ".SH DESCRIPTION\n");
    add_prose(out, "perf measures a program at each commit, keeps the results, draws them, and\n"
                   "finds the commit that made it slower. To start:\n\n"
                   "    perf init --build make -- ./program\n    perf collect\n    perf log\n\n"
                   "It is also installed as " PAGE ". Linux perf's commands (stat, record, ...)\n"
                   "go to the next perf on PATH.\n");
    buffer_add_text(out, ".SH COMMANDS\nEach has a page, such as\n.BR perf\\-history\\-log (1).\n");
    for (const struct command *const *command = commands; *command; command++)
        if ((*command)->summary)
            add_item(out, (*command)->name, (*command)->summary);
    buffer_add_text(out, ".SH OPTIONS\n");
    add_item(out, "-C FOLDER", "run as if started in this folder; it goes before the command");
    add_item(out, "--version", "print the version");
    add_options(out, &output_settings_table, false);
    buffer_add_text(out, ".SH FILES\n");
    add_item(out, ".perf/config.yml", "what to build and measure; commit it");
    add_item(out, ".perf/store", "the profiles; perf push and perf pull share them");
    buffer_add_text(out, ".SH ENVIRONMENT\n");
    add_item(out, "PERF_HOOK", "0 keeps the hooks from queueing a commit");
    add_item(out, "PERF_MACHINE", "the machine's name, in place of one made from its hardware");
    add_item(out, "PERF_TURN", "with repository, other repositories may measure at the same time");
    add_item(out, "PERF_STORE", "where the store is");
    buffer_add_text(out, ".SH EXIT STATUS\n0 fine, 1 a regression, 2 an error, 3 no verdict.\n");
}

static void add_command(struct buffer *out, const struct command *command)
{
    struct strlist forms = {0};
    strlist_split(&forms, command->usage, strlen(command->usage), '\n');
    for (size_t i = 0; i < forms.count; i++) {
        add_text(out, i ? ".br\n\\fBperf " : ".SH SYNOPSIS\n\\fBperf ", command->name, "\\fR\n");
        add_prose(out, forms.items[i]);
    }
    strlist_free(&forms);
    buffer_add_text(out, ".SH DESCRIPTION\n");
    add_prose(out, command->description);
    buffer_add_text(out, ".SH OPTIONS\n");
    add_options(out, command->options, false);
    add_options(out, command->gate_options, false);
    add_options(out, command->plugin ? command->plugin->settings : NULL, false);
    add_options(out, &output_settings_table, false);
    if (!command->plugin)
        return;
    const enum plugin_kind kind = command->plugin->kind;
    buffer_printf(out,
                  ".SH PLUG\\-INS\nEach has options of its own; see\n"
                  ".BR perf\\-history\\-%ss (7).\n",
                  plugin_kind_name(kind));
    for (const struct plugin *const *plugin = plugin_registry.plugins[kind]; *plugin; plugin++)
        add_item(out, (*plugin)->name, (*plugin)->summary);
}

static void add_plugins(struct buffer *out, const struct command *user)
{
    const enum plugin_kind kind = user->plugin->kind;
    buffer_printf(out, ".SH DESCRIPTION\nName one to\n.BR perf\\-history\\-%s (1).\n%s", user->name,
                  kind == PLUGIN_VIEW ? "" : "Its options are also its keys in the config.\n");
    if (user->plugin->settings)
        buffer_printf(out, "Every %s takes:\n", plugin_kind_name(kind));
    add_options(out, user->plugin->settings, false);
    for (const struct plugin *const *plugin = plugin_registry.plugins[kind]; *plugin; plugin++) {
        add_text(out, ".SS ", (*plugin)->name, ": ");
        add_text(out, "", (*plugin)->summary, "\n");
        add_prose(out, (*plugin)->description);
        add_options(out, (*plugin)->options, false);
    }
}

static void add_keys(struct buffer *out, const char *heading, const struct schema *schema)
{
    buffer_printf(out, ".SS %s\n", heading);
    for (size_t i = 0; i < schema->count; i++)
        add_item(out, schema->keys[i].name, schema->keys[i].help);
}

static void add_config(struct buffer *out)
{
    buffer_add_text(out, ".SH DESCRIPTION\n");
    add_prose(out, "The YAML file .perf/config.yml is used for every commit, old ones included.\n"
                   "'perf collect --dry-run' checks it, and 'perf help config' explains\n"
                   "variables, quoting, anchors and limits.\n\n"
                   "    build: make\n    jobs:\n      sort:\n        command: ./sort $size\n"
                   "        matrix: {size: {from: 1000, to: 64000}}\n"
                   "        collectors: {time: {runs: 10}}\n");
    add_keys(out, "Keys at the top level", &schema_top);
    add_keys(out, "Keys of a job", &schema_job);
    add_keys(out, "Keys of a range in the matrix", &schema_range);
    buffer_add_text(out, ".SS Keys under check\n");
    add_options(out, &gate_settings_table, true);
    add_item(out, "rules", "a list of thresholds and limits for some of the series");
    buffer_add_text(out, ".SS Keys of a rule\n");
    add_options(out, &rule_settings_table, true);
}

/* Ends the page, writes it, and empties the buffer. */
static int finish_page(struct buffer *page, const char *folder, const char *name, int section)
{
    static const char *const others[][2] = {
        {PAGE, "1"},
        {PAGE "-config", "5"},
        {PAGE "-collectors", "7"},
        {PAGE "-postprocessors", "7"},
        {PAGE "-views", "7"},
    };
    const char *before = ".SH SEE ALSO\n.BR ";
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (text_equal(others[i][0], name))
            continue;
        add_text(page, before, others[i][0], " ");
        buffer_printf(page, "(%s)", others[i][1]);
        before = ",\n.BR ";
    }
    buffer_add_char(page, '\n');
    char *path = xformat("man%d/%s.%d", section, name, section);
    const int result = folder_create_file(folder, path, "%s", page->data);
    free(path);
    buffer_free(page);
    return result;
}

static int write_command(const char *folder, const struct command *command)
{
    struct buffer page = {0};
    char *name = xformat(PAGE "-%s", command->name);
    begin_page(&page, name, 1, command->summary);
    add_command(&page, command);
    const int result = finish_page(&page, folder, name, 1);
    free(name);
    return result;
}

static int write_plugins(const char *folder, enum plugin_kind kind)
{
    const struct command *user = command_for_plugins(kind);
    struct buffer page = {0};
    char *name = xformat(PAGE "-%ss", plugin_kind_name(kind));
    char *summary = xformat("the plug-ins of perf %s", user->name);
    begin_page(&page, name, 7, summary);
    add_plugins(&page, user);
    const int result = finish_page(&page, folder, name, 7);
    free(summary);
    free(name);
    return result;
}

/* Writes them to man1, man5 and man7 in `folder`, which it makes. */
static int write_pages(const char *folder)
{
    struct buffer page = {0};
    begin_page(&page, PAGE, 1, "the performance history of a git repository");
    add_overview(&page);
    int result = finish_page(&page, folder, PAGE, 1);
    for (const struct command *const *command = commands; *command && !result; command++)
        if ((*command)->summary)
            result = write_command(folder, *command);
    for (enum plugin_kind kind = 0; kind < PLUGIN_KIND_COUNT && !result; kind++)
        result = write_plugins(folder, kind);
    if (result < 0)
        return result;
    begin_page(&page, PAGE "-config", 5, "what perf builds and measures");
    add_config(&page);
    return finish_page(&page, folder, PAGE "-config", 5);
}

static int run_manual(struct invocation *invocation)
{
    const char *folder = invocation_word(invocation, 0, NULL);
    if (!folder)
        return error_set("name the folder to write: perf manual DIR");
    if (write_pages(folder) < 0)
        return ERROR_FAILED;
    struct buffer schema = {0};
    json_schema_add(&schema);
    const int result = folder_write(folder, "config.schema.json", "%s", schema.data);
    buffer_free(&schema);
    return result;
}

const struct command manual_command = {
    .name = "manual",
    .usage = "DIR",
    .description =
        "Writes the manual pages and config.schema.json, the config's JSON Schema, to DIR.\n",
    .most_words = 1,
    .run = run_manual,
};
