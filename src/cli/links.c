#include "cli/links.h"

#include "cli/linux_perf.h"
#include "util/file.h"
#include "util/text.h"

#define LINK_PREFIX "perf-"

static bool has_link(const struct command *command)
{
    const char *const alone[] = {command->name, NULL};
    return command->summary && !text_equal(command->name, "help") && !linux_perf_owns(alone);
}

const struct command *links_find_command(const char *program)
{
    const char *name = text_after(path_base(program), LINK_PREFIX);
    const struct command *command = name ? command_find(name) : NULL;
    return command && has_link(command) ? command : NULL;
}

static int run_links(struct invocation *invocation)
{
    for (const struct command *const *command = commands; *command; command++)
        if (has_link(*command))
            buffer_printf(&invocation->output.text, LINK_PREFIX "%s\n", (*command)->name);
    return EXIT_FINE;
}

const struct command links_command = {
    .name = "links",
    .usage = "",
    .description = "Lists the links to the program that an installation makes.",
    .run = run_links,
};
