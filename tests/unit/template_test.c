#include "unit.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/template.h"
#include "util/file.h"
#include "util/random.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static struct strlist with_value(const char *value)
{
    struct strlist variables = {0};
    strlist_take(&variables, xformat("v=%s", value));
    return variables;
}

static void expect_text(char *actual, const char *expected)
{
    assert_string_equal(actual, expected);
    free(actual);
}

/* The arguments, joined by bars. */
static char *arguments_of(const char *command, const char *value)
{
    struct strlist variables = with_value(value);
    struct strlist argv = {0};
    assert_ok(template_build_argv(&argv, command, &variables));
    char *joined = strlist_join(&argv, "|");
    strlist_free(&argv);
    strlist_free(&variables);
    return joined;
}

static char *bound(const char *command, const char *value)
{
    struct strlist variables = with_value(value);
    char *text = template_bind(command, &variables);
    strlist_free(&variables);
    return text;
}

static char *output_of(const char *command, const char *value)
{
    struct strlist variables = with_value(value);
    struct strlist argv = {0};
    struct buffer output = {0};
    int ends[2];
    assert_ok(template_build_argv(&argv, command, &variables));
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        execvp(argv.items[0], argv.items);
        _exit(127);
    }
    close(ends[1]);
    assert_ok(file_read_fd(&output, ends[0], "the output", 1 << 20));
    close(ends[0]);
    waitpid(child, NULL, 0);
    strlist_free(&argv);
    strlist_free(&variables);
    return buffer_detach(&output);
}

/* No part names a program or redirects, so a quoting fault can do no harm. */
static char *random_value(struct random *random)
{
    static const char *const parts[] = {" ", "'", "\"", "$", ";", "\n", "*",  "\\", "`",  "(", ")",
                                        "q", "7", "=",  "#", "~", "}",  "$v", "$$", "\t", "é", "&"};
    struct buffer value = {0};
    for (size_t left = random_below(random, 7); left; left--)
        buffer_add_text(&value, parts[random_below(random, COUNT_OF(parts))]);
    return buffer_detach(&value);
}

TEST(a_value_is_one_argument_wherever_it_stands)
{
    static const char *const commands[] = {
        "printf '<%s>' $v",
        "printf '<%s>' '${v}'",
        "printf '<%s>' \"$v\"",
        "printf '<%s>' $v;",
        "printf '<%s>' '$v' | cat",
        ": it\\'s; printf '<%s>' \"$v\"",
        "printf %s \"$(printf '<%s>' $v)\"",
        "printf %s \"$( (:); printf '<%s>' \"$v\")\"",
        "printf %s \"`printf '<%s>' $v`\"",
        "printf %s \"`printf '<%s>' \\\"$v\\\"`\"",
        "x=`printf '<%s>' \"$v\"`; printf %s \"$$x\"",
        "x=`printf '<%s>' '$v'`; printf %s \"$${x}\"",
        "x=$v; printf '<%s>' \"$$x\"",
        "x=; printf '<%s>' $$x$v",
        "x=; printf '<%s>' \"$$x$v\"",
        "printf '<%s>' \"${unset_name:-$v}\"",
        "printf '<%s>' ${unset_name:-$v}",
        "# it's $v\nprintf '<%s>' $v",
        ": <<END\nit's\nEND\nprintf '<%s>' $v",
    };
    struct random random = {1};
    for (size_t round = 0; round < 20 * COUNT_OF(commands); round++) {
        const char *command = commands[round % COUNT_OF(commands)];
        char *value = random_value(&random);
        char *expected = xformat("<%s>", value);
        char *template = bound(command, value);
        expect_text(output_of(command, value), expected);
        expect_text(output_of(template, "other"), expected);
        free(template);
        free(expected);
        free(value);
    }
}

TEST(words_come_back_as_they_were)
{
    struct random random = {2};
    for (size_t round = 0; round < 3000; round++) {
        char *first = random_value(&random);
        char *second = random_value(&random);
        char *command = template_from_words(WORDS(first, second, "n=$size"), WORDS("size"));
        struct strlist variables = {0};
        struct strlist argv = {0};
        strlist_add(&variables, "size=5");
        assert_ok(template_build_argv(&argv, command, &variables));
        assert_int_equal(argv.count, 3);
        expect_text(first, argv.items[0]);
        expect_text(second, argv.items[1]);
        assert_string_equal(argv.items[2], "n=5");
        strlist_free(&argv);
        strlist_free(&variables);
        free(command);
    }
    expect_text(template_from_words(WORDS("./sort", "$size"), NULL), "./sort $size");
    expect_text(template_from_words(WORDS("cd", "$$a $b"), NULL), "'cd' '$$a $b'");
}

TEST(the_template_alone_decides_on_a_shell)
{
    static const char *const commands[] = {"a | b", "a > b", "a *",        "a ~",   "a $1", "a $$x",
                                           "A=1 b", "cd x",  "! a",        "a # b", "a\nb", "a `b`",
                                           ". x",   "exit",  "a \"$(b)\"", "a $PWD"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        char *arguments = arguments_of(commands[i], "");
        assert_contains(arguments, "/bin/sh|-c|");
        free(arguments);
    }
    expect_text(arguments_of("a  'b|*' \"c\\\"\\d\" e\\ f '' x=1 \\\n g", ""),
                "a|b|*|c\"\\d|e f||x=1|g");
    expect_text(arguments_of("$v $v", "cd"), "cd|cd");
    expect_text(arguments_of("a $v", "; *"), "a|; *");
    expect_text(arguments_of("a \\$v \"\\$v\" '$$v' '$1' '\\$v'", "x"), "a|$v|$v|$v|$1|\\x");
}

TEST(a_harmless_value_does_not_become_syntax)
{
    expect_text(arguments_of("a $v; b", "x.y"), "/bin/sh|-c|a x.y; b");
    expect_text(arguments_of("a $v>f", "2"), "/bin/sh|-c|a '2'>f");
    expect_text(arguments_of("a; $v b", "A=1"), "/bin/sh|-c|a; 'A=1' b");
    expect_text(output_of("echo $$$v", "1"), "$1\n");
}

TEST(scripts_stop_at_the_first_failure)
{
    expect_text(output_of("echo a\nfalse\necho b", ""), "a\n");
    expect_text(output_of("false; echo b", ""), "b\n");
}

TEST(arithmetic_and_here_documents)
{
    expect_text(output_of("echo $((($v + 1) * 2)) $v", "20"), "42 20\n");
    expect_text(output_of("cat <<A; cat <<-'B'\n'$v\nA\n\t\"$v\n\tB\necho $v", "$x `"),
                "'$x `\n\"$x `\n$x `\n");
}

TEST(environment_variables_stay_one_argument)
{
    setenv("TEMPLATE_TEST", "a  b", 1);
    expect_text(output_of("printf '<%s>' $TEMPLATE_TEST", ""), "<a  b>");
    expect_text(output_of("printf '<%s>' $TEMPLATE_TEST '$TEMPLATE_TEST';", ""), "<a  b><a  b>");
    expect_text(output_of("cd /; echo $PWD", ""), "/\n");
    expect_text(bound("a $TEMPLATE_TEST", ""), "a $TEMPLATE_TEST");
}

TEST(bad_commands_are_refused)
{
    static const char *const cases[][2] = {
        {"a 'b", "single quote"},      {"a \"b", "double quote"},     {"a `b", "backtick"},
        {"a $(b", "$( is never"},      {"a $w", "$w is not defined"}, {" ", "empty"},
        {"a $(($v))", "whole number"}, {"a <<E\n$v\nE", "one line"},
    };
    struct strlist variables = with_value("x\ny");
    struct strlist argv = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_error(template_build_argv(&argv, cases[i][0], &variables), cases[i][1]);
    assert_int_equal(argv.count, 0);
    strlist_free(&variables);
}

TEST(binding_listing_and_expanding)
{
    expect_text(bound("./$v $size $$x $w$v", "a"), "./a $size $$x ${w}a");
    expect_text(bound("a $v", "$b c"), "a '$$b c'");
    assert_true(template_uses("a ${size}", "size"));
    assert_false(template_uses("a $$size \\$size $sizes", "size"));
    assert_false(template_uses(NULL, "size"));
    struct strlist variables = with_value("a 'b");
    expect_text(template_expand("it's $v/${v}$$v\\$v$no_such $1", &variables),
                "it's a 'b/a 'b$v$v $1");
    strlist_free(&variables);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_one_argument_wherever_it_stands),
        cmocka_unit_test(words_come_back_as_they_were),
        cmocka_unit_test(the_template_alone_decides_on_a_shell),
        cmocka_unit_test(a_harmless_value_does_not_become_syntax),
        cmocka_unit_test(scripts_stop_at_the_first_failure),
        cmocka_unit_test(arithmetic_and_here_documents),
        cmocka_unit_test(environment_variables_stay_one_argument),
        cmocka_unit_test(bad_commands_are_refused),
        cmocka_unit_test(binding_listing_and_expanding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
