/* A command is one constant struct in a file of its own, and a line in the table in command.c. */
#ifndef PERF_CLI_COMMAND_H
#define PERF_CLI_COMMAND_H

#include "cli/output.h"
#include "plugin/plugin.h"
#include "project/project.h"

/* A command returns one of these, or a negative code with the error set, which exits with 2. */
enum exit_code {
    EXIT_FINE = 0,
    EXIT_REGRESSION = 1,
    EXIT_ERROR = 2,
    EXIT_NO_VERDICT = 3,
};

struct command;

/* A parsed command line. */
struct invocation {
    const struct command *command;
    struct strlist words;   /* without options and the plug-in's name */
    struct strlist program; /* what follows `--` */
    struct options common;  /* struct output_settings */
    struct options options; /* the command's */
    struct options gate_options;
    const struct plugin *plugin; /* if one was named, or is the command's default */
    bool names_plugin;
    struct options plugin_options;
    struct options plugin_settings; /* those that all plug-ins of its kind share */
    struct output output;
    struct project project; /* empty until the command finds it */
};

/* How a command takes a plug-in. */
struct command_plugin {
    enum plugin_kind kind;
    const char *fallback; /* whose options apply when none is named; or NULL */
    const struct option_table *settings;
};

struct command {
    const char *name;
    const char *usage;   /* a line for each form, without "perf NAME " */
    const char *summary; /* NULL hides the command from the list */
    const char *description;
    const struct option_table *options;
    const struct option_table *gate_options; /* &gate_settings_table, if it gives verdicts */
    const struct command_plugin *plugin;
    size_t most_words;
    bool takes_program;
    int (*run)(struct invocation *invocation);
};

/* Ends in NULL. */
extern const struct command *const commands[];
extern const struct registry plugin_registry;

const struct command *command_find(const char *name);
/* The first command that takes this kind of plug-in. Every kind has one. */
const struct command *command_for_plugins(enum plugin_kind kind);
void command_list_names(struct strlist *names);

/* The option that most commands share. */
#define JOB_OPTION(options_type)                                                      \
    {                                                                                 \
        "job", OPTION_TEXTS, offsetof(options_type, jobs),                            \
            .value_name = "GLOB", .help = "only the jobs with this name or full name" \
    }

/* Linux perf runs `perf-NAME` from PATH for a name that it lacks, so such links lead back to us. */

/* The command that `program`, our argv[0], is a link for; or NULL. */
const struct command *links_find_command(const char *program);

#endif
