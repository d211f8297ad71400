#include "unit.h"

#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"

static int enter_scratch(void **state)
{
    char *path = NULL;
    const int result = folder_make_temporary(&path);
    *state = path;
    return result < 0 ? result : chdir(path);
}

static int remove_scratch(void **state)
{
    const int result = folder_remove(*state);
    free(*state);
    return result;
}

TEST(files_read_back_up_to_a_limit)
{
    struct buffer text = {0};
    assert_ok(file_write("file", "old and longer", 14));
    assert_ok(file_replace("file", "a\0b", 3, 0600));
    assert_ok(file_read(&text, "file", 3));
    assert_int_equal(text.length, 3);
    assert_memory_equal(text.data, "a\0b", 3);
    assert_error(file_read(&text, "file", 2), "file is larger than the limit of 2 B");
    assert_error(file_read(&text, "/dev/zero", 100000), "larger than the limit");
    buffer_free(&text);
}

TEST(errors_name_the_path_and_the_cause)
{
    struct buffer text = {0};
    assert_int_equal(file_read(&text, "absent", 1), ERROR_NOT_FOUND);
    assert_error(error_prefix("job %d", 1), "job 1: cannot read absent: No such file");
    assert_error(file_replace_text("absent/file", ""), "cannot write absent/file");
    assert_error(file_write("/dev/full", "a", 1), "No space left");
}

TEST(removing_a_folder_follows_no_link)
{
    struct strlist names = {0};
    assert_ok(folder_make("kept/inner"));
    assert_ok(folder_make("gone/b/deep"));
    assert_ok(symlink("../kept", "gone/a"));
    assert_ok(folder_list(&names, "gone"));
    assert_int_equal(names.count, 2);
    assert_string_equal(names.items[0], "a");
    assert_ok(folder_remove("gone"));
    assert_ok(folder_remove("gone"));
    assert_false(file_exists("gone"));
    assert_true(folder_has("kept", "inner"));
    strlist_free(&names);
}

TEST(a_lock_excludes_until_it_is_closed)
{
    int fd = file_lock("lock", LOCK_EX);
    assert_ok(fd);
    assert_int_equal(file_lock("lock", LOCK_SH | LOCK_NB), ERROR_NOT_FOUND);
    file_close(&fd);
    fd = file_lock("lock", LOCK_EX | LOCK_NB);
    assert_ok(fd);
    file_close(&fd);
}

static void assert_path(char *path, const char *expected)
{
    assert_string_equal(path, expected);
    free(path);
}

TEST(paths_join_and_split)
{
    assert_path(path_join("a", "b"), "a/b");
    assert_path(path_join("a/", "b"), "a/b");
    assert_path(path_join("a", "/b"), "/b");
    assert_path(path_parent("a/b"), "a");
    assert_path(path_parent("/a"), "/");
    assert_path(path_parent("a"), ".");
    assert_string_equal(path_base("a/b"), "b");
}

TEST(a_path_is_within_a_folder_by_where_it_really_leads)
{
    assert_ok(folder_make("top/inner"));
    assert_ok(folder_make("topmost"));
    assert_ok(symlink("../topmost", "top/out"));
    assert_ok(symlink("top/inner", "in"));
    assert_true(path_is_within("top", "top"));
    assert_true(path_is_within("top/inner", "top/"));
    assert_true(path_is_within("in", "top"));
    assert_false(path_is_within("topmost", "top"));
    assert_false(path_is_within("top/out", "top"));
    assert_false(path_is_within("top/..", "top"));
    assert_false(path_is_within("top/missing", "top"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_read_back_up_to_a_limit),
        cmocka_unit_test(errors_name_the_path_and_the_cause),
        cmocka_unit_test(removing_a_folder_follows_no_link),
        cmocka_unit_test(a_lock_excludes_until_it_is_closed),
        cmocka_unit_test(paths_join_and_split),
        cmocka_unit_test(a_path_is_within_a_folder_by_where_it_really_leads),
    };
    return cmocka_run_group_tests(tests, enter_scratch, remove_scratch);
}
