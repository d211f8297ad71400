#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/linux_perf.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/terminal.h"
#include "util/text.h"

/* Otherwise a file that we open could take the place of a closed stream, and be written to. */
static void fill_standard_streams(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

static int report_error(void)
{
    terminal_say("perf: %s", error_message());
    return EXIT_ERROR;
}

static int refuse_command(const char *name)
{
    struct strlist names = {0};
    command_list_names(&names);
    const char *nearest = text_nearest(name, strlist_array(&names));
    if (nearest)
        error_record("'%s' is not a command; did you mean '%s'?", name, nearest);
    else
        error_record("'%s' is not a command; 'perf help' lists them", name);
    strlist_free(&names);
    return report_error();
}

static int run_command(const struct command *command, const char *const *arguments)
{
    struct invocation invocation;
    struct output *output = &invocation.output;
    signal(SIGPIPE, SIG_IGN);
    int result = arguments_parse(&invocation, command, arguments);
    output_init(output, invocation.common.values);
    if (result == 0)
        result = output->settings->help ? help_print_for(&invocation) : command->run(&invocation);
    if (result < 0 && output->is_json && !output->has_written) {
        buffer_resize(&output->text, 0);
        output->json.needs_comma = false;
        json_open_object(&output->json, NULL);
        json_text(&output->json, "error", error_message());
        json_close_object(&output->json);
    }
    if (output_close(output) < 0 || result < 0)
        result = report_error();
    invocation_free(&invocation);
    return result;
}

/* Takes -C, and moves the other options that stand before the command behind it. */
static int read_leading_options(struct strlist *moved, const char *const **arguments)
{
    for (const char *const *at = *arguments; *at && **at == '-' && !linux_perf_owns(at);
         *arguments = ++at) {
        if (text_equal(*at, "-C")) {
            if (!*++at)
                return error_set("-C needs a folder");
            if (chdir(*at) < 0)
                return error_set_errno("cannot change to %s", *at);
        } else if (text_equal(*at, "--color") && output_is_colour_choice(at[1])) {
            strlist_take(moved, xformat("--color=%s", *++at));
        } else {
            strlist_add(moved, text_equal(*at, "-v") ? "--version" : *at);
        }
    }
    return 0;
}

/* `rest` gathers the command's arguments. */
static int dispatch(struct strlist *rest, const char *const *arguments)
{
    if (read_leading_options(rest, &arguments) < 0)
        return report_error();
    if (linux_perf_owns(arguments)) {
        if (linux_perf_exec(arguments) != ERROR_NOT_FOUND || !text_equal(*arguments++, "version"))
            return report_error();
        strlist_add(rest, "--version");
    }
    const struct command *command = command_find(*arguments ? *arguments : "help");
    if (!command)
        return refuse_command(*arguments);
    strlist_add_array(rest, *arguments ? arguments + 1 : NULL);
    return run_command(command, strlist_array(rest));
}

int main(int argc, char **argv)
{
    fill_standard_streams();
    signal(SIGCHLD, SIG_DFL); /* if our parent ignores it, we could not wait for children */
    const char *const *arguments = (const char *const *)argv + (argc > 0);
    /* A link passes nothing on to Linux perf, which would only call the link again. */
    const struct command *linked = argc > 0 ? links_find_command(argv[0]) : NULL;
    struct strlist rest = {0};
    const int status = linked ? run_command(linked, arguments) : dispatch(&rest, arguments);
    strlist_free(&rest);
    interrupt_pass_on();
    return status;
}
