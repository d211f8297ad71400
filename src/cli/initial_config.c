#include "cli/initial_config.h"

#include <ctype.h>
#include <stdlib.h>

#include "cli/discovery.h"
#include "config/config.h"
#include "config/template.h"
#include "instrument/counting.h"
#include "util/error.h"
#include "util/file.h"
#include "util/names.h"
#include "util/text.h"

static const char *guess_build(const char *root)
{
    static const struct {
        const char *file, *build;
    } systems[] = {
        {"CMakeLists.txt", "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build"},
        {"meson.build", "(test -f build/build.ninja || meson setup build --buildtype=release) && "
                        "meson compile -C build"},
        {"configure", "(test -f Makefile || ./configure) && make"},
        {"configure.ac", "(test -f Makefile || (autoreconf -i && ./configure)) && make"},
        {"GNUmakefile", "make"},
        {"Makefile", "make"},
        {"makefile", "make"},
    };
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        if (folder_has(root, systems[i].file))
            return systems[i].build;
    return NULL;
}

static bool is_plain_scalar(const char *text)
{
    static const char *const special[] = {"null", "Null", "NULL", "true", "false", NULL};
    for (const char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at))
            return false;
    return (isalpha((unsigned char)*text) || strchr("./($", *text)) && *text &&
           !strstr(text, ": ") && !strstr(text, " #") && !strchr(": ", text[strlen(text) - 1]) &&
           !text_is_one_of(text, special);
}

static void add_scalar(struct buffer *out, const char *text)
{
    if (is_plain_scalar(text)) {
        buffer_add_text(out, text);
        return;
    }
    buffer_add_char(out, '"');
    for (; *text; text++) {
        if (iscntrl((unsigned char)*text))
            buffer_printf(out, "\\x%02x", (unsigned char)*text);
        else
            buffer_printf(out, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
    }
    buffer_add_char(out, '"');
}

/* $size and $root are ours; any other dollar sign is the program's, or the shell's. */
static char *keep_only_our_variables(const char *line)
{
    struct buffer text = {0};
    for (const char *at = line; *at; at++) {
        const char *name = at + 1 + (at[1] == '{');
        const char *after =
            text_after(name, "size") ? text_after(name, "size") : text_after(name, "root");
        const bool is_ours = after && !isalnum((unsigned char)*after) && *after != '_';
        buffer_add_repeated(&text, *at, *at == '$' && !is_ours && at[1] != '(' ? 2 : 1);
    }
    return buffer_detach(&text);
}

char *initial_config_command(const struct strlist *program)
{
    static const char *const kept[] = {"size", "root", NULL};
    if (program->count == 1 && strchr(program->items[0], ' ') && !file_exists(program->items[0]))
        return keep_only_our_variables(program->items[0]);
    return template_from_words(strlist_array(program), kept);
}

char *initial_config_job_name(const char *command)
{
    struct strlist argv = {0};
    char *first = NULL;
    if (template_build_argv(&argv, command, &(struct strlist){0}) == 0 && argv.count &&
        !(text_equal(argv.items[0], "/bin/sh") && !text_after(command, "/bin/sh")))
        first = xstrdup(argv.items[0]);
    else
        first = xstrndup(command, strcspn(command, " \t\n"));
    struct buffer name = {0};
    for (const char *at = path_base(first); *at; at++)
        if (!iscntrl((unsigned char)*at) && !strchr("[]'\"$()", *at))
            buffer_add_char(&name, *at);
    if (!name.length)
        buffer_add_text(&name, "command");
    free(first);
    strlist_free(&argv);
    return buffer_detach(&name);
}

/* Jobs run in the project's folder, so a program named from a subfolder needs its path changed. */
static char *command_from_root(const char *root, const char *here, const struct strlist *program)
{
    struct strlist words = {0};
    const char *subfolder = text_after(here, root);
    const char *first = program->items[0];
    if (subfolder && *subfolder == '/' && strchr(first, '/') && !strchr("/$", *first) &&
        !folder_has(root, first) && folder_has(here, first))
        strlist_take(&words,
                     xformat(".%s/%s", subfolder, text_after(first, "./") ? first + 2 : first));
    else
        strlist_add(&words, first);
    strlist_add_array(&words, strlist_array(program) + 1);
    char *command = initial_config_command(&words);
    strlist_free(&words);
    return command;
}

static void add_job(struct buffer *out, const char *command, bool can_count)
{
    char *name = initial_config_job_name(command);
    buffer_add_text(out, "  ");
    add_scalar(out, name);
    buffer_add_text(out, ":\n    command: ");
    add_scalar(out, command);
    if (can_count)
        buffer_add_text(
            out, "\n    # Counts are exact on a busy machine too, and tell each line's cost.\n"
                 "    collectors: [time, instructions]");
    if (template_uses(command, "size"))
        buffer_add_text(out, "\n    matrix:\n"
                             "      # The x axis. The largest size should take 50 ms or more, to "
                             "drown start-up time.\n"
                             "      size: {from: 1000, to: 64000, times: 2}\n");
    else
        buffer_add_text(
            out,
            "\n    # To see how its cost grows, pass $size in the command and give the sizes:\n"
            "    # matrix:\n"
            "    #   size: {from: 1000, to: 64000, times: 2}\n");
    buffer_add_text(out, "    # timeout: 60s\n");
    free(name);
}

static void add_benchmark_job(struct buffer *out, struct names *taken, const char *command)
{
    char *base = initial_config_job_name(command);
    char *name = xstrdup(base);
    for (size_t number = 2; names_has(taken, name); number++) {
        free(name);
        name = xformat("%s-%zu", base, number);
    }
    names_intern(taken, name);
    buffer_add_text(out, "  ");
    add_scalar(out, name);
    buffer_add_text(out, ":\n    command: ");
    add_scalar(out, command);
    buffer_add_text(out, "\n    # The framework's times, and exact counts, for each case.\n"
                         "    collectors: benchmarks\n");
    free(name);
    free(base);
}

/* The folder in "cmake --build FOLDER", or NULL where the command does not plainly say it. */
static char *find_cmake_folder(const char *build)
{
    static const char step[] = "cmake --build ";
    const char *at = strstr(build, step);
    if (!at || strstr(build, "cd ") || strstr(build, "pushd "))
        return NULL;
    at += strlen(step);
    char *folder = xstrndup(at, strcspn(at, " \t\n;&|)"));
    if (*folder == '-' || !text_is_shell_safe(folder) || strchr(folder, ','))
        replace_string(&folder, NULL);
    return folder;
}

/* The user's own build may leave out what was discovered, so the steps that make that follow it. */
static char *complete_build(const char *given, const struct discovery *discovery,
                            const char *folder, const char *root)
{
    const char *usual = discovery->build ? discovery->build : guess_build(root);
    if (!folder)
        return usual && !strstr(given, usual) ? xformat("(%s) && %s", given, usual)
                                              : xstrdup(given);
    const bool has_switches = strstr(given, discovery->switches) != NULL;
    struct buffer line = {0};
    buffer_add_text(&line, given);
    if (!has_switches)
        buffer_printf(&line, " && cmake%s %s", discovery->switches, folder);
    if (!has_switches || !strstr(given, discovery->targets))
        buffer_printf(&line, " && cmake --build %s%s", folder, discovery->targets);
    return buffer_detach(&line);
}

static void add_discovered_jobs(struct buffer *out, const struct discovery *discovery,
                                const char *folder, bool can_count)
{
    struct names taken = {0};
    for (size_t i = 0; i < discovery->programs.count; i++) {
        const char *inside = text_after(discovery->programs.items[i], "build/");
        char *path = inside ? path_join(folder, inside) : xstrdup(discovery->programs.items[i]);
        char *command =
            template_from_words((const char *const[]){path, NULL}, (const char *const[]){NULL});
        add_benchmark_job(out, &taken, command);
        free(command);
        free(path);
    }
    if (discovery->has_tests && discovery->programs.count)
        buffer_printf(out,
                      "  # With a build that makes them, the tests can be jobs too:\n"
                      "  # suite:\n"
                      "  #   ctest: {dir: %s, tests: \"*\"}\n",
                      folder);
    else if (discovery->has_tests)
        buffer_printf(out,
                      "  suite:\n"
                      "    # A job for each matching test. Keep to those that do real work.\n"
                      "    ctest: {dir: %s, tests: \"*\"}\n%s",
                      folder, can_count ? "    collectors: [time, instructions]\n" : "");
    names_free(&taken);
}

static bool is_benchmark_program(const struct discovery *discovery, const char *command)
{
    char *name = initial_config_job_name(command);
    bool is_found = false;
    for (size_t i = 0; i < discovery->programs.count; i++)
        is_found |= text_equal(path_base(discovery->programs.items[i]), name);
    free(name);
    return is_found;
}

int initial_config_write(struct buffer *out, const char *root, const char *here, const char *build,
                         const struct strlist *program)
{
    struct discovery discovery = {0};
    char *command = program->count ? command_from_root(root, here, program) : NULL;
    discovery_make(&discovery, root, !command);
    const bool uses_discovery = !command || is_benchmark_program(&discovery, command);
    const bool has_jobs = !command && (discovery.programs.count || discovery.has_tests);
    char *folder = build && discovery.switches ? find_cmake_folder(build) : NULL;
    char *completed =
        has_jobs && build && *build ? complete_build(build, &discovery, folder, root) : NULL;
    build = completed ? completed : build;
    build = build ? build : uses_discovery && discovery.build ? discovery.build : guess_build(root);
    const bool can_count = build && *build && counting_is_available();
    buffer_add_text(
        out, "# What perf measures at each commit. `perf help config` explains every key.\n\n"
             "# Runs in a scratch checkout of the commit, as the jobs do.\n");
    buffer_add_text(out, build && *build ? "build: " : "# build: ");
    add_scalar(out, build && *build ? build : "make");
    if (discovery.has_downloads && build == discovery.build)
        buffer_add_text(out, "\n# What the build downloads is kept from commit to commit.\n"
                             "keep: [build/_deps]");
    buffer_add_text(out, "\n\njobs:\n");
    if (command && uses_discovery) {
        struct names taken = {0};
        add_benchmark_job(out, &taken, command);
        names_free(&taken);
    } else if (command) {
        add_job(out, command, can_count);
    } else if (has_jobs) {
        add_discovered_jobs(out, &discovery, folder ? folder : "build", can_count);
    } else {
        buffer_add_text(out, "  # sort:\n"
                             "  #   command: ./sort $size\n"
                             "  #   collectors: [time, instructions]\n"
                             "  #   matrix:\n"
                             "  #     size: {from: 1000, to: 64000, times: 2}\n");
    }
    discovery_free(&discovery);
    free(completed);
    free(folder);
    free(command);
    struct config config;
    const int result =
        config_parse(&config, out->data, out->length, "the config that this would make");
    config_free(&config);
    return result;
}
