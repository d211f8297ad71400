#include "instrument/shim/call.h"

#include <sys/utsname.h>

#include "util/text.h"

#define IS_ONE_OF(text, ...) text_is_one_of(text, (const char *const[]){__VA_ARGS__, NULL})

struct reading {
    struct call *call;
    const char *language; /* from -x, or NULL */
    bool is_query, stops_early, has_output, has_link_input, has_link_option;
    bool has_other_than_c, is_static, is_shared, is_partial, lacks_libc, is_other_machine;
    bool is_other_target;
};

static bool takes_next(const char *option)
{
    return IS_ONE_OF(option, "-o", "-x", "-D", "-U", "-I", "-L", "-l", "-A", "-B", "-T", "-u", "-e",
                     "-z", "-MF", "-MT", "-MQ", "-MJ", "-include", "-include-pch", "-imacros",
                     "-isystem", "-iquote", "-idirafter", "-iprefix", "-iwithprefix",
                     "-iwithprefixbefore", "-isysroot", "-imultilib", "--sysroot", "-Xlinker",
                     "-Xassembler", "-Xpreprocessor", "-Xclang", "-mllvm", "-target", "--param",
                     "-specs", "-wrapper", "-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir",
                     "-rpath", "--output", "--language", "--config", "--serialize-diagnostics",
                     "-fdebug-compilation-dir");
}

static bool is_query(const char *option)
{
    return IS_ONE_OF(option, "-E", "-M", "-MM", "-###", "-fsyntax-only", "--analyze", "--version",
                     "-dumpmachine", "-dumpversion", "-dumpfullversion", "-dumpspecs") ||
           text_after(option, "-print-") || text_after(option, "--print-") ||
           text_after(option, "--help");
}

static const char *language_of(const char *path)
{
    const char *suffix = strrchr(path, '.');
    if (!suffix)
        return "none";
    if (IS_ONE_OF(suffix, ".c", ".i"))
        return "c";
    if (text_equal(suffix, ".h"))
        return "c-header";
    if (IS_ONE_OF(suffix, ".hh", ".hpp", ".hxx", ".h++", ".hp", ".H", ".HPP", ".tcc"))
        return "c++-header";
    return IS_ONE_OF(suffix, ".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".CPP", ".ii", ".cppm")
               ? "c++"
               : "none";
}

static void read_input(struct reading *reading, const char *path)
{
    const char *language = reading->language ? reading->language : language_of(path);
    const bool is_c = IS_ONE_OF(language, "c", "c-header", "cpp-output");
    const bool is_cxx = text_after(language, "c++") != NULL;
    reading->call->compiles |= is_c || is_cxx;
    strlist_add(&reading->call->inputs, path);
    if (is_c || is_cxx)
        strlist_add(&reading->call->sources, path);
    reading->has_other_than_c |= is_cxx;
    reading->has_link_input |= !text_ends_with(language, "-header");
}

/* Returns whether to keep it. */
static bool read_linker_option(struct reading *reading, const char *option)
{
    const bool strips =
        IS_ONE_OF(option, "-s", "--strip-all", "-S", "--strip-debug", "-x", "--discard-all");
    reading->has_link_option = true;
    reading->is_partial |= IS_ONE_OF(option, "-r", "-i", "-Ur", "--relocatable");
    reading->call->hides_names |= strips;
    return !strips;
}

static void read_linker_list(struct reading *reading, const char *list)
{
    struct strlist options = {0};
    struct buffer kept = {0};
    strlist_split(&options, list, strlen(list), ',');
    for (size_t i = 0; i < options.count; i++)
        if (read_linker_option(reading, options.items[i]))
            buffer_printf(&kept, ",%s", options.items[i]);
    if (kept.length)
        strlist_take(&reading->call->kept, xformat("-Wl%s", kept.data));
    buffer_free(&kept);
    strlist_free(&options);
}

static bool is_native(const char *target)
{
    struct utsname system;
    return uname(&system) == 0 && text_after(target, system.machine) && strstr(target, "-linux");
}

static void read_option(struct reading *reading, const char *option, const char *value)
{
    if (text_after(option, "-x") || text_equal(option, "--language")) {
        const char *language = value ? value : option + 2;
        reading->language = text_equal(language, "none") ? NULL : language;
    }
    if (IS_ONE_OF(option, "-m16", "-m32", "-mx32", "-m64"))
        reading->is_other_machine = !text_equal(option, "-m64");
    const char *target = text_equal(option, "-target") ? value : text_after(option, "--target=");
    if (target)
        reading->is_other_target = !is_native(target);
    reading->call->uses_mold |= text_ends_with(option, "mold");
    if (text_after(option, "-flto") || text_equal(option, "-fno-lto"))
        reading->call->uses_lto = text_after(option, "-flto") != NULL;
    reading->is_query |= is_query(option);
    reading->stops_early |= IS_ONE_OF(option, "-c", "-S", "--compile", "--precompile");
    reading->has_output |= text_after(option, "-o") || text_after(option, "--output");
    reading->has_link_option |= text_after(option, "-l") != NULL;
    reading->is_static |= IS_ONE_OF(option, "-static", "--static", "-static-pie", "--static-pie");
    reading->is_shared |= IS_ONE_OF(option, "-shared", "--shared");
    reading->is_partial |= text_equal(option, "-r");
    reading->lacks_libc |= IS_ONE_OF(option, "-nostdlib", "-nodefaultlibs", "-nolibc");
}

/* These strip the symbols, move the lines into other files, or change the paths of the sources. */
static bool hides_names(const char *option)
{
    static const char *const starts[] = {"-gsplit-dwarf",           "-fdebug-prefix-map=",
                                         "-ffile-prefix-map=",      "-fdebug-compilation-dir",
                                         "-ffile-compilation-dir=", NULL};
    return IS_ONE_OF(option, "-s", "--strip-all") || text_starts_with_one_of(option, starts);
}

static void read_argument(struct reading *reading, const char *argument, const char *value)
{
    if (text_after(argument, "-Wl,")) {
        read_linker_list(reading, text_after(argument, "-Wl,"));
        return;
    }
    if (hides_names(argument)) {
        const char *map = text_after(argument, "-ffile-prefix-map=");
        if (map) /* __FILE__ stays as it was asked for */
            strlist_take(&reading->call->kept, xformat("-fmacro-prefix-map=%s", map));
        reading->call->hides_names = true;
        return;
    }
    if (value && text_equal(argument, "-Xlinker") && !read_linker_option(reading, value))
        return;
    if (argument[0] == '-' && argument[1])
        read_option(reading, argument, value);
    else
        read_input(reading, argument);
    strlist_add(&reading->call->kept, argument);
    if (value)
        strlist_add(&reading->call->kept, value);
}

void call_read(struct call *out, const struct strlist *arguments)
{
    *out = (struct call){0};
    struct reading reading = {.call = out};
    for (size_t i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        const bool has_value = takes_next(argument) && i + 1 < arguments->count;
        read_argument(&reading, argument, has_value ? arguments->items[++i] : NULL);
    }
    const bool links = !reading.is_query && !reading.stops_early && !reading.is_partial &&
                       (reading.has_link_input || (reading.has_link_option && reading.has_output));
    /* Without libc, nothing would define the hooks. */
    out->compiles &=
        !reading.is_query && !reading.is_other_target && !(links && reading.lacks_libc);
    out->has_only_c = !reading.has_other_than_c;
    if (links && !reading.lacks_libc && !reading.is_other_machine && !reading.is_other_target)
        out->linking = reading.is_static && !reading.is_shared ? LINKING_STATIC : LINKING_DYNAMIC;
}

void call_free(struct call *call)
{
    strlist_free(&call->inputs);
    strlist_free(&call->sources);
    strlist_free(&call->kept);
}
