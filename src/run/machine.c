#include "run/machine.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/child.h"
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

char *machine_kernel(void)
{
    struct utsname system;
    return uname(&system) == 0 ? xformat("%s %s", system.sysname, system.release) : NULL;
}

char *machine_compiler(const char *compiler)
{
    struct strlist argv = {0};
    struct buffer out = {0};
    compiler = compiler ? compiler : getenv("CC");
    if (compiler)
        strlist_split(&argv, compiler, strlen(compiler), ' ');
    if (!argv.count)
        strlist_add(&argv, "cc");
    strlist_add(&argv, "--version");
    const struct child_spec spec = {.argv = strlist_array(&argv),
                                    .env = (const char *const[]){"LC_ALL=C", NULL}};
    char *version = NULL;
    if (child_run(&out, NULL, &spec) == 0 && out.length)
        version = xstrndup(out.data, strcspn(out.data, "\n"));
    buffer_free(&out);
    strlist_free(&argv);
    return version;
}
