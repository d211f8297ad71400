/*
 * perf-shim: run through a link named after a compiler, it runs that compiler with the flags that
 * instrument the code and link the runtime. Ours go first, where no -x applies to them, and where
 * the project's own -g overrides ours.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "collectors/complexity/shim/call.h"
#include "collectors/complexity/shim/compiler.h"
#include "collectors/complexity/shim/folder.h"
#include "collectors/complexity/shim/response.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

enum { MOST_SETTINGS_BYTES = 1 << 20, EXIT_CANNOT_RUN = 127 };

static int read_settings(struct strlist *settings, const char *shims)
{
    struct buffer text = {0};
    char *path = path_join(shims, SHIM_SETTINGS);
    int result = file_read(&text, path, MOST_SETTINGS_BYTES);
    strlist_split(settings, buffer_text(&text), text.length, '\0');
    if (!result && !(strlist_lookup(settings, SHIM_SHARED_RUNTIME) &&
                     strlist_lookup(settings, SHIM_STATIC_RUNTIME)))
        result = error_set("%s names no runtime; run 'perf collect' again", path);
    free(path);
    buffer_free(&text);
    return result;
}

static void add_compile_flags(struct strlist *argv, const struct call *call,
                              const struct compiler *compiler, const struct strlist *settings)
{
    const char *files = strlist_lookup(settings, SHIM_EXCLUDED_FILES);
    const char *functions = strlist_lookup(settings, SHIM_EXCLUDED_FUNCTIONS);
    const enum compiler_family family =
        files || functions ? compiler_family(compiler) : COMPILER_OTHER;
    strlist_add(argv, "-g1");
    strlist_add(argv, "-finstrument-functions");
    if (files && family != COMPILER_OTHER)
        strlist_take(argv, xformat("-finstrument-functions-exclude-file-list=%s", files));
    if (functions && family == COMPILER_GCC && call->has_only_c)
        strlist_take(argv, xformat("-finstrument-functions-exclude-function-list=%s", functions));
}

static void add_link_flags(struct strlist *argv, const struct call *call,
                           const struct compiler *compiler, const struct strlist *settings)
{
    const bool is_static = call->linking == LINKING_STATIC;
    strlist_add(argv, "-Wl,--build-id,--push-state");
    strlist_add(argv, is_static ? "-Wl,--whole-archive" : "-Wl,--no-as-needed");
    strlist_add(argv, "-Xlinker"); /* -Wl would split the path at its commas */
    strlist_add(argv,
                strlist_lookup(settings, is_static ? SHIM_STATIC_RUNTIME : SHIM_SHARED_RUNTIME));
    strlist_add(argv, "-Wl,--pop-state");
    /* mold does not read such scripts. */
    if (strstr(path_base(compiler->path), "++") && !call->uses_mold &&
        compiler_family(compiler) == COMPILER_OTHER) {
        strlist_add(argv, "-Xlinker");
        strlist_take(argv, path_join(compiler->shims, SHIM_SCRIPT));
    }
}

static int plan_call(struct strlist *argv, const struct strlist *given,
                     const struct compiler *compiler, const struct strlist *settings)
{
    struct strlist expanded = {0};
    struct call call;
    const bool has_response_file = response_expand(&expanded, given);
    int result = 0;
    call_read(&call, &expanded);
    strlist_add(argv, compiler->path);
    if (call.compiles)
        add_compile_flags(argv, &call, compiler, settings);
    if (call.linking != LINKING_NONE)
        add_link_flags(argv, &call, compiler, settings);
    if (call.linking == LINKING_NONE || !call.strips)
        strlist_add_list(argv, given);
    else if (has_response_file) /* its arguments may not fit on a command line */
        result = response_pack(argv, &call.unstripped);
    else
        strlist_add_list(argv, &call.unstripped);
    strlist_free(&call.unstripped);
    strlist_free(&expanded);
    return result;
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
    if (compiler_find(&compiler, count ? words[0] : "") == 0 &&
        read_settings(&settings, compiler.shims) == 0 &&
        plan_call(&argv, &given, &compiler, &settings) == 0) {
        execvp(compiler.path, argv.items); /* unlike execv, it runs a script without #! */
        error_record_errno("cannot run %s", compiler.path);
    }
    fprintf(stderr, "perf-shim: %s\n", error_message());
    strlist_free(&argv);
    strlist_free(&settings);
    strlist_free(&given);
    compiler_free(&compiler);
    return EXIT_CANNOT_RUN;
}
