#include "causes/c_source.h"

#include <stdlib.h>

#include "unit.h"
#include "vcs/tree_diff.h"

static void assert_stripped(const char *path, const char *source, const char *expected)
{
    struct buffer text = {0};
    buffer_add_text(&text, source);
    c_source_strip(&text, path);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

TEST(comments_go_and_their_lines_stay)
{
    assert_stripped("a.c", "a = 1; /* b\r\n c */ d; // e \\\n f\n  * g;\n// h",
                    "a=1;\nd;\n\n*g;\n\n");
    assert_stripped("a.cc", "f(\"// a\", R\"(/*\n)\");\n", "f(\"// a\",R\"(/*\n)\");\n");
    assert_stripped("a.py", "a // b\n", "a // b\n");
}

TEST(members_are_declarations_and_statements_are_not)
{
    static const char source[] = "#define OPEN {\n"
                                 "namespace n { struct s {\n"
                                 "    int f() {\n"
                                 "        if (a) { b('}'); }\n"
                                 "    }\n"
                                 "    int g() { return 1; }\n"
                                 "}; }\n"
                                 "struct s *\n"
                                 "h(void)\n"
                                 "{ c; d;\n"
                                 "}\n";
    static const struct line_range expected[] = {{1, 1}, {2, 2},  {3, 5},  {3, 5},  {3, 5}, {6, 6},
                                                 {7, 7}, {8, 12}, {8, 12}, {8, 12}, {8, 12}};
    struct strlist lines = {0};
    tree_diff_split_lines(&lines, source, sizeof(source) - 1);
    struct line_range *ranges = c_source_declarations(&lines, "a.cpp");
    assert_memory_equal(ranges + 1, expected, sizeof(expected));
    free(ranges);
    strlist_free(&lines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_go_and_their_lines_stay),
        cmocka_unit_test(members_are_declarations_and_statements_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
