#include "instrument/special_build.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "instrument/compilers.h"
#include "instrument/shim/folder.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/self.h"

enum { SUPPORT_BYTES_MAX = 64 << 20 };

/* What goes into a folder of shims. */
struct shims {
    char *program, *assembly_step;
    struct buffer settings;
    uint64_t digest;
    char *folder;
};

static void add_setting(struct shims *shims, const char *name, const char *value)
{
    if (!value)
        return;
    buffer_printf(&shims->settings, "%s=%s", name, value);
    buffer_add_char(&shims->settings, '\0');
}

static void add_settings(struct shims *shims, const char *name, const struct strlist *values)
{
    for (size_t i = 0; i < values->count; i++)
        add_setting(shims, name, values->items[i]);
}

/* No cache knows that its objects depend on these files, so an upgrade must change the digest. */
static int find_support(char **path, struct shims *shims, const char *name)
{
    struct buffer bytes = {0};
    const bool is_read =
        self_find_support(path, name) == 0 && file_read(&bytes, *path, SUPPORT_BYTES_MAX) == 0;
    shims->digest = hash_bytes(shims->digest, bytes.data, bytes.length);
    buffer_free(&bytes);
    return is_read ? 0 : ERROR_FAILED;
}

static int add_runtime(struct shims *shims, const char *setting, const char *name,
                       const char *suffix)
{
    char *file = xformat("%s%s", name, suffix);
    char *path = NULL;
    const int result = find_support(&path, shims, file);
    add_setting(shims, setting, path);
    free(path);
    free(file);
    return result;
}

/* Free `out` whatever the result. */
static int describe_shims(struct shims *out, const struct special_build *build)
{
    *out = (struct shims){.digest = HASH_START};
    if (find_support(&out->program, out, "perf-shim") < 0 ||
        (build->assembly_step && find_support(&out->assembly_step, out, build->assembly_step) < 0))
        return ERROR_FAILED;
    for (size_t i = 0; i < build->runtimes.count; i++)
        if (add_runtime(out, SHIM_SHARED_RUNTIME, build->runtimes.items[i], ".so") < 0 ||
            add_runtime(out, SHIM_STATIC_RUNTIME, build->runtimes.items[i], ".a") < 0)
            return ERROR_FAILED;
    add_settings(out, SHIM_FLAG, &build->flags);
    add_settings(out, SHIM_GCC_C_FLAG, &build->gcc_c_flags);
    add_settings(out, SHIM_GCC_CXX_FLAG, &build->gcc_cxx_flags);
    add_settings(out, SHIM_CLANG_FLAG, &build->clang_flags);
    add_settings(out, SHIM_OVERRIDING_FLAG, &build->overriding_flags);
    add_settings(out, SHIM_LINK_FLAG, &build->link_flags);
    add_settings(out, SHIM_STATIC_LINK_FLAG, &build->static_link_flags);
    add_setting(out, SHIM_ASSEMBLY_MODE, build->assembly_mode);
    add_setting(out, SHIM_MARKS_SYSTEM, build->marks_system_headers ? "yes" : NULL);
    add_setting(out, SHIM_EXCLUDES_SYSTEM, build->excludes_system_headers ? "yes" : NULL);
    out->digest = hash_text(hash_bytes(out->digest, out->settings.data, out->settings.length),
                            build->clang_cxx_script);
    return 0;
}

static void free_shims(struct shims *shims)
{
    free(shims->program);
    free(shims->assembly_step);
    free(shims->folder);
    buffer_free(&shims->settings);
}

static int write_text(const struct shims *shims, const char *name, const char *suffix,
                      const char *text)
{
    char *path = xformat("%s/%s%s", shims->folder, name, suffix);
    const int result = text ? file_write(path, text, strlen(text)) : 0;
    free(path);
    return result;
}

static int write_link(const struct shims *shims, const char *name, const char *target)
{
    char *path = path_join(shims->folder, name);
    char *parent = path_parent(path);
    const int result = !target || (folder_make(parent) == 0 && symlink(target, path) == 0)
                           ? 0
                           : error_set_errno("cannot make %s", path);
    free(parent);
    free(path);
    return result;
}

/* Starts anew, since a build would take the shim of a compiler that is gone for a compiler. */
static int fill_folder(const struct shims *shims, const struct special_build *build,
                       const struct compilers *compilers)
{
    char *settings = path_join(shims->folder, SHIM_SETTINGS);
    const bool is_ready = folder_remove(shims->folder) == 0 && folder_make(shims->folder) == 0 &&
                          file_write(settings, shims->settings.data, shims->settings.length) == 0 &&
                          write_text(shims, SHIM_PROBE, "", SHIM_PROBE_TEXT) == 0 &&
                          write_text(shims, SHIM_SCRIPT, "", build->clang_cxx_script) == 0 &&
                          write_link(shims, SHIM_ASSEMBLER_FOLDER "as", shims->assembly_step) == 0;
    free(settings);
    if (!is_ready)
        return ERROR_FAILED;
    for (size_t i = 0; i < compilers->names.count; i++) {
        const char *name = compilers->names.items[i];
        if (write_link(shims, name, shims->program) < 0 ||
            write_text(shims, name, SHIM_TARGET_SUFFIX, strlist_lookup(&compilers->targets, name)) <
                0)
            return ERROR_FAILED;
    }
    return 0;
}

static int install_shims(struct supervised_command *command, const struct shims *shims,
                         const struct special_build *build)
{
    if (strchr(shims->folder, ':'))
        return error_set("the compiler shims in %s cannot go on PATH, because of the colon; move "
                         "the repository to a path without one",
                         shims->folder);
    const char *search = compilers_search_path(&command->env);
    struct compilers compilers;
    compilers_redirect(&compilers, command, search);
    if (build->assembly_step)
        strlist_add(&compilers.names, SHIM_STRIP);
    strlist_take(&command->env, xformat("PATH=%s:%s", shims->folder, search));
    /* In front of a shim, ccache does not see the added flags. */
    if (!strlist_lookup(&command->env, "CCACHE_DISABLE") && !getenv("CCACHE_DISABLE"))
        strlist_add(&command->env, "CCACHE_DISABLE=" SHIM_CCACHE_LATER);
    const int result = fill_folder(shims, build, &compilers);
    compilers_free(&compilers);
    return result;
}

bool special_build_needs_shims(const struct special_build *build)
{
    return build->flags.count || build->overriding_flags.count || build->runtimes.count ||
           build->assembly_step;
}

int special_build_digest(uint64_t *digest, const struct special_build *build)
{
    for (size_t i = 0; i < build->edits.count; i++)
        *digest = hash_text(*digest, build->edits.items[i]);
    if (!special_build_needs_shims(build))
        return 0;
    struct shims shims;
    const int result = describe_shims(&shims, build);
    *digest = hash_bytes(*digest, &shims.digest, sizeof(shims.digest));
    free_shims(&shims);
    return result;
}

int special_build_install(struct supervised_command *command, const struct special_build *build,
                          const char *tools)
{
    if (!special_build_needs_shims(build))
        return 0;
    struct shims shims;
    int result = describe_shims(&shims, build);
    if (!result) {
        shims.folder = xformat("%s/shims-%012" PRIx64, tools, shims.digest >> 16);
        result = install_shims(command, &shims, build);
    }
    free_shims(&shims);
    return result;
}

void special_build_free(struct special_build *build)
{
    struct strlist *const lists[] = {&build->flags,
                                     &build->gcc_c_flags,
                                     &build->clang_flags,
                                     &build->overriding_flags,
                                     &build->runtimes,
                                     &build->link_flags,
                                     &build->static_link_flags,
                                     &build->edits,
                                     &build->gcc_cxx_flags};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strlist_free(lists[i]);
    *build = (struct special_build){0};
}
