#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/child.h"
#include "util/error.h"
#include "util/file.h"
#include "util/terminal.h"
#include "util/text.h"

enum { ANSWER_BYTES_MAX = 4096 };

static const char *const colour_names[] = {"auto", "always", "never", NULL};

static const struct option_spec settings_specs[] = {
    {"json", OPTION_FLAG, offsetof(struct output_settings, json),
     .help = "print one JSON document"},
    {"color", OPTION_CHOICE, offsetof(struct output_settings, colour), .value_name = "WHEN",
     .choices = colour_names, .help = "when to use colour"},
    {"pager", OPTION_FLAG, offsetof(struct output_settings, pager), .fallback = "true",
     .help = "page long output on a terminal, as git does"},
    {"help", OPTION_FLAG, offsetof(struct output_settings, help), 'h', .help = "print this help"},
};

const struct option_table output_settings_table =
    OPTION_TABLE(settings_specs, struct output_settings);

void output_init(struct output *output, const struct output_settings *settings)
{
    *output = (struct output){.settings = settings, .is_json = settings->json, .fd = STDOUT_FILENO};
    output->json.out = &output->text;
}

bool output_is_colour_choice(const char *word)
{
    return word && text_is_one_of(word, colour_names);
}

static bool is_colour_up_to_git(const struct output *output)
{
    const char *refusal = getenv("NO_COLOR");
    return !output->is_json && output->settings->colour == COLOUR_AUTO && !(refusal && *refusal);
}

void output_ask_colour(struct output *output)
{
    const char *const argv[] = {"git",
                                "config",
                                "--get-colorbool",
                                "color.perf",
                                terminal_is_interactive(STDOUT_FILENO) ? "true" : "false",
                                NULL};
    if (is_colour_up_to_git(output) && !output->colour_query.pid &&
        child_start(&output->colour_query, &(struct child_spec){.argv = argv}) < 0)
        output->colour_query.pid = 0;
}

bool output_wants_colour(struct output *output)
{
    if (!is_colour_up_to_git(output))
        return !output->is_json && output->settings->colour == COLOUR_ALWAYS;
    struct buffer answer = {0};
    bool wants = terminal_is_interactive(STDOUT_FILENO);
    output_ask_colour(output);
    if (output->colour_query.pid) {
        file_read_fd(&answer, output->colour_query.out_fd, "git's answer", ANSWER_BYTES_MAX);
        if (child_finish(&output->colour_query, NULL) == 0)
            wants = text_equal(buffer_text(&answer), "true\n");
        output->colour_query.pid = 0;
    }
    buffer_free(&answer);
    return wants;
}

/* git names less even where there is none. */
static bool is_usable_pager(const char *pager)
{
    struct strlist found = {0};
    if (!text_equal(pager, "less"))
        return pager && *pager && !text_equal(pager, "cat");
    child_find_programs(&found, pager);
    const bool exists = found.count > 0;
    strlist_free(&found);
    return exists;
}

void output_start_pager(struct output *output)
{
    if (output->is_json || !output->settings->pager || !isatty(STDOUT_FILENO))
        return;
    const struct child_spec git = {.argv = (const char *const[]){"git", "var", "GIT_PAGER", NULL}};
    struct buffer answer = {0};
    const bool has_answer = child_run(&answer, NULL, &git) == 0;
    buffer_trim(&answer);
    const char *pager = has_answer ? buffer_text(&answer) : NULL;
    int ends[2] = {-1, -1};
    if (is_usable_pager(pager) && pipe2(ends, O_CLOEXEC) == 0) {
        const struct child_spec spec = {
            .argv = (const char *const[]){"/bin/sh", "-c", pager, NULL},
            .env = (const char *const[]){getenv("LESS") ? NULL : "LESS=FRX", NULL},
        };
        const int fds[] = {ends[0], STDOUT_FILENO, STDERR_FILENO, CHILD_FD_NULL};
        if (child_spawn(&output->pager, &spec, fds) == 0) {
            output->fd = ends[1];
            signal(SIGINT, SIG_IGN); /* the pager owns the terminal, and we end when it does */
        } else {
            file_close(&ends[1]);
        }
        file_close(&ends[0]);
    }
    buffer_free(&answer);
}

void output_flush(struct output *output)
{
    if (!output->is_closed && !file_write_fd(output->fd, output->text.data, output->text.length)) {
        output->is_closed = true;
        output->failure = errno == EPIPE ? 0 : errno;
    }
    output->has_written |= output->text.length > 0;
    buffer_resize(&output->text, 0);
}

int output_close(struct output *output)
{
    if (output->json.needs_comma)
        buffer_add_char(&output->text, '\n');
    output_flush(output);
    buffer_free(&output->text);
    if (output->colour_query.pid)
        child_finish(&output->colour_query, NULL);
    if (output->pager > 0) {
        close(output->fd);
        child_wait(output->pager);
    }
    return output->failure ? error_set("cannot write the output: %s", strerror(output->failure))
                           : 0;
}
