#include "run/machine.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "instrument/compilers.h"
#include "profile/conditions.h"
#include "util/child.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/text.h"

/* The value on the first line that starts with `key` and then `separator`, or NULL. */
static char *read_field(const char *path, const char *key, char separator)
{
    FILE *file = fopen(path, "re");
    char line[512];
    char *value = NULL;
    while (file && !value && fgets(line, sizeof(line), file)) {
        const char *rest = text_after(line, key);
        rest = rest ? rest + strspn(rest, " \t") : NULL;
        if (rest && *rest == separator)
            value = xstrndup(rest + 1, strcspn(rest + 1, "@\n")); /* "@ 2.40GHz" adds nothing */
    }
    if (file)
        fclose(file);
    return value;
}

static void add_words(struct strlist *words, const char *text)
{
    static const char *const noise[] = {"r", "tm", "cpu", "processor", NULL};
    struct buffer word = {0};
    for (const char *at = text; at; at = *at ? at + 1 : NULL) {
        if (isalnum((unsigned char)*at) || *at == '.' || *at == '_') {
            buffer_add_char(&word, (char)tolower((unsigned char)*at));
            continue;
        }
        if (word.length && !text_is_one_of(word.data, noise))
            strlist_add(words, word.data);
        buffer_resize(&word, 0);
    }
    buffer_free(&word);
}

static bool add_field(struct strlist *words, const char *path, const char *key, char separator)
{
    char *value = read_field(path, key, separator);
    const bool found = value != NULL;
    add_words(words, value);
    free(value);
    return found;
}

char *machine_name(void)
{
    const char *given = getenv("PERF_MACHINE");
    if (given && *given)
        return xstrdup(given);
    struct utsname system = {0};
    struct strlist words = {0};
    uname(&system);
    if (!add_field(&words, "/proc/cpuinfo", "model name", ':')) {
        add_words(&words, system.machine);
        add_field(&words, "/proc/cpuinfo", "CPU part", ':');
    }
    /* Not the cores online or allowed, which taskset would change. */
    strlist_take(&words, xformat("%ldc", sysconf(_SC_NPROCESSORS_CONF)));
    if (!add_field(&words, "/etc/os-release", "ID", '='))
        add_words(&words, system.sysname);
    add_field(&words, "/etc/os-release", "VERSION_ID", '=');
    char *name = strlist_join(&words, "-");
    strlist_free(&words);
    return name;
}

void machine_add_processor(struct strlist *conditions)
{
    static const char *const fields[] = {"vendor_id", "cpu family", "model", "CPU part"};
    uint64_t digest = HASH_START;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        char *value = read_field("/proc/cpuinfo", fields[i], ':');
        digest = hash_text(digest, value);
        free(value);
    }
    strlist_take(conditions, xformat(CONDITION_PROCESSOR "=%08" PRIx64, digest >> 32));
}

char *machine_kernel(void)
{
    struct utsname system;
    return uname(&system) == 0 ? xformat("%s %s", system.sysname, system.release) : NULL;
}

static const char *setting_of(const struct strlist *env, const char *name, const char *fallback)
{
    const char *value = strlist_lookup(env, name) ? strlist_lookup(env, name) : getenv(name);
    return value && *value ? value : fallback;
}

/* It goes through env, since spawning would search our own PATH and not the build's. */
static char *read_version(const char *compiler, const struct strlist *env)
{
    struct strlist argv = {0};
    struct buffer out = {0};
    strlist_add_array(&argv, (const char *const[]){"env", "LC_ALL=C", NULL});
    strlist_take(&argv, xformat("PATH=%s", compilers_search_path(env)));
    strlist_split(&argv, compiler, strlen(compiler), ' ');
    strlist_add(&argv, "--version");
    char *version = NULL;
    if (child_run(&out, NULL, &(struct child_spec){.argv = strlist_array(&argv)}) == 0 &&
        out.length)
        version = xstrndup(out.data, strcspn(out.data, "\n"));
    buffer_free(&out);
    strlist_free(&argv);
    return version;
}

char *machine_compiler(const struct strlist *env)
{
    return read_version(setting_of(env, "CC", "cc"), env);
}

uint64_t machine_list_compilers(struct strlist *conditions, const struct supervised_command *build)
{
    /* A build file may name gcc or clang by itself. */
    static const char *const usual[] = {"cc", "c++", "gcc", "clang", NULL};
    struct strlist names = {0};
    strlist_add_array(&names, usual);
    compilers_list_named(&names, build);
    uint64_t digest = HASH_START;
    for (size_t i = 0; i < names.count + 2; i++) {
        const bool is_variable = i >= names.count;
        const char *name = !is_variable ? names.items[i] : i == names.count ? "CC" : "CXX";
        const char *compiler = is_variable ? setting_of(&build->env, name, NULL) : name;
        char *version = compiler ? read_version(compiler, &build->env) : NULL;
        digest = hash_text(digest, version);
        if (version)
            strlist_take(conditions, xformat(CONDITION_COMPILER "%s=%08" PRIx64, path_base(name),
                                             hash_text(HASH_START, version) >> 32));
        free(version);
    }
    strlist_free(&names);
    return digest;
}
