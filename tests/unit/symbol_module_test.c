/* Reads programs that it compiles, in a temporary folder that is the working one. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/layout.h"
#include "symbols/module.h"
#include "symbols/system.h"
#include "unit.h"
#include "util/child.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/random.h"
#include "util/text.h"

static const char *const sources[][2] = {
    {"inline.h", "extern volatile int sink;\n"
                 "static inline __attribute__((always_inline)) void melted(void) { sink++; }\n"},
    {"main.c",
     "#include <stdio.h>\n"
     "#include \"inline.h\"\n"
     "volatile int sink;\n"
     "static __attribute__((noinline)) void hidden(void) { melted(); }\n"
     "void shown(void) { hidden(); }\n"
     "void __shown(void) __attribute__((alias(\"shown\")));\n"
     "void a_weak(void) __attribute__((weak, alias(\"shown\")));\n"
     "void clone(void) __asm__(\"shown.part.0\");\n"
     "void clone(void) { sink = 2; }\n"
     "void renamed(void) __asm__(\"private.lto_priv.0\");\n"
     "void renamed(void) { sink = 3; }\n"
     "int main(void) { shown(); return printf(\"%p %p\", (void *)shown, (void *)puts) < 0; }\n"},
    {"main.cpp",
     "#include <vector>\n"
     "namespace ns { template <class T> struct List { T find(T x) const { return x; } }; }\n"
     "namespace { int total(const std::vector<int> &all) { return all[0]; } }\n"
     "std::vector<int> make() { return std::vector<int>(1); }\n"
     "std::vector<int> global = make();\n"
     "int main() { return ns::List<int>().find(total(global)); }\n"},
    {"runtime.c", "void __cyg_profile_func_enter(void *f, void *c) {}\n"
                  "void __cyg_profile_func_exit(void *f, void *c) {}\n"
                  "void perf_runtime_size(void) {}\n"},
};

static int enter_folder(void **state)
{
    char *folder;
    if (folder_make_temporary(&folder) < 0 || chdir(folder) < 0)
        return -1;
    *state = folder;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (file_replace_text(sources[i][0], sources[i][1]) < 0)
            return -1;
    }
    return 0;
}

static int leave_folder(void **state)
{
    const int error = folder_remove(*state);
    free(*state);
    return error;
}

/* Skips the test if the compiler is absent. */
static void compile(const char *compiler, const char *arguments)
{
    struct strlist argv = {0};
    child_find_programs(&argv, compiler);
    if (!argv.count) {
        print_message("%s is not installed\n", compiler);
        skip();
    }
    strlist_free(&argv);
    strlist_add(&argv, compiler);
    strlist_split(&argv, arguments, strlen(arguments), ' ');
    struct buffer output = {0};
    if (child_run(&output, &output, &(struct child_spec){.argv = strlist_array(&argv)}))
        fail_msg("%s %s: %s", compiler, arguments, buffer_text(&output));
    buffer_free(&output);
    strlist_free(&argv);
}

static struct module build(const char *compiler, const char *arguments)
{
    struct module module;
    compile(compiler, arguments);
    assert_ok(module_load(&module, "a.out"));
    for (size_t i = 1; i < module.symbol_count; i++)
        assert_true(module.symbols[i - 1].address < module.symbols[i].address);
    return module;
}

static const struct symbol *find(const struct module *module, const char *name)
{
    for (size_t i = 0; i < module->symbol_count; i++) {
        if (!strcmp(module->symbols[i].name, name))
            return &module->symbols[i];
    }
    return NULL;
}

static void check_source(const struct module *module, const char *name, const char *glob)
{
    const struct symbol *symbol = find(module, name);
    if (!symbol || !symbol->source || !text_matches(glob, symbol->source))
        fail_msg("%s is not from %s", name, glob);
}

static void check_own_functions(const struct module *module, const char *expected)
{
    struct strlist own = {0};
    for (size_t i = 0; i < module->symbol_count; i++) {
        if (!module->symbols[i].is_system && module->symbols[i].size)
            strlist_add(&own, module->symbols[i].name);
    }
    strlist_sort(&own);
    char *joined = strlist_join(&own, "; ");
    assert_string_equal(joined, expected);
    free(joined);
    strlist_free(&own);
}

static void check_c(const char *compiler)
{
    static const char *const builds[] = {"-O2 -g1 -fPIE -pie ./main.c", "-O2 -gdwarf-4 main.c",
                                         "-O2 -g main.c"};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        struct module module = build(compiler, builds[i]);
        check_own_functions(&module, "hidden; main; private; shown");
        check_source(&module, "hidden", "/*/main.c");
        check_source(&module, "main", "/*/main.c");
        assert_null(strstr(find(&module, "main")->source, "/./"));
        assert_true(strlist_has(&module.inlined, "melted"));
        assert_false(strlist_has(&module.inlined, "hidden"));
        assert_false(module.is_stripped || module.calls_hooks);
        module_free(&module);
    }
}

static void check_addresses(const char *compiler)
{
    struct module module = build(compiler, "-fno-pie -no-pie -finstrument-functions main.c");
    assert_true(module.calls_hooks);
    check_source(&module, "hidden", "main.c");
    assert_null(find(&module, "shown")->source);
    assert_non_null(find(&module, "puts"));

    struct buffer output = {0};
    assert_int_equal(
        child_run(&output, NULL,
                  &(struct child_spec){.argv = (const char *const[]){"./a.out", NULL}}),
        0);
    char *rest;
    assert_int_equal(strtoull(buffer_text(&output), &rest, 16), find(&module, "shown")->address);
    assert_int_equal(strtoull(rest, NULL, 16), find(&module, "puts")->address);
    buffer_free(&output);
    module_free(&module);
}

static void check_stripped(const char *compiler)
{
    struct module module = build(compiler, "-s -shared -fPIC -finstrument-functions main.c");
    assert_true(module.is_stripped && module.calls_hooks);
    check_own_functions(&module, "main; private; shown");
    module_free(&module);
}

static void check_cpp(const char *compiler)
{
    static const char *const builds[] = {"-g1 main.cpp", "main.cpp"};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        struct module module = build(compiler, builds[i]);
        check_own_functions(
            &module, "(anonymous namespace)::total(std::vector<int, std::allocator<int> > const&); "
                     "main; make(); ns::List<int>::find(int) const");
        if (i == 0) {
            check_source(&module, "ns::List<int>::find(int) const", "/*/main.cpp");
            check_source(&module, "std::vector<int, std::allocator<int> >::~vector()",
                         "*/include/c++/*");
        }
        module_free(&module);
    }

    /* The hooks keep a copy of each of these, however often it is inlined. */
    struct module module = build(compiler, "-O2 -g1 -finstrument-functions main.cpp");
    for (size_t i = 0; i < module.inlined.count; i++)
        assert_null(strpbrk(module.inlined.items[i], "<("));
    assert_false(strlist_has(&module.inlined, "total") || strlist_has(&module.inlined, "find"));
    module_free(&module);
}

TEST(gcc_programs_are_read)
{
    check_c("gcc");
    check_addresses("gcc");
    check_stripped("gcc");
}

TEST(clang_programs_are_read)
{
    check_c("clang");
    check_addresses("clang");
    check_stripped("clang");
}

TEST(gcc_cpp_programs_are_read)
{
    check_cpp("g++");
}

TEST(clang_cpp_programs_are_read)
{
    check_cpp("clang++");
}

TEST(the_identity_comes_from_the_build_id_or_the_headers)
{
    struct module named = build("cc", "-Wl,--build-id=0x61626364 main.c");
    struct module plain = build("cc", "-Wl,--build-id=none main.c");
    struct module stripped = build("cc", "-Wl,--build-id=none -s main.c");
    struct module other = build("cc", "-Wl,--build-id=none main.c runtime.c");
    assert_int_equal(named.identity, hash_bytes(HASH_START, "abcd", 4));
    assert_int_equal(plain.identity, stripped.identity);
    assert_int_not_equal(plain.identity, other.identity);
    module_free(&named);
    module_free(&plain);
    module_free(&stripped);
    module_free(&other);
}

static void check_traits(const char *arguments, bool calls_hooks, bool links_runtime)
{
    compile("cc", arguments);
    const struct module_traits traits = module_probe("a.out");
    assert_true(traits.is_loadable);
    assert_int_equal(traits.calls_hooks, calls_hooks);
    assert_int_equal(traits.links_runtime, links_runtime);
}

TEST(probing_finds_the_hooks_and_the_runtime)
{
    compile("cc", "-shared -fPIC -Wl,-soname,libperf-runtime.so -o libperf-runtime.so runtime.c");
    compile("cc", "-c runtime.c");
    assert_false(module_probe("libperf-runtime.so").calls_hooks);
    assert_false(module_probe("runtime.o").is_loadable);
    check_traits("main.c", false, false);
    check_traits("-finstrument-functions main.c", true, false);
    check_traits("-finstrument-functions main.c runtime.o", true, true);
    check_traits("-finstrument-functions -s main.c -L. -lperf-runtime", true, true);
}

TEST(other_files_are_refused_by_name)
{
    static const char *const cases[][2] = {
        {"main.c", "main.c: it is not an ELF file"},
        {"pipe", "pipe: it is not a regular file"},
        {".", "not a regular file"},
        {"absent", "absent: No such file"},
    };
    assert_int_equal(mkfifo("pipe", 0600), 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct module module;
        assert_false(module_probe(cases[i][0]).is_loadable);
        assert_error(module_load(&module, cases[i][0]), cases[i][1]);
        module_free(&module);
    }
}

TEST(a_damaged_file_is_read_in_part_or_refused)
{
    compile("cc", "-O2 -g main.c");
    struct buffer whole = {0};
    struct module module;
    assert_ok(file_read(&whole, "a.out", 1 << 24));
    assert_ok(file_write("damaged", whole.data, whole.length / 2));
    assert_error(module_load(&module, "damaged"), "cut short");
    module_free(&module);

    /* The tables and the debug information are at the end. */
    const size_t tail = whole.length < 7000 ? whole.length : 7000;
    struct random random = {7};
    for (int round = 0; round < 500; round++) {
        char *bytes = xmemdup(whole.data, whole.length, 1);
        for (int i = 0; i < 20; i++)
            bytes[whole.length - 1 - random_below(&random, tail)] = (char)random_next(&random);
        assert_ok(file_write("damaged", bytes, whole.length));
        const bool is_loadable = module_probe("damaged").is_loadable;
        assert_int_equal(module_load(&module, "damaged") == 0, is_loadable);
        module_free(&module);
        free(bytes);
    }
    buffer_free(&whole);
}

/* Whether it was read, in which case each of its bytes must count once. */
static bool layout_adds_up(const char *path)
{
    struct layout layout;
    const bool is_read = layout_read(&layout, path, "/nowhere/") == 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < layout.count; i++)
        sum += layout.parts[i].kind == LAYOUT_BSS ? 0 : layout.parts[i].bytes;
    if (is_read && layout.is_elf)
        assert_int_equal(sum, layout.file_bytes);
    layout_free(&layout);
    return is_read;
}

TEST(a_damaged_layout_adds_up_or_is_refused)
{
    static const char *const files[] = {"a.out", "main.o", "main.a"};
    enum { ROUNDS = 300, FAULTS = 8 };
    compile("cc", "-c -fdata-sections main.c");
    compile("cc", "main.o");
    compile("ar", "rcs main.a main.o");
    struct random random = {11};
    for (size_t file = 0; file < COUNT_OF(files); file++) {
        struct buffer whole = {0};
        assert_true(layout_adds_up(files[file]));
        assert_ok(file_read(&whole, files[file], 1 << 24));
        int read = 0;
        for (int round = 0; round < ROUNDS; round++) {
            char *bytes = xmemdup(whole.data, whole.length, 1);
            for (int i = 0; i < FAULTS; i++)
                bytes[random_below(&random, whole.length)] = (char)random_next(&random);
            assert_ok(file_write("damaged", bytes, whole.length));
            read += layout_adds_up("damaged");
            free(bytes);
        }
        assert_in_range(read, 1, ROUNDS - 1);
        buffer_free(&whole);
    }
}

TEST(the_library_is_known_by_mangled_names_too)
{
    assert_true(symbol_is_system("_ZN9__gnu_cxxeqIPiSt6vectorIiEQ1xEEbv", NULL));
    assert_true(symbol_is_system("_ZNKRSt8optionalIiE5valueEvQ1x", NULL));
    assert_true(symbol_is_system("_ZZNKSt6ranges3_fnclEvQ1xENKUlvE_clEv", NULL));
    assert_false(symbol_is_system("_ZN5Store3getITkSt8integraliEEvv", NULL));
    assert_false(symbol_is_system("Stop", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_is_known_by_mangled_names_too),
        cmocka_unit_test(gcc_programs_are_read),
        cmocka_unit_test(clang_programs_are_read),
        cmocka_unit_test(gcc_cpp_programs_are_read),
        cmocka_unit_test(clang_cpp_programs_are_read),
        cmocka_unit_test(the_identity_comes_from_the_build_id_or_the_headers),
        cmocka_unit_test(probing_finds_the_hooks_and_the_runtime),
        cmocka_unit_test(other_files_are_refused_by_name),
        cmocka_unit_test(a_damaged_file_is_read_in_part_or_refused),
        cmocka_unit_test(a_damaged_layout_adds_up_or_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
