#include "collectors/complexity/build.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "collectors/complexity/exclusion.h"
#include "collectors/complexity/shim/folder.h"
#include "instrument/compilers.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/self.h"

enum { MOST_SUPPORT_BYTES = 64 << 20 };

struct shims {
    char *program, *shared_runtime, *static_runtime;
    struct buffer settings;
    char *folder;
};

static void add_setting(struct buffer *settings, const char *name, const char *value)
{
    if (!value)
        return;
    buffer_printf(settings, "%s=%s", name, value);
    buffer_add_char(settings, '\0');
}

static int describe_shims(struct shims *shims, const struct complexity_options *options)
{
    if (self_find_support(&shims->program, "perf-shim") < 0 ||
        self_find_support(&shims->shared_runtime, "libperf-runtime.so") < 0 ||
        self_find_support(&shims->static_runtime, "libperf-runtime.a") < 0)
        return ERROR_FAILED;
    char *functions = exclusion_list_functions(options);
    add_setting(&shims->settings, SHIM_SHARED_RUNTIME, shims->shared_runtime);
    add_setting(&shims->settings, SHIM_STATIC_RUNTIME, shims->static_runtime);
    add_setting(&shims->settings, SHIM_EXCLUDED_FILES, exclusion_list_files(options));
    add_setting(&shims->settings, SHIM_EXCLUDED_FUNCTIONS, functions);
    free(functions);
    return 0;
}

/* No build tool knows that its products depend on these, so an upgrade must change the kind. */
static int hash_shims(uint64_t *kind, const struct shims *shims)
{
    struct buffer bytes = {0};
    int result = file_read(&bytes, shims->program, MOST_SUPPORT_BYTES);
    result = result ? result : file_read(&bytes, shims->static_runtime, MOST_SUPPORT_BYTES);
    *kind = hash_bytes(hash_bytes(HASH_START, bytes.data, bytes.length), shims->settings.data,
                       shims->settings.length);
    buffer_free(&bytes);
    return result;
}

static int write_in_folder(const struct shims *shims, const char *name, const char *suffix,
                           const char *bytes, size_t length)
{
    char *path = xformat("%s/%s%s", shims->folder, name, suffix);
    const int result = file_write(path, bytes, length);
    free(path);
    return result;
}

static int link_shim(const struct shims *shims, const char *name, const char *target)
{
    char *path = path_join(shims->folder, name);
    int result = symlink(shims->program, path) < 0 ? error_set_errno("cannot make %s", path) : 0;
    if (!result && target)
        result = write_in_folder(shims, name, SHIM_TARGET_SUFFIX, target, strlen(target));
    free(path);
    return result;
}

/* Starts anew, since a build would take the shim of a compiler that is gone for a compiler. */
static int fill_folder(const struct shims *shims, const struct compilers *compilers)
{
    if (folder_remove(shims->folder) < 0 || folder_make(shims->folder) < 0 ||
        write_in_folder(shims, SHIM_PROBE, "", SHIM_PROBE_TEXT, strlen(SHIM_PROBE_TEXT)) < 0 ||
        write_in_folder(shims, SHIM_SCRIPT, "", SHIM_SCRIPT_TEXT, strlen(SHIM_SCRIPT_TEXT)) < 0)
        return ERROR_FAILED;
    int result =
        write_in_folder(shims, SHIM_SETTINGS, "", shims->settings.data, shims->settings.length);
    for (size_t i = 0; i < compilers->names.count && !result; i++) {
        const char *name = compilers->names.items[i];
        result = link_shim(shims, name, strlist_lookup(&compilers->targets, name));
    }
    return result;
}

static int install_shims(struct supervised_command *command, const struct shims *shims)
{
    if (strchr(shims->folder, ':'))
        return error_set("the compiler shims in %s cannot go on PATH, because of the colon; move "
                         "the repository to a path without one",
                         shims->folder);
    const char *search = compilers_search_path(&command->env);
    struct compilers compilers;
    compilers_redirect(&compilers, command, search);
    strlist_take(&command->env, xformat("PATH=%s:%s", shims->folder, search));
    /* In front of a shim, ccache does not see the added flags. */
    if (!strlist_lookup(&command->env, "CCACHE_DISABLE") && !getenv("CCACHE_DISABLE"))
        strlist_add(&command->env, "CCACHE_DISABLE=" SHIM_CCACHE_LATER);
    const int result = fill_folder(shims, &compilers);
    compilers_free(&compilers);
    return result;
}

int complexity_adapt_build(struct build_plan *plan, const void *options)
{
    struct shims shims = {0};
    int result = describe_shims(&shims, options);
    result = result ? result : hash_shims(&plan->kind, &shims);
    if (!result) {
        shims.folder = xformat("%s/shims-%012" PRIx64, plan->tools, plan->kind >> 16);
        result = install_shims(plan->command, &shims);
    }
    free(shims.program);
    free(shims.shared_runtime);
    free(shims.static_runtime);
    free(shims.folder);
    buffer_free(&shims.settings);
    return result;
}
