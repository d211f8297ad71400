#include "unit.h"

#include <stdlib.h>

#include "config/template.h"
#include "util/child.h"
#include "util/random.h"

static const char *const shells[] = {"/bin/sh", "bash"};

static int run_script(struct buffer *output, const char *shell, const char *script)
{
    const char *const argv[] = {shell, "-c", script, NULL};
    return child_run(output, NULL, &(struct child_spec){.argv = argv});
}

static void expect_run(const char *command, int status, const char *output)
{
    struct strlist argv = {0};
    assert_ok(template_build_argv(&argv, command, &(struct strlist){0}));
    assert_int_equal(argv.count, 3);
    for (size_t i = 0; i < COUNT_OF(shells); i++) {
        struct buffer printed = {0};
        const int actual = run_script(&printed, shells[i], argv.items[2]);
        if (actual != status || strcmp(buffer_text(&printed), output) != 0)
            fail_msg("%s gave %d and '%s' for: %s\n%s", shells[i], actual, buffer_text(&printed),
                     command, argv.items[2]);
        buffer_free(&printed);
    }
    strlist_free(&argv);
}

TEST(a_failing_stage_fails_its_pipeline_wherever_that_stands)
{
    static const char *const commands[] = {
        "exit 3 | cat",
        "true|exit 3|cat",
        "true | exit 3",
        "(exit 3; yes) | cat # a | b",
        "exit 3 | cat && echo no",
        "false || exit 3 | cat",
        "exit 3 | cat\necho no",
        "exit 3 | # why\n\n cat\necho no",
        "exit 3 \\\n | \\\n cat",
        "{ (exit 3); echo no; } | cat\n:",
        "(exit 3 | cat)",
        "{ exit 3 | cat; } | cat",
        "x=$(exit 3 | cat)",
        "x=\"$(exit 3|cat)\"\necho no",
        "x=`exit 3 | cat`",
        "if true; then exit 3 | cat; fi",
        "if false; then :; elif false; then :; else exit 3 | { cat; } fi",
        "for i in a do; do exit 3 | cat; done",
        "case a in b|c) ;; (a|d) exit 3 | cat;; esac",
        "f() { exit 3 | cat; }; f",
        "exec sh -c 'exit 3' 2>&1 | cat >|/dev/null",
        "sh <<END | cat\nexit 3\nEND\necho no",
        "sh <<'END' |\nexit 3\nEND\ncat",
        "IFS=3; exit 3 | cat",
        "{ yes; exit 3; } | head -n 0",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        expect_run(commands[i], 3, "");
    expect_run("sh -c 'kill -KILL $$$$' | cat", 137, "");
}

TEST(a_stage_that_sigpipe_ends_has_not_failed)
{
    expect_run("yes | head -n 1", 0, "y\n");
    expect_run("yes | cat | head -n 1\necho next", 0, "y\nnext\n");
    expect_run("(yes | cat) | head -n 1", 0, "y\n");
    expect_run("while :; do echo y; done | head -n 1", 0, "y\n");
}

TEST(a_pipeline_that_is_tested_keeps_its_meaning)
{
    expect_run("false | true || echo no", 0, "");
    expect_run("true | false || echo yes", 0, "yes\n");
    expect_run("(false | true) && echo yes || echo no", 0, "yes\n");
    expect_run("if false | true; then echo yes; fi", 0, "yes\n");
    expect_run("until false | true; do exit 1; done", 0, "");
    expect_run("! false | true", 1, "");
    expect_run("! true | false\necho yes", 0, "yes\n");
    expect_run("false | true & wait $!", 0, "");
    expect_run("{ false || true; } | cat", 0, "");
}

TEST(a_guard_leaves_the_script_its_own_state)
{
    expect_run("(exit 4); echo $? | cat", 0, "4\n");
    expect_run("set -- a b; echo $2 | cat; echo $#", 0, "b\n2\n");
    expect_run("exec 9>&1 8>&1; echo a >&9 | cat; echo b >&8 | cat", 0, "a\nb\n");
    expect_run("trap 'echo end' EXIT; echo a | cat", 0, "a\nend\n");
    expect_run("echo 'a|b' \"c|d\" e\\|f $((1|2)) ${x:-g|h} | cat", 0, "a|b c|d e|f 3 g|h\n");
    expect_run("cat <<END | cat\na | b\nEND", 0, "a | b\n");
    expect_run("echo `echo \\`echo a | cat\\``", 0, "a\n");
    expect_run("echo $(case a in a|b) echo c | cat;; esac)", 0, "c\n");
}

TEST(a_command_without_a_pipeline_gets_no_guard)
{
    struct strlist argv = {0};
    assert_ok(template_build_argv(&argv, "a '|' || b >|c", &(struct strlist){0}));
    assert_string_equal(argv.items[2], "a '|' || b >|c");
    strlist_free(&argv);
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static void add_random_script(struct buffer *out, struct random *random, size_t depth)
{
    static const char *const leaves[] = {"echo a", "true", "true", "echo '|' 2>&1", "(exit 3)"};
    static const char *const forms[] = {
        "{ @ | { cat; @; }; }",
        "( @|(cat;@) )",
        "{ @ && @; }",
        "{ @; @; }",
        "if :; then @; fi",
        "x=$( @ )",
        "for i in 1; do @; done",
        "{ @ 2>&1 | cat | cat; }",
    };
    const char *form = depth ? forms[random_below(random, COUNT_OF(forms))]
                             : leaves[random_below(random, COUNT_OF(leaves))];
    for (; *form; form++) {
        if (*form == '@')
            add_random_script(out, random, random_below(random, depth));
        else
            buffer_add_char(out, *form);
    }
}

/* Every reader here reads to the end, so that no stage meets SIGPIPE. */
TEST(random_scripts_end_as_under_the_pipefail_of_bash)
{
    struct random random = {3};
    for (size_t round = 0; round < 150; round++) {
        struct buffer script = {0}, output = {0};
        add_random_script(&script, &random, 5);
        char *strict = xformat("set -o pipefail; %s", script.data);
        const int status = run_script(&output, "bash", strict);
        expect_run(script.data, status, buffer_text(&output));
        free(strict);
        buffer_free(&output);
        buffer_free(&script);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failing_stage_fails_its_pipeline_wherever_that_stands),
        cmocka_unit_test(a_stage_that_sigpipe_ends_has_not_failed),
        cmocka_unit_test(a_pipeline_that_is_tested_keeps_its_meaning),
        cmocka_unit_test(a_guard_leaves_the_script_its_own_state),
        cmocka_unit_test(a_command_without_a_pipeline_gets_no_guard),
        cmocka_unit_test(random_scripts_end_as_under_the_pipefail_of_bash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
