#include <stdlib.h>

#include "symbols/name.h"
#include "unit.h"
#include "util/buffer.h"
#include "util/random.h"

#define FIND "ns::List<std::pair<int, char const*> >::find(char const*) const"
#define LAMBDA "main::{lambda(int)#1}::operator()(int) const"

TEST(names_are_demangled_without_return_types_or_tags)
{
    static const char *const cases[][2] = {
        {"list_find", "list_find"},
        {"i", "i"},
        {"_Zebra", "_Zebra"},
        {"_ZNK2ns4ListIiE4findEi", "ns::List<int>::find(int) const"},
        {"_Z5twiceIiET_S0_", "twice<int>(int)"},
        {"_Z4nameB5cxx11v", "name()"},
        {"_Z5applyIiEvPFT_iE", "apply<int>(int (*)(int))"},
        {"_ZZ4mainENKUliE_clEi", LAMBDA},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *name = symbol_demangle(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

static void check_pairs(const char *const (*pairs)[2], size_t count, bool expected)
{
    for (size_t i = 0; i < count; i++) {
        if (symbol_matches(pairs[i][0], pairs[i][1]) != expected)
            fail_msg("'%s' should %s '%s'", pairs[i][0], expected ? "select" : "not select",
                     pairs[i][1]);
    }
}

TEST(patterns_select_what_they_name)
{
    static const char *const pairs[][2] = {
        {"list_find", "list_find"},
        {"list_*", "list_find"},
        {"l?st_find", "list_find"},
        {"*", FIND},
        {"find", FIND},
        {"List::find", FIND},
        {"ns::List::find", FIND},
        {"::ns::List::find", FIND},
        {"List::*", FIND},
        {"ns::*", FIND},
        {"List<*>::find", FIND},
        {"List<std::pair<int,const char*>>::find", FIND},
        {"find(char const*)", FIND},
        {"find ( const char * ) const", FIND},
        {"find(*)", FIND},
        {"find(*char*)", FIND},
        {"f(int, *)", "f(int, char)"},
        {"f(void)", "f()"},
        {"f(char *const *)", "f(char* const*)"},
        {"f(const std::pair<int, int> &)", "f(std::pair<int, int> const&)"},
        {"f(int (*)(int))", "f(int (*)(int))"},
        {"f", "f(int (*)(int))"},
        {"get() &&", "Box::get() &&"},
        {"get()", "Box::get() const &"},
        {"sort_*", "ns::sort_heap(int*)"},
        {"~List", "List<int>::~List()"},
        {"List<int>::map", "List<int>::map<char>(char)"},
        {"List::map<char>", "List<int>::map<char>(char)"},
        {"f", "f<((1)>(2))>(int)"},
        {"f", "(anonymous namespace)::f(int)"},
        {"(anonymous namespace)::f", "(anonymous namespace)::f(int)"},
        {"ns::f", "ns::(anonymous namespace)::f(int)"},
        {"main::*", LAMBDA},
        {"*lambda*", LAMBDA},
        {"main::{lambda(int)#1}::operator()", LAMBDA},
        {"operator()", LAMBDA},
        {"operator()(int)", LAMBDA},
        {"run::Local::step", "run(int) const::Local::step()"},
        {"operator*", "It::operator*() const"},
        {"operator *=", "V::operator*=(int)"},
        {"operator[]", "V::operator[](unsigned long)"},
        {"operator->", "It::operator->()"},
        {"operator<", "operator<(A const&, A const&)"},
        {"operator<", "operator< <int>(A<int>)"},
        {"operator<<", "ns::operator<< <int>(A<int>)"},
        {"operator>", "operator><int>(A<int>)"},
        {"operator bool", "A::operator bool() const"},
        {"operator new[]", "A::operator new[](unsigned long)"},
        {"A::operator ns::B<int>", "A::operator ns::B<int>() const"},
        {"*operator*", "V::operator+(V)"},
        {"operator_*", "operator_table"},
    };
    check_pairs(pairs, COUNT_OF(pairs), true);
}

TEST(patterns_select_nothing_else)
{
    static const char *const pairs[][2] = {
        {"find", "list_find"},
        {"list", "list_find"},
        {"", "list_find"},
        {"ns::find", "find"},
        {"ist::find", FIND},
        {"List", FIND},
        {"::find", FIND},
        {"List<int>::find", FIND},
        {"find(int)", FIND},
        {"pair::find", FIND},
        {"*sort*", "print(sorter)"},
        {"main", LAMBDA},
        {"find(char const*)", "find(char const*, int)"},
        {"find(char*)", "find(char**)"},
        {"find(int*)", "find(int)"},
        {"List<char*>::find", "List<char>::find()"},
        {"get() const", "Box::get()"},
        {"get() &", "Box::get() &&"},
        {"List", "List::~List()"},
        {"operator*", "V::operator+(V)"},
        {"operator*", "V::operator*=(int)"},
        {"operator<", "operator<<(A, int)"},
        {"operator<", "operator<=(A, A)"},
        {"operator-", "It::operator->()"},
        {"operator()", "V::operator[](int)"},
        {"B", "A::operator ns::B() const"},
    };
    check_pairs(pairs, COUNT_OF(pairs), false);
}

TEST(the_identifier_is_how_func_starts)
{
    static const char *const cases[][2] = {
        {"list_find", "list_find"},
        {FIND, "find"},
        {LAMBDA, "operator"},
        {"List<int>::~List()", "~List"},
        {"twice<ns::A>(ns::A)", "twice"},
        {"A::operator ns::B() const", "operator"},
        {"(anonymous namespace)::operators(int)", "operators"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *identifier = symbol_identifier(cases[i][0]);
        assert_string_equal(identifier, cases[i][1]);
        free(identifier);
    }
}

TEST(suggestions_come_best_first_and_once)
{
    struct strlist names = {0}, nearest = {0};
    symbol_suggest(&nearest, "find", &names, 3);
    assert_int_equal(nearest.count, 0);
    strlist_add_array(&names, (const char *const[]){"main", "Tree::find(int)", "List::find(int)",
                                                    "List::find(int)", "list_insert", NULL});
    symbol_suggest(&nearest, "List::fnid", &names, 2);
    symbol_suggest(&nearest, "insert*", &names, 1);
    char *joined = strlist_join(&nearest, " ");
    assert_string_equal(joined, "List::find(int) Tree::find(int) list_insert");
    free(joined);
    strlist_free(&nearest);
    strlist_free(&names);
}

TEST(a_name_that_starts_with_the_word_comes_before_shorter_ones)
{
    static const char *const cases[][2] = {
        {"parse", "parse_top_level_value sparse pause"},
        {"PARSE", "parse_top_level_value sparse"},
        {"pa", "pause parse_top_level_value"},
    };
    struct strlist names = {0};
    strlist_add_array(&names,
                      (const char *const[]){"pause", "sparse", "f", "parse_top_level_value", NULL});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct strlist nearest = {0};
        symbol_suggest(&nearest, cases[i][0], &names, i ? 2 : 3);
        char *joined = strlist_join(&nearest, " ");
        assert_string_equal(joined, cases[i][1]);
        free(joined);
        strlist_free(&nearest);
    }
    strlist_free(&names);
}

static char *random_name(struct random *random)
{
    static const char *const pieces[] = {"a", "::", ":", "<", ">", "(",      ")",        "{",
                                         "}", "[",  "*", " ", ",", "const ", "operator", "\xff"};
    struct buffer text = {0};
    for (size_t left = random_below(random, 12); left; left--)
        buffer_add_text(&text, pieces[random_below(random, COUNT_OF(pieces))]);
    return buffer_detach(&text);
}

TEST(any_text_can_be_a_pattern_or_a_name)
{
    struct random random = {1};
    for (int i = 0; i < 20000; i++) {
        char *name = random_name(&random), *identifier = symbol_identifier(name);
        assert_true(symbol_matches("*", name));
        assert_contains(name, identifier);
        char *pattern = xformat("%sz", name), *other = xformat("%sy", name);
        assert_false(symbol_matches(pattern, other));
        free(other);
        free(pattern);
        free(identifier);
        free(name);
    }
}

TEST(a_lasting_name_drops_what_differs_between_builds)
{
    static const char *const cases[][2] = {
        {"parse.constprop.0.isra.0", "parse"},
        {"count.12", "count"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"_ZN3geo4areaEi.cold", "geo::area(int)"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"net/http.Get", "net/http.Get"},
        {".LC0", ".LC0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *name = symbol_lasting_name(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_demangled_without_return_types_or_tags),
        cmocka_unit_test(patterns_select_what_they_name),
        cmocka_unit_test(patterns_select_nothing_else),
        cmocka_unit_test(the_identifier_is_how_func_starts),
        cmocka_unit_test(suggestions_come_best_first_and_once),
        cmocka_unit_test(a_name_that_starts_with_the_word_comes_before_shorter_ones),
        cmocka_unit_test(any_text_can_be_a_pattern_or_a_name),
        cmocka_unit_test(a_lasting_name_drops_what_differs_between_builds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
