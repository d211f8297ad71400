#include <stdlib.h>

#include "collectors/complexity/build.h"
#include "collectors/complexity/exclusion.h"
#include "instrument/compilers.h"
#include "unit.h"
#include "util/random.h"
#include "util/text.h"

/* As gcc reads its list. */
static bool is_excluded(const char *list, const char *name)
{
    struct strlist parts = {0};
    bool has_part = false;
    strlist_split(&parts, list, strlen(list), ',');
    for (size_t i = 0; i < parts.count; i++)
        has_part |= strstr(name, parts.items[i]) != NULL;
    strlist_free(&parts);
    return has_part;
}

TEST(a_selected_name_is_never_excluded)
{
    static const char letters[] = "abcXY01_";
    struct random random = {1};
    for (int round = 0; round < 200; round++) {
        struct complexity_options options = {0};
        for (uint64_t names = 1 + random_below(&random, 4); names; names--) {
            char name[12] = "";
            for (uint64_t length = 1 + random_below(&random, sizeof(name) - 1); length; length--)
                name[length - 1] = letters[random_below(&random, strlen(letters))];
            strlist_add(&options.functions, name);
        }
        char *list = exclusion_list_functions(&options);
        for (size_t i = 0; i < options.functions.count; i++)
            assert_false(is_excluded(list, options.functions.items[i]));
        assert_true(is_excluded(list, "main"));
        free(list);
        strlist_free(&options.functions);
    }
}

TEST(a_glob_leaves_only_the_excluded_substrings)
{
    struct complexity_options options = {0};
    assert_null(exclusion_list_functions(&options));
    strlist_add_array(&options.functions, (const char *const[]){"find", "sort_*", NULL});
    assert_null(exclusion_list_functions(&options));
    strlist_add_array(&options.exclude, (const char *const[]){"*swap*", "get*", "*put", "less", "*",
                                                              "**", "*a?b*", "*a,b*", NULL});
    char *list = exclusion_list_functions(&options);
    assert_string_equal(list, "swap");
    free(list);
    strlist_free(&options.functions);
    strlist_free(&options.exclude);
}

TEST(only_a_reserved_name_names_the_system)
{
    assert_true(complexity_names_system("std::sort"));
    assert_true(complexity_names_system("*std::vector<int>::*"));
    assert_true(complexity_names_system("__gnu_cxx::*"));
    assert_true(complexity_names_system("_Rb_tree::_M_insert"));
    assert_false(complexity_names_system("*"));
    assert_false(complexity_names_system("mystd::sort"));
    assert_false(complexity_names_system("list__Find"));
    assert_false(complexity_names_system("_helper"));
    assert_false(complexity_names_system("parse(std::string const&)"));
    assert_false(complexity_names_system("List<std::string>::find"));
}

/* `expected` is a glob. Any program serves as the compiler. */
static void assert_redirected(const char *argument, const char *expected)
{
    struct supervised_command command = {0};
    struct compilers compilers;
    strlist_add_array(&command.argv, (const char *const[]){"make", argument, NULL});
    compilers_redirect(&compilers, &command, "");
    if (!text_matches(expected, command.argv.items[1]))
        fail_msg("%s became %s", argument, command.argv.items[1]);
    compilers_free(&compilers);
    supervised_command_free(&command);
}

TEST(a_compiler_named_by_its_path_is_redirected)
{
    assert_redirected("CC=/bin/sh", "CC=sh-at????????");
    assert_redirected("CXX=tools/cxx -std=c++17", "CXX=cxx-at???????? -std=c++17");
    assert_redirected("CC=/usr/bin/ccache /bin/sh", "CC=/usr/bin/ccache sh-at????????");
    assert_redirected("-DCMAKE_C_COMPILER:FILEPATH=/bin/sh",
                      "-DCMAKE_C_COMPILER:FILEPATH=sh-at????????");
    assert_redirected("CC='/bin/sh -m64' ./configure&&make \"CXX=/bin/sh\";/bin/sh",
                      "CC='sh-at???????? -m64' ./configure&&make \"CXX=sh-at????????\";/bin/sh");
}

TEST(other_text_stays_as_it_is)
{
    static const char *const texts[] = {
        "HOSTCC=/bin/sh",
        "CC=gcc",
        "CC= /bin/sh",
        "CC=\"\" /bin/sh",
        "CC=",
        "CC=ccache",
        "CC=$HOME/bin/cc",
        "CC=/no/such/compiler",
        "CC=~/bin/cc",
        "CC=$(which cc)",
        "-DCMAKE_C_COMPILER_LAUNCHER=/bin/sh",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_redirected(texts[i], texts[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_selected_name_is_never_excluded),
        cmocka_unit_test(a_glob_leaves_only_the_excluded_substrings),
        cmocka_unit_test(only_a_reserved_name_names_the_system),
        cmocka_unit_test(a_compiler_named_by_its_path_is_redirected),
        cmocka_unit_test(other_text_stays_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
