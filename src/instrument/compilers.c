#include "instrument/compilers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "util/file.h"
#include "util/hash.h"
#include "util/text.h"

#define BLANKS " \t"
#define WORD_ENDS BLANKS "\n\"';&|()"

static const char *const usual_names[] = {"cc",      "gcc", "clang", "c++", "g++",
                                          "clang++", "c89", "c99",   NULL};
static const char *const launchers[] = {"ccache", "sccache", "distcc", "icecc", "env", NULL};

struct finder {
    struct compilers *found;
    struct strlist folders; /* of PATH */
    struct utsname system;
};

static void add_name(struct compilers *compilers, const char *name)
{
    if (!strlist_has(&compilers->names, name))
        strlist_add(&compilers->names, name);
}

/* Such as gcc, clang++-14 or x86_64-linux-gnu-gcc-12; not gcc-ar, nor a cross compiler. */
static bool is_native_compiler(const char *name, const char *machine)
{
    const char *rest = text_after(name, machine);
    const bool has_triplet = rest && text_after(rest, "-") && strstr(rest, "-linux-");
    for (const char *const *usual = usual_names; *usual; usual++) {
        const char *at = strstr(name, *usual);
        if (!at || (at != name && !(has_triplet && at[-1] == '-')))
            continue;
        const char *version = at + strlen(*usual);
        if (!version[strspn(version, "-.0123456789")])
            return true;
    }
    return false;
}

static bool is_on_path(const struct finder *finder, const char *name)
{
    bool is_found = false;
    for (size_t i = 0; i < finder->folders.count && !is_found; i++) {
        char *path = path_join(finder->folders.items[i], name);
        is_found = file_is_program(path);
        free(path);
    }
    return is_found;
}

static void add_usual(const struct finder *finder)
{
    for (size_t i = 0; i < finder->folders.count; i++) {
        struct strlist names = {0};
        folder_list(&names, finder->folders.items[i]); /* PATH may name folders that are gone */
        for (size_t j = 0; j < names.count; j++)
            if (is_native_compiler(names.items[j], finder->system.machine) &&
                is_on_path(finder, names.items[j]))
                add_name(finder->found, names.items[j]);
        strlist_free(&names);
    }
}

/*
 * Adds what to call in place of `compiler`. A path becomes a bare name, which needs no quoting
 * wherever the shims are, and which starts as the compiler's does, since builds look at that.
 */
static void add_replacement(struct buffer *out, const struct finder *finder, const char *compiler)
{
    const bool is_path = strchr(compiler, '/') != NULL;
    if (!is_path && is_on_path(finder, compiler))
        add_name(finder->found, compiler);
    const bool is_left_to_shell = strpbrk(compiler, "$`\\*?") || compiler[0] == '~';
    if (!is_path || is_left_to_shell || (compiler[0] == '/' && !file_is_program(compiler))) {
        buffer_add_text(out, compiler);
        return;
    }
    const char *base = path_base(compiler);
    char *name = xformat("%s-at%08" PRIx64, strpbrk(base, WORD_ENDS "=") ? "cc" : base,
                         hash_text(HASH_START, compiler) >> 32);
    add_name(finder->found, name);
    strlist_take(&finder->found->targets, xformat("%s=%s", name, compiler));
    buffer_add_text(out, name);
    free(name);
}

/* The word that `value` starts with, or all of the value if that is a program's path. */
static char *first_word(const char *value)
{
    char *whole = xstrndup(value, strcspn(value, "\n\"'"));
    if (whole[0] != '/' || !file_is_program(whole))
        whole[strcspn(whole, WORD_ENDS)] = '\0';
    return whole;
}

/* Copies a value such as `ccache /usr/bin/gcc -m64` as far as its compiler; returns the rest. */
static const char *redirect_value(struct buffer *out, const struct finder *finder,
                                  const char *value)
{
    for (const char *skipped = "\"'";; skipped = "\"'" BLANKS) {
        buffer_add(out, value, strspn(value, skipped));
        value += strspn(value, skipped);
        char *word = first_word(value);
        const bool is_compiler = !text_is_one_of(path_base(word), launchers) && !strchr(word, '=');
        if (is_compiler)
            add_replacement(out, finder, word);
        else
            buffer_add_text(out, word);
        value += strlen(word);
        free(word);
        if (is_compiler)
            return value;
    }
}

/* The length of the `CC=` or the like that `text` starts with, or 0. */
static size_t setting_length(const char *text)
{
    static const char *const settings[] = {"CC", "CXX", "CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"};
    static const char *const signs[] = {"=", ":=", ":FILEPATH=", ":PATH=", ":STRING="};
    const char *name = text_after(text, "-DCMAKE_") ? text + strlen("-D") : text;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *sign = text_after(name, settings[i]);
        for (size_t j = 0; sign && j < COUNT_OF(signs); j++)
            if (text_after(sign, signs[j]))
                return (size_t)(sign - text) + strlen(signs[j]);
    }
    return 0;
}

/* Whether `text` starts with a usual compiler, or with one that CC or CXX has named. */
static bool starts_with_compiler(const struct finder *finder, const char *text)
{
    char *word = first_word(text);
    bool is_compiler = is_native_compiler(path_base(word), finder->system.machine);
    for (size_t i = 0; i < finder->found->targets.count; i++)
        is_compiler |= text_equal(strchr(finder->found->targets.items[i], '=') + 1, word);
    is_compiler &= !strchr(word, '=');
    free(word);
    return is_compiler;
}

/* `text` is NAME=VALUE, one argument, or, with `has_commands`, a program or a shell script. */
static char *redirect_text(const struct finder *finder, const char *text, bool has_commands)
{
    struct buffer out = {0};
    bool starts_command = has_commands;
    for (const char *at = text; *at;) {
        const size_t length = at == text || strchr(WORD_ENDS, at[-1]) ? setting_length(at) : 0;
        if (length || (starts_command && starts_with_compiler(finder, at))) {
            buffer_add(&out, at, length);
            at = redirect_value(&out, finder, at + length);
            starts_command = false;
            continue;
        }
        if (!strchr(BLANKS "\"'", *at))
            starts_command = has_commands && strchr("\n;&|(", *at);
        buffer_add_char(&out, *at++);
    }
    return buffer_detach(&out);
}

static void redirect_variable(struct strlist *env, const struct finder *finder, const char *name)
{
    const char *value = strlist_lookup(env, name) ? strlist_lookup(env, name) : getenv(name);
    if (!value)
        return;
    char *setting = xformat("%s=%s", name, value);
    strlist_take(env, redirect_text(finder, setting, false));
    free(setting);
}

const char *compilers_search_path(const struct strlist *env)
{
    const char *search = strlist_lookup(env, "PATH");
    search = search ? search : getenv("PATH");
    return search ? search : "/usr/local/bin:/usr/bin:/bin";
}

/* Free the finder's folders afterwards. */
static struct finder find_usual(struct compilers *out, const char *search)
{
    *out = (struct compilers){0};
    struct finder finder = {.found = out};
    strlist_split(&finder.folders, search, strlen(search), ':');
    uname(&finder.system);
    add_usual(&finder);
    return finder;
}

void compilers_list(struct compilers *out, const char *search)
{
    struct finder finder = find_usual(out, search);
    strlist_free(&finder.folders);
}

void compilers_list_named(struct strlist *names, const struct supervised_command *command)
{
    struct utsname system;
    uname(&system);
    char *text = strlist_join(&command->argv, " ");
    char *rest = NULL;
    for (const char *word = strtok_r(text, WORD_ENDS "=", &rest); word;
         word = strtok_r(NULL, WORD_ENDS "=", &rest))
        if (is_native_compiler(path_base(word), system.machine) &&
            (*word == '/' || !strchr(word, '/')) && !strlist_has(names, word))
            strlist_add(names, word);
    free(text);
}

void compilers_redirect(struct compilers *out, struct supervised_command *command,
                        const char *search)
{
    struct finder finder = find_usual(out, search);
    redirect_variable(&command->env, &finder, "CC");
    redirect_variable(&command->env, &finder, "CXX");
    for (size_t i = 0; i < command->argv.count; i++) {
        const bool has_commands =
            i == 0 || (i == 2 && text_ends_with(command->argv.items[0], "sh") &&
                       text_equal(command->argv.items[1], "-c"));
        char *redirected = redirect_text(&finder, command->argv.items[i], has_commands);
        free(command->argv.items[i]);
        command->argv.items[i] = redirected;
    }
    strlist_free(&finder.folders);
}

void compilers_free(struct compilers *compilers)
{
    strlist_free(&compilers->names);
    strlist_free(&compilers->targets);
}
