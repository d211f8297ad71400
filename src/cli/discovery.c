#include "cli/discovery.h"

#include <regex.h>
#include <stdlib.h>

#include "formats/json_file.h"
#include "util/child.h"
#include "util/error.h"
#include "util/file.h"
#include "util/folder.h"
#include "util/number.h"
#include "util/supervise.h"
#include "util/terminal.h"
#include "util/text.h"

#define CMAKE_CONFIGURE "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release"
#define CMAKE_API "build/.cmake/api/v1"
#define MESON_CONFIGURE "meson setup build --buildtype=release"

enum { SOURCE_BYTES_MAX = 4 << 20, STEP_SECONDS = 300 };

struct search {
    struct discovery *discovery;
    char *copy;
    struct strlist sources; /* that hold benchmarks, relative to the project */
    struct strlist targets; /* one for each of the discovery's programs */
    struct supervised_result ended;
};

static bool matches(const char *pattern, const char *text)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB | REG_ICASE) != 0)
        return false;
    const bool is_found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return is_found;
}

static void find_tracked(struct strlist *out, const char *root, const char *pattern,
                         const char *const globs[2])
{
    static const char foreign[] =
        "(^|/)(third.?party|3rd.?party|vendor(ed)?|extern(als?)?|_?deps|subprojects|contrib)/";
    const char *const argv[] = {"git",   "grep", "--cached", "-lzE",   "-e",
                                pattern, "--",   globs[0],   globs[1], NULL};
    struct buffer text = {0}, errors = {0};
    struct strlist paths = {0};
    child_run(&text, &errors, &(struct child_spec){argv, root});
    strlist_split(&paths, buffer_text(&text), text.length, '\0');
    for (size_t i = 0; i < paths.count; i++)
        if (*paths.items[i] && !matches(foreign, paths.items[i]))
            strlist_add(out, paths.items[i]);
    strlist_free(&paths);
    buffer_free(&errors);
    buffer_free(&text);
}

/* Other frameworks have a BENCHMARK too, so Catch2's counts only beside one of its tests. */
static void find_sources(struct strlist *out, const char *root)
{
    static const char *const globs[] = {"*.c[cpx+]*", "*.C"};
    struct strlist benchmarks = {0}, tests = {0};
    find_tracked(out, root, "benchmark::(State|Fixture|RunSpecifiedBenchmarks)|BENCHMARK_MAIN",
                 globs);
    find_tracked(&benchmarks, root, "^[^/#]*BENCHMARK(_ADVANCED)? *\\(", globs);
    if (benchmarks.count)
        find_tracked(&tests, root, "(TEST_CASE|SCENARIO)[A-Z_]* *\\(", globs);
    for (size_t i = 0; i < benchmarks.count; i++)
        if (strlist_has(&tests, benchmarks.items[i]))
            strlist_add(out, benchmarks.items[i]);
    strlist_free(&tests);
    strlist_free(&benchmarks);
}

static bool run_step(struct search *search, const char *folder, const char *line)
{
    struct supervised_command command = {
        .folder = folder, .timeout_ns = STEP_SECONDS * NS_PER_SECOND, .keeps[OUTPUT_STDOUT] = true};
    strlist_add_array(&command.argv, (const char *const[]){"/bin/sh", "-c", line, NULL});
    strlist_take(&command.env, xformat("PERF_COPY=%s", search->copy));
    supervised_result_free(&search->ended);
    const bool is_done =
        supervise_run(&search->ended, &command) == 0 && search->ended.end == SUPERVISED_OK;
    supervised_command_free(&command);
    return is_done;
}

static bool is_source(const struct search *search, const char *path)
{
    const char *inside = text_after(path, search->copy);
    path = inside ? inside + (*inside == '/') : path;
    return strlist_has(&search->sources, path);
}

static void add_program(struct search *search, const char *target, char *path)
{
    if (!strlist_has(&search->discovery->programs, path)) {
        strlist_add(&search->targets, target);
        strlist_add(&search->discovery->programs, path);
    }
    free(path);
}

static cJSON *read_json(const char *folder, const char *name)
{
    struct buffer text = {0};
    folder_read(&text, folder, name, JSON_FILE_BYTES_MAX);
    cJSON *json = cJSON_Parse(buffer_text(&text));
    buffer_free(&text);
    return json;
}

static void read_cmake_target(struct search *search, const cJSON *target)
{
    const char *path = json_member_text(json_first(json_member(target, "artifacts")), "path");
    const char *name = json_member_text(target, "name");
    const char *inside = path ? text_after(path, search->copy) : NULL;
    if (!path || !name || !text_equal(json_member_text(target, "type"), "EXECUTABLE"))
        return;
    for (const cJSON *item = json_first(json_member(target, "sources")); item; item = item->next)
        if (is_source(search, json_member_text_or(item, "path", "")))
            add_program(search, name, inside ? xformat(".%s", inside) : path_join("build", path));
}

static void read_cmake_targets(struct search *search)
{
    struct strlist paths = {0};
    folder_list_paths(&paths, search->copy, CMAKE_API "/reply");
    strlist_sort(&paths);
    for (size_t i = 0; i < paths.count; i++) {
        cJSON *target = text_after(path_base(paths.items[i]), "target-")
                            ? read_json(search->copy, paths.items[i])
                            : NULL;
        read_cmake_target(search, target);
        cJSON_Delete(target);
    }
    strlist_free(&paths);
}

/* Adds the project's options that are off, and whose names end in one of the words. */
static bool add_cmake_options(struct buffer *line, const struct search *search, const char *words)
{
    struct buffer cache = {0};
    struct strlist entries = {0};
    const size_t before = line->length;
    char *wanted = xformat("^([A-Z0-9_-]*[_-])?(%s):BOOL=(OFF|FALSE|NO|0)?$", words);
    folder_read(&cache, search->copy, "build/CMakeCache.txt", SOURCE_BYTES_MAX);
    strlist_split(&entries, buffer_text(&cache), cache.length, '\n');
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i];
        if (strstr(entry, ":BOOL=") && matches(wanted, entry) &&
            !matches("^(BENCHMARK|CATCH|GTEST|GMOCK|CMAKE)_|(^|_)(NO|SKIP|DISABLE|WITHOUT|RUN|"
                     "INSTALL|FUZZ|CUDA|SYSTEM)_",
                     entry))
            buffer_printf(line, " -D%.*s=ON", (int)strcspn(entry, ":"), entry);
    }
    free(wanted);
    strlist_free(&entries);
    buffer_free(&cache);
    return line->length > before;
}

static bool has_found_enough(const struct search *search)
{
    return search->sources.count ? search->discovery->programs.count > 0
                                 : search->discovery->has_tests;
}

/* Benchmarks are mostly behind an option, which may itself be behind that for the tests. */
static bool ask_cmake(struct search *search)
{
    static const char benchmarks[] = "BENCH(ES|MARKS?|MARKING)?", tests[] = "(UNIT_?)?TEST(S|ING)?";
    const char *const rounds[] = {search->sources.count ? benchmarks : tests, tests, benchmarks};
    struct discovery *discovery = search->discovery;
    struct buffer line = {0};
    buffer_add_text(&line, CMAKE_CONFIGURE);
    bool is_configured =
        run_step(search, search->copy,
                 "mkdir -p " CMAKE_API "/query && touch " CMAKE_API "/query/codemodel-v2");
    size_t good_length = 0;
    for (size_t round = 0;
         is_configured && (is_configured = run_step(search, search->copy, line.data));) {
        good_length = line.length;
        read_cmake_targets(search);
        discovery->has_downloads = folder_has(search->copy, "build/_deps");
        discovery->has_tests =
            run_step(search, search->copy, "cd build && ctest -N | grep -q 'Test  *#'");
        while (!has_found_enough(search) && round < COUNT_OF(rounds) && line.length == good_length)
            add_cmake_options(&line, search, rounds[round++]);
        if (line.length == good_length)
            break;
    }
    buffer_resize(&line, good_length);
    discovery->switches = xstrdup(good_length ? line.data + strlen(CMAKE_CONFIGURE) : "");
    buffer_add_text(&line, " && cmake --build build");
    const size_t targets_start = line.length;
    for (size_t i = 0; i < search->targets.count; i++) {
        buffer_add_text(&line, i ? " " : " --target ");
        text_add_shell_quoted(&line, search->targets.items[i]);
    }
    discovery->targets = xstrdup(line.data + targets_start);
    discovery->build =
        discovery->programs.count || discovery->has_tests ? xstrdup(line.data) : NULL;
    buffer_free(&line);
    return is_configured;
}

static bool ask_meson(struct search *search)
{
    if (!run_step(search, search->copy, MESON_CONFIGURE))
        return false;
    cJSON *targets = read_json(search->copy, "build/meson-info/intro-targets.json");
    for (const cJSON *target = json_first(targets); target; target = target->next) {
        const char *path = cJSON_GetStringValue(json_first(json_member(target, "filename")));
        const char *inside = path ? text_after(path, search->copy) : NULL;
        const cJSON *sources =
            json_member(json_first(json_member(target, "target_sources")), "sources");
        for (const cJSON *item = json_first(sources); item && inside; item = item->next)
            if (cJSON_IsString(item) && is_source(search, item->valuestring) &&
                text_equal(json_member_text(target, "type"), "executable"))
                add_program(search, "", xstrdup(inside + 1));
    }
    cJSON_Delete(targets);
    return true;
}

/* Whether the word is one of the sources, or the object that make would name after it. */
static bool is_made_of_source(const struct search *search, const char *word)
{
    const char *base = path_base(word);
    for (size_t i = 0; i < search->sources.count; i++) {
        const char *source = path_base(search->sources.items[i]);
        if (text_equal(base, source) ||
            (text_ends_with(base, ".o") && !strncmp(base, source, strcspn(source, ".") + 1)))
            return true;
    }
    return false;
}

static void read_link_command(struct search *search, const char *line)
{
    struct strlist words = {0};
    const char *output = NULL;
    bool has_source = false;
    strlist_split(&words, line, strlen(line), ' ');
    for (size_t i = 0; i < words.count; i++) {
        output = i && text_equal(words.items[i - 1], "-o") ? words.items[i] : output;
        has_source |= is_made_of_source(search, words.items[i]);
    }
    if (output && has_source && text_is_shell_safe(output) && *output != '/' &&
        !strlist_has(&words, "-c") && !strlist_has(&words, "-shared"))
        add_program(search, output, strchr(output, '/') ? xstrdup(output) : path_join(".", output));
    strlist_free(&words);
}

/* A dry run shows the commands that link. The program is then made by its own name. */
static bool ask_make(struct search *search)
{
    struct strlist lines = {0};
    run_step(search, search->copy,
             "for goal in '' bench benchmark benchmarks test tests; do make -nk $goal; done");
    const struct buffer *out = &search->ended.kept[OUTPUT_STDOUT];
    strlist_split(&lines, buffer_text(out), out->length, '\n');
    for (size_t i = 0; i < lines.count; i++)
        read_link_command(search, lines.items[i]);
    char *targets = strlist_join(&search->targets, " ");
    char *trial = xformat("make -n %s", targets);
    if (*targets && run_step(search, search->copy, trial))
        search->discovery->build = xformat("make %s", targets);
    free(trial);
    free(targets);
    strlist_free(&lines);
    return true;
}

/* A clone made without --recursive is a common cause, which the build system cannot name. */
static void warn_of_failure(const struct search *search, const char *root)
{
    const char *const argv[] = {"git", "submodule", "status", "--recursive", NULL};
    struct buffer text = {0}, errors = {0};
    child_run(&text, &errors, &(struct child_spec){argv, root});
    warn_user("the project could not be configured, so jobs may be missing:\n%s",
              buffer_text(&search->ended.tail));
    if (*buffer_text(&text) == '-' || strstr(buffer_text(&text), "\n-"))
        warn_user("a submodule is empty; run 'git submodule update --init --recursive', remove "
                  ".perf/config.yml, and run 'perf init' again");
    buffer_free(&errors);
    buffer_free(&text);
}

void discovery_make(struct discovery *out, const char *root, bool wants_tests)
{
    static const char copy[] = "git ls-files -z --recurse-submodules | tar --null "
                               "--ignore-failed-read --no-recursion -T - -cf - |"
                               " tar -xf - -C \"$PERF_COPY\"";
    struct search search = {out};
    struct strlist test_files = {0};
    const bool has_cmake = folder_has(root, "CMakeLists.txt");
    bool (*const ask)(struct search *) = has_cmake                         ? ask_cmake
                                         : folder_has(root, "meson.build") ? ask_meson
                                                                           : ask_make;
    find_sources(&search.sources, root);
    if (has_cmake && wants_tests)
        find_tracked(&test_files, root, "add_test|ADD_TEST|_discover_tests|enable_testing",
                     (const char *const[]){"*CMakeLists.txt", "*.cmake"});
    if ((search.sources.count || test_files.count) && folder_make_temporary(&search.copy) == 0) {
        char *real = realpath(search.copy, NULL);
        replace_string(&search.copy, real ? real : search.copy);
        free(real);
        terminal_say("asking the build system for the project's benchmarks and tests");
        if (!run_step(&search, root, copy) || !ask(&search))
            warn_of_failure(&search, root);
        else if (search.sources.count && !out->programs.count)
            warn_user("%s has benchmarks, but its program was not found; add a job with "
                      "'collectors: benchmarks'",
                      search.sources.items[0]);
        folder_remove(search.copy);
    }
    supervised_result_free(&search.ended);
    strlist_free(&search.targets);
    strlist_free(&search.sources);
    strlist_free(&test_files);
    free(search.copy);
}

void discovery_free(struct discovery *discovery)
{
    free(discovery->build);
    free(discovery->switches);
    free(discovery->targets);
    strlist_free(&discovery->programs);
}
