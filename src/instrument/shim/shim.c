/*
 * perf-shim: run through a link named after a compiler, it runs that compiler with the flags and
 * the runtimes of a special build. The runtimes go first, where no -x applies to them.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "instrument/shim/bitcode.h"
#include "instrument/shim/call.h"
#include "instrument/shim/compiler.h"
#include "instrument/shim/folder.h"
#include "instrument/shim/response.h"
#include "instrument/shim/system_headers.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

enum { MOST_SETTINGS_BYTES = 1 << 20, EXIT_CANNOT_RUN = 127 };

static int read_settings(struct strlist *settings, const char *shims)
{
    struct buffer text = {0};
    char *path = path_join(shims, SHIM_SETTINGS);
    const int result = file_read(&text, path, MOST_SETTINGS_BYTES);
    strlist_split(settings, buffer_text(&text), text.length, '\0');
    free(path);
    buffer_free(&text);
    return result;
}

/* Adds each value of the setting, after `before` unless that is NULL. */
static void add_values(struct strlist *argv, const char *before, const struct strlist *settings,
                       const char *name)
{
    for (size_t i = 0; i < settings->count; i++) {
        const char *rest = text_after(settings->items[i], name);
        if (!rest || *rest != '=')
            continue;
        if (before)
            strlist_add(argv, before);
        strlist_add(argv, rest + 1);
    }
}

static void add_compile_flags(struct strlist *argv, const struct call *call,
                              const struct compiler *compiler, const struct strlist *settings)
{
    const enum compiler_family family = compiler_family(compiler);
    add_values(argv, NULL, settings, SHIM_FLAG);
    if (strlist_lookup(settings, SHIM_MARKS_SYSTEM)) {
        struct strlist folders = {0};
        char *report = compiler_search_report(compiler, &call->kept);
        system_headers_list(&folders, report);
        system_headers_mark(argv, &folders);
        if (family != COMPILER_OTHER && strlist_lookup(settings, SHIM_EXCLUDES_SYSTEM))
            system_headers_exclude(argv, &folders);
        strlist_free(&folders);
        free(report);
    }
    if (family == COMPILER_GCC && call->has_only_c)
        add_values(argv, NULL, settings, SHIM_GCC_C_FLAG);
}

static void add_link_flags(struct strlist *argv, const struct call *call,
                           const struct compiler *compiler, const struct strlist *settings)
{
    const bool is_static = call->linking == LINKING_STATIC;
    strlist_add(argv, "-Wl,--build-id,--push-state");
    strlist_add(argv, is_static ? "-Wl,--whole-archive" : "-Wl,--no-as-needed");
    /* -Wl would split a path at its commas. */
    add_values(argv, "-Xlinker", settings, is_static ? SHIM_STATIC_RUNTIME : SHIM_SHARED_RUNTIME);
    strlist_add(argv, "-Wl,--pop-state");
    add_values(argv, NULL, settings, SHIM_LINK_FLAG);
    if (is_static)
        add_values(argv, NULL, settings, SHIM_STATIC_LINK_FLAG);
    /* mold does not read such scripts. */
    if (strstr(path_base(compiler->path), "++") && !call->uses_mold &&
        folder_has(compiler->shims, SHIM_SCRIPT) && compiler_family(compiler) == COMPILER_OTHER) {
        strlist_add(argv, "-Xlinker");
        strlist_take(argv, path_join(compiler->shims, SHIM_SCRIPT));
    }
}

/* Also for a link, where gcc assembles what link-time optimisation has made. */
static void add_assembly_step(struct strlist *argv, const struct compiler *compiler,
                              const char *mode)
{
    char *assembler = compiler_assembler(compiler);
    setenv(SHIM_MODE_VARIABLE, mode, 1);
    setenv(SHIM_ASSEMBLER_VARIABLE, assembler, 1);
    strlist_take(argv, xformat("-B%s/" SHIM_ASSEMBLER_FOLDER, compiler->shims));
    free(assembler);
}

/* Returns 1 if it has made the output already. */
static int plan_call(struct strlist *argv, const struct strlist *given,
                     const struct compiler *compiler, const struct strlist *settings)
{
    struct strlist expanded = {0};
    struct call call;
    const bool has_response_file = response_expand(&expanded, given);
    int result = 0;
    call_read(&call, &expanded);
    strlist_add(argv, compiler->path);
    const char *mode = strlist_lookup(settings, SHIM_ASSEMBLY_MODE);
    const bool is_ours = call.compiles || call.linking != LINKING_NONE;
    if (mode && is_ours)
        add_assembly_step(argv, compiler, mode);
    if (call.compiles)
        add_compile_flags(argv, &call, compiler, settings);
    if (call.linking != LINKING_NONE)
        add_link_flags(argv, &call, compiler, settings);
    const bool links_bitcode = mode && call.linking != LINKING_NONE && call.uses_lto &&
                               compiler_family(compiler) == COMPILER_OTHER;
    if (!links_bitcode && !(is_ours && call.hides_names))
        strlist_add_list(argv, given);
    else if (has_response_file && !links_bitcode) /* its arguments may not fit on a command line */
        result = response_pack(argv, &call.kept);
    else
        strlist_add_list(argv, &call.kept);
    if (call.compiles || (call.linking != LINKING_NONE && call.uses_lto))
        add_values(argv, NULL, settings, SHIM_OVERRIDING_FLAG);
    if (call.compiles && compiler_family(compiler) == COMPILER_OTHER)
        add_values(argv, NULL, settings, SHIM_CLANG_FLAG);
    else if (call.compiles && (!call.has_only_c || compiler_family(compiler) == COMPILER_GXX))
        add_values(argv, NULL, settings, SHIM_GCC_CXX_FLAG);
    if (links_bitcode) {
        strlist_add(argv, "-Qunused-arguments"); /* ours, which -Werror would refuse */
        char *step = path_join(compiler->shims, SHIM_ASSEMBLER_FOLDER "as");
        result = bitcode_link_through(step, argv, &call);
        free(step);
    }
    call_free(&call);
    strlist_free(&expanded);
    return result;
}

/* What an assembly step has added is read from the debug information. */
static void plan_strip(struct strlist *argv, const struct strlist *given,
                       const struct compiler *strip)
{
    strlist_add(argv, strip->path);
    strlist_add(argv, "--keep-section=.debug_*");
    strlist_add_list(argv, given);
}

int main(int count, char **words)
{
    struct compiler compiler;
    struct strlist given = {0};
    struct strlist settings = {0};
    struct strlist argv = {0};
    for (int i = 1; i < count; i++)
        strlist_add(&given, words[i]);
    if (text_equal(getenv("CCACHE_DISABLE"), SHIM_CCACHE_LATER))
        unsetenv("CCACHE_DISABLE");
    int result = compiler_find(&compiler, count ? words[0] : "");
    if (result == 0 && text_equal(path_base(words[0]), SHIM_STRIP))
        plan_strip(&argv, &given, &compiler);
    else if (result == 0 && (result = read_settings(&settings, compiler.shims)) == 0)
        result = plan_call(&argv, &given, &compiler, &settings);
    if (result == 0) {
        execvp(compiler.path, argv.items); /* unlike execv, it runs a script without #! */
        result = error_set_errno("cannot run %s", compiler.path);
    }
    if (result < 0)
        fprintf(stderr, "perf-shim: %s\n", error_message());
    strlist_free(&argv);
    strlist_free(&settings);
    strlist_free(&given);
    compiler_free(&compiler);
    return result < 0 ? EXIT_CANNOT_RUN : 0;
}
