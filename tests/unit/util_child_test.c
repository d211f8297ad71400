#include "unit.h"

#include "util/child.h"
#include "util/text.h"

static void run_for_messages(struct buffer *errors, const char *program, const char *option,
                             const char *script)
{
    const struct child_spec spec = {.argv = (const char *const[]){program, option, script, NULL}};
    assert_int_equal(child_run(NULL, errors, &spec), 0);
}

/* Going back stands for two processes that write at once, from one position. */
TEST(a_message_never_overwrites_another)
{
    struct buffer errors = {0};
    run_for_messages(&errors, "perl", "-e",
                     "syswrite STDERR, 'first '; sysseek STDERR, 0, 0; syswrite STDERR, 'second'");
    assert_string_equal(buffer_text(&errors), "first second");
    buffer_free(&errors);
}

/* As git's remote helpers do, which write their last words after git has gone. */
TEST(a_process_that_outlives_the_child_hides_no_message)
{
    for (int i = 0; i < 50; i++) {
        struct buffer errors = {0};
        run_for_messages(&errors, "sh", "-c",
                         "exec >&2; echo first; yes | dd bs=2 count=5000 status=none &"
                         "exec sleep 0.002");
        assert_non_null(text_after(buffer_text(&errors), "first"));
        buffer_free(&errors);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_never_overwrites_another),
        cmocka_unit_test(a_process_that_outlives_the_child_hides_no_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
