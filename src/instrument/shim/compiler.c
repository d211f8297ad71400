#include "instrument/shim/compiler.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "instrument/shim/folder.h"
#include "util/child.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/text.h"

enum { MOST_LINKS = 40 };

/* The shim that `path` is, or leads to through a project's own links; or NULL. */
static char *follow_to_shim(const char *path)
{
    char *link = xstrdup(path);
    for (int step = 0; link && step < MOST_LINKS; step++) {
        char *folder = path_parent(link);
        if (folder_has(folder, SHIM_SETTINGS)) {
            free(folder);
            return link;
        }
        char target[PATH_MAX] = "";
        const bool is_link = readlink(link, target, sizeof(target) - 1) > 0;
        free(link);
        link = is_link ? path_join(folder, target) : NULL;
        free(folder);
    }
    free(link);
    return NULL;
}

static char *find_shim(const char *name)
{
    if (strchr(name, '/'))
        return follow_to_shim(name);
    struct strlist programs = {0};
    char *shim = NULL;
    child_find_programs(&programs, name);
    for (size_t i = 0; i < programs.count && !shim; i++)
        shim = follow_to_shim(programs.items[i]);
    strlist_free(&programs);
    return shim;
}

static void take_shims_off_path(void)
{
    struct strlist kept = {0};
    char *search = xstrdup(getenv("PATH"));
    for (char *rest = search; rest;) {
        const char *folder = strsep(&rest, ":");
        if (!folder_has(folder, SHIM_SETTINGS))
            strlist_add(&kept, folder);
    }
    char *joined = strlist_join(&kept, ":");
    setenv("PATH", kept.count ? joined : "/usr/local/bin:/usr/bin:/bin", 1);
    free(joined);
    free(search);
    strlist_free(&kept);
}

static char *find_on_path(const char *name)
{
    struct strlist programs = {0};
    char *path = NULL;
    child_find_programs(&programs, name);
    for (size_t i = 0; i < programs.count && !path; i++) {
        char *shim = follow_to_shim(programs.items[i]);
        path = shim ? NULL : xstrdup(programs.items[i]);
        free(shim);
    }
    strlist_free(&programs);
    return path;
}

/* A relative path is the project's, and CMake and Meson compile in folders below that. */
static char *find_upwards(const char *target)
{
    char *folder = getcwd(NULL, 0);
    char *path = xstrdup(target);
    while (folder && *folder && !file_is_program(path)) {
        *strrchr(folder, '/') = '\0';
        free(path);
        path = target[0] == '/' ? xstrdup(target) : xformat("%s/%s", folder, target);
    }
    if (!file_is_program(path))
        replace_string(&path, NULL);
    free(folder);
    return path;
}

int compiler_find(struct compiler *out, const char *name)
{
    *out = (struct compiler){0};
    char *shim = find_shim(name);
    if (!shim)
        return error_set("this program stands in for compilers in perf's own builds, "
                         "and is not run by hand");
    take_shims_off_path();
    char *note = xformat("%s" SHIM_TARGET_SUFFIX, shim);
    char *target = file_read_trimmed(note);
    out->shims = path_parent(shim);
    out->path = target ? find_upwards(target) : find_on_path(path_base(shim));
    const int result = out->path ? 0
                                 : error_set_code(ERROR_NOT_FOUND, "cannot find the compiler %s",
                                                  target ? target : path_base(shim));
    free(target);
    free(note);
    free(shim);
    return result;
}

enum stream { STREAM_OUTPUT, STREAM_ERRORS };

/* What the compiler prints for these arguments; "" if it fails. A file keeps the answer. */
static char *ask(const struct compiler *compiler, enum stream stream, const char *const *argv)
{
    /* The folders in these variables may be the project's own. */
    static const char *const env[] = {"LC_ALL=C",
                                      "CPATH=", "C_INCLUDE_PATH=", "CPLUS_INCLUDE_PATH=", NULL};
    uint64_t key = HASH_START;
    for (size_t i = 0; argv[i]; i++)
        key = hash_text(key, argv[i]);
    char *cache = xformat("%s/%016" PRIx64 ".answer", compiler->shims, key);
    char *answer = file_read_trimmed(cache);
    if (!answer) {
        struct buffer output = {0};
        if (child_run(stream == STREAM_OUTPUT ? &output : NULL,
                      stream == STREAM_ERRORS ? &output : NULL,
                      &(struct child_spec){.argv = argv, .env = env}) != 0)
            buffer_resize(&output, 0);
        buffer_trim(&output);
        answer = buffer_detach(&output);
        file_replace_text(cache, answer); /* without it, the next call asks again */
    }
    free(cache);
    return answer;
}

char *compiler_assembler(const struct compiler *compiler)
{
    char *answer = ask(compiler, STREAM_OUTPUT,
                       (const char *const[]){compiler->path, "-print-prog-name=as", NULL});
    if (!*answer)
        replace_string(&answer, "as");
    return answer;
}

enum compiler_family compiler_family(const struct compiler *compiler)
{
    char *source = path_join(compiler->shims, SHIM_PROBE);
    char *answer = ask(compiler, STREAM_OUTPUT,
                       (const char *const[]){compiler->path, "-Werror",
                                             "-finstrument-functions-exclude-function-list=x", "-E",
                                             "-P", source, NULL});
    enum compiler_family family = *answer ? COMPILER_GXX : COMPILER_OTHER;
    if (strstr(answer, SHIM_PROBE_C))
        family = COMPILER_GCC;
    free(answer);
    free(source);
    return family;
}

char *compiler_search_report(const struct compiler *compiler, const struct strlist *arguments)
{
    static const char *const with_value[] = {"--sysroot", "-isysroot", "-target", NULL};
    static const char *const joined[] = {
        "--sysroot=", "--target=", "-stdlib=", "--gcc-toolchain=", "--gcc-install-dir=", NULL};
    struct strlist argv = {0};
    strlist_add(&argv, compiler->path);
    for (size_t i = 0; i < arguments->count; i++) {
        const char *word = arguments->items[i];
        if (text_starts_with_one_of(word, joined) || text_is_one_of(word, with_value) ||
            (i && text_is_one_of(arguments->items[i - 1], with_value)))
            strlist_add(&argv, word);
    }
    /* C++ has all the folders of C, but its part of the compiler may not be installed. */
    strlist_add_array(&argv, (const char *const[]){"-E", "-v", "-xc++", "-", NULL});
    char *report = ask(compiler, STREAM_ERRORS, strlist_array(&argv));
    if (!*report) {
        replace_string(&argv.items[argv.count - 2], "-xc");
        free(report);
        report = ask(compiler, STREAM_ERRORS, strlist_array(&argv));
    }
    strlist_free(&argv);
    return report;
}

void compiler_free(struct compiler *compiler)
{
    free(compiler->path);
    free(compiler->shims);
    *compiler = (struct compiler){0};
}
