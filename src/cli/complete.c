/* What may come next on a command line, for the scripts in completions/. It runs only git. */
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/linux_perf.h"
#include "formats/format.h"
#include "project/project.h"
#include "util/file.h"
#include "util/names.h"
#include "util/text.h"

struct completion {
    const char *word;      /* as typed so far */
    size_t kept;           /* the length of its start that stays, such as --job= or v1.0.. */
    const char *left_over; /* what the shell adds itself: see the command's description */
    struct names offered;
    struct buffer lines;
};

static void offer(struct completion *completion, const char *text, const char *help)
{
    const size_t count = completion->offered.list.count;
    struct buffer clean = {0};
    char *whole = xformat("%.*s%s", (int)completion->kept, completion->word, text);
    text_add_clean(&clean, whole);
    if (text_after(whole, completion->word) && text_equal(buffer_text(&clean), whole) &&
        names_intern(&completion->offered, whole) == count)
        buffer_printf(&completion->lines, "%s\t%s\n", whole, help);
    buffer_free(&clean);
    free(whole);
}

static void offer_from_git(struct completion *completion, const char *const *arguments,
                           const char *help)
{
    struct repo repo = {0};
    struct strlist lines = {0};
    if (repo_discover(&repo, ".") == 0)
        repo_git_list(&lines, &repo, '\n', arguments);
    for (size_t i = 0; i < lines.count; i++)
        offer(completion, lines.items[i], help);
    strlist_free(&lines);
    repo_free(&repo);
}

static void offer_revisions(struct completion *completion)
{
    const size_t kept = completion->kept;
    const char *dots = strstr(completion->word + kept, "..");
    if (dots)
        completion->kept = (size_t)(dots - completion->word) + strspn(dots, ".");
    else
        offer(completion, "WORK", "uncommitted work");
    offer(completion, "HEAD", "revision");
    offer_from_git(completion,
                   GIT_ARGS("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads",
                            "refs/tags", "refs/remotes"),
                   "revision");
    completion->kept = kept;
}

static void offer_jobs(struct completion *completion)
{
    struct project project;
    if (project_find(&project, &plugin_registry) == 0)
        (void)project_load_config(&project); /* a wrong option still leaves the jobs' names */
    for (size_t i = 0; i < project.config.job_count; i++)
        offer(completion, project.config.jobs[i].name, "job");
    for (size_t i = 0; i < project.jobs.count; i++)
        offer(completion, project.jobs.items[i].full_name, "job");
    project_free(&project);
}

static void offer_formats(struct completion *completion, bool to_write)
{
    for (const struct format *const *format = format_table; *format; format++)
        if (to_write ? (*format)->write != NULL : (*format)->detect != NULL)
            offer(completion, (*format)->name, (*format)->summary);
}

static void offer_commands(struct completion *completion)
{
    for (const struct command *const *command = commands; *command; command++)
        if ((*command)->summary)
            offer(completion, (*command)->name, (*command)->summary);
}

static void offer_plugins(struct completion *completion, enum plugin_kind kind)
{
    for (const struct plugin *const *plugin = plugin_registry.plugins[kind]; *plugin; plugin++)
        offer(completion, (*plugin)->name, (*plugin)->summary);
}

static void offer_options(struct completion *completion, const struct option_table *table)
{
    for (size_t i = 0; table && i < table->count; i++) {
        const struct option_spec *spec = &table->specs[i];
        const bool is_on = spec->type == OPTION_FLAG && text_equal(spec->fallback, "true");
        char *flag = xformat("--%s", spec->name);
        char *opposite = xformat("--no-%s", spec->name);
        char *help = xformat("do not: %s", spec->help);
        offer(completion, flag, spec->help);
        if (is_on)
            offer(completion, opposite, help);
        free(help);
        free(opposite);
        free(flag);
    }
}

static void offer_values(struct completion *completion, const struct invocation *line,
                         const struct option_spec *spec)
{
    const char *comma = strrchr(completion->word + completion->kept, ',');
    if (spec->type == OPTION_LIST && comma)
        completion->kept = (size_t)(comma + 1 - completion->word);
    if (spec->choices)
        for (const char *const *choice = spec->choices; *choice; choice++)
            offer(completion, *choice, "");
    else if (text_equal(spec->name, "job"))
        offer_jobs(completion);
    else if (text_ends_with(spec->name, "format")) /* beside --input-format, it is the output's */
        offer_formats(completion, text_equal(spec->name, "format") &&
                                      options_find(line->options.table, "input-format"));
    else if (text_equal(spec->value_name, "REV"))
        offer_revisions(completion);
    else if (text_equal(spec->value_name, "FILE") || text_equal(spec->value_name, "PATH"))
        completion->left_over = "files";
    else if (text_equal(spec->value_name, "DIR"))
        completion->left_over = "folders";
}

/* `slot` is a word of a usage line, such as [REV|FILE]. */
static void offer_for_slot(struct completion *completion, const char *slot)
{
    const bool is_side = text_equal(slot, "A") || text_equal(slot, "B");
    if (is_side || strstr(slot, "REV") || strstr(slot, "RANGE") || strstr(slot, "BASE") ||
        strstr(slot, "GOOD") || strstr(slot, "BAD"))
        offer_revisions(completion);
    if (is_side || strstr(slot, "FILE"))
        completion->left_over = "files";
    if (strstr(slot, "REMOTE"))
        offer_from_git(completion, GIT_ARGS("remote"), "remote");
    if (strstr(slot, "TOPIC")) {
        offer(completion, "config", "the config file");
        offer_commands(completion);
        for (enum plugin_kind kind = 0; kind < PLUGIN_KIND_COUNT; kind++)
            offer_plugins(completion, kind);
    }
}

/* Walks one line of the command's usage, to the place of the word being typed. */
static void offer_for_form(struct completion *completion, const struct invocation *line,
                           const char *form)
{
    const struct command_plugin *plugin = line->command->plugin;
    const size_t given = line->words.count;
    size_t place = 0;
    size_t required = 0;
    struct strlist slots = {0};
    strlist_split(&slots, form, strlen(form), ' ');
    for (size_t i = 0; i < slots.count; i++) {
        const char *slot = slots.items[i];
        const char *name = slot + (*slot == '[');
        if (!isupper((unsigned char)*name) || text_after(name, "OPTIONS"))
            continue;
        if (plugin && strcasestr(name, plugin_kind_name(plugin->kind))) {
            if (!line->names_plugin && required <= given && given <= place)
                offer_plugins(completion, plugin->kind);
            continue;
        }
        if (place == given || (place < given && text_ends_with(slot, "...")))
            offer_for_slot(completion, slot);
        place++;
        required += name == slot;
    }
    strlist_free(&slots);
}

static void offer_words(struct completion *completion, const struct invocation *line)
{
    struct strlist forms = {0};
    strlist_split(&forms, line->command->usage, strlen(line->command->usage), '\n');
    for (size_t i = 0; i < forms.count; i++)
        offer_for_form(completion, line, forms.items[i]);
    strlist_free(&forms);
}

/* `before` are the finished words behind the command's name. */
static void complete_arguments(struct completion *completion, const struct command *command,
                               const struct strlist *before)
{
    struct invocation line;
    (void)arguments_parse(&line, command, strlist_array(before)); /* an unfinished line may fail */
    const char *last = before->count ? before->items[before->count - 1] : "";
    const bool is_bare = text_after(last, "--") ? !strchr(last, '=') : strlen(last) == 2;
    const struct option_spec *awaiting = is_bare && !isdigit((unsigned char)last[strspn(last, "-")])
                                             ? invocation_find_option(&line, last)
                                             : NULL;
    const struct option_spec *joined = invocation_find_option(&line, completion->word);
    const char *equals = strchr(completion->word, '=');
    if (strlist_has(before, "--")) {
        completion->left_over = "files";
    } else if (awaiting && awaiting->type != OPTION_FLAG) {
        offer_values(completion, &line, awaiting);
    } else if (joined && equals) {
        completion->kept = (size_t)(equals + 1 - completion->word);
        offer_values(completion, &line, joined);
    } else if (*completion->word == '-') {
        offer_options(completion, line.options.table);
        offer_options(completion, line.gate_options.table);
        offer_options(completion, line.plugin_options.table);
        offer_options(completion, line.plugin_settings.table);
        offer_options(completion, line.common.table);
    } else {
        offer_words(completion, &line);
    }
    invocation_free(&line);
}

/* The shells hand over words as typed, so a ~ is still there. */
static bool enter_folder(const char *folder)
{
    const char *home = getenv("HOME");
    const char *below = text_after(folder, "~/");
    char *path = home && below ? path_join(home, below) : xstrdup(folder);
    const bool has_entered = chdir(path) == 0;
    free(path);
    return has_entered;
}

/* `words` ends in the word being typed, and then NULL. */
static void complete_line(struct completion *completion, const char *const *words)
{
    for (; words[1] && **words == '-'; words++) {
        if (text_equal(*words, "-C") && !words[2]) {
            completion->left_over = "folders";
            return;
        }
        if (text_equal(*words, "-C") && !enter_folder(words[1]))
            return;
        words += text_equal(*words, "-C") ||
                 (words[2] && text_equal(*words, "--color") && output_is_colour_choice(words[1]));
    }
    const struct command *command = command_find(*words);
    struct strlist before = {0};
    for (size_t i = 1; words[i] && words[i + 1]; i++)
        strlist_add(&before, words[i]);
    if (!words[1] && **words == '-') {
        offer(completion, "-C", "run as if started in this folder");
        offer(completion, "--version", "print the version");
        offer_options(completion, &output_settings_table);
    } else if (!words[1]) {
        offer_commands(completion);
        if (!completion->lines.length)
            completion->left_over = "linux-perf";
    } else if (command) {
        complete_arguments(completion, command, &before);
    } else if (linux_perf_owns(words)) {
        completion->left_over = "linux-perf";
    }
    strlist_free(&before);
}

static int run_complete(struct invocation *invocation)
{
    struct strlist *words = &invocation->program;
    if (!words->count)
        strlist_add(words, "");
    struct completion completion = {words->items[words->count - 1], .left_over = "nothing"};
    complete_line(&completion, strlist_array(words));
    buffer_printf(&invocation->output.text, "%s\n%s", completion.left_over,
                  buffer_text(&completion.lines));
    buffer_free(&completion.lines);
    names_free(&completion.offered);
    return EXIT_FINE;
}

const struct command complete_command = {
    .name = "complete",
    .usage = "-- WORD...",
    .description =
        "What the shells' completions run. The WORDs are those after 'perf', unquoted, up\n"
        "to the one being typed, which may be empty. The first line printed is what the\n"
        "shell should add itself: nothing, files, folders, or what linux-perf completes.\n"
        "Each further line is a whole word, a tab and a description.\n",
    .takes_program = true,
    .run = run_complete,
};
