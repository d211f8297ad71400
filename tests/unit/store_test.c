#include "unit.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "store/catalog.h"
#include "store/record.h"
#include "store/walk.h"
#include "util/file.h"

#define COMMIT "0123456789012345678901234567890123456789"

enum { WRITERS = 4, WRITES = 5 };

static int make_folder(void **state)
{
    char *folder = NULL;
    const int result = folder_make_temporary(&folder);
    *state = folder;
    return result;
}

static int remove_folder(void **state)
{
    const int result = folder_remove(*state);
    free(*state);
    return result;
}

static int put(const char *folder, const char *commit, int64_t second, enum outcome_kind kind)
{
    struct store *store = NULL;
    struct profile profile = {.header = {.commit = xstrdup(commit),
                                         .job = xstrdup("sort"),
                                         .collector = xstrdup("time"),
                                         .time_ns = second * 1000000000},
                              .outcome = {.kind = kind}};
    int result = store_open(&store, folder, "main");
    result = result ? result : store_begin(store);
    result = result ? result : store_end(store, store_put(store, &profile, NULL));
    profile_free(&profile);
    store_close(store);
    return result;
}

static void assert_catalog(const char *folder, const char *commit, size_t count,
                           int64_t second_that_counts)
{
    struct store *store = NULL;
    struct catalog catalog;
    assert_ok(store_open(&store, folder, "main"));
    catalog_read(&catalog, store, commit);
    assert_int_equal(catalog.count, count);
    assert_int_equal(catalog_find(&catalog, catalog.items[0].key)->header.time_ns,
                     second_that_counts * 1000000000);
    catalog_free(&catalog);
    store_close(store);
}

static void a_later_failure_hides_a_success_only_for_work(void **state)
{
    for (int64_t second = 1; second <= 3; second++) {
        const enum outcome_kind kind = second < 3 ? OUTCOME_OK : OUTCOME_FAILED;
        assert_ok(put(*state, COMMIT, second, kind));
        assert_ok(put(*state, PROFILE_WORK, second, kind));
    }
    assert_catalog(*state, COMMIT, 3, 2);
    assert_catalog(*state, PROFILE_WORK, 3, 3);
}

static void concurrent_writers_lose_nothing(void **state)
{
    for (int64_t writer = 0; writer < WRITERS; writer++) {
        if (fork() != 0)
            continue;
        int result = 0;
        for (int64_t i = 1; i <= WRITES && !result; i++)
            result = put(*state, COMMIT, writer * WRITES + i, OUTCOME_OK);
        _exit(result != 0);
    }
    for (int status = 0; wait(&status) > 0;)
        assert_int_equal(status, 0);
    assert_catalog(*state, COMMIT, (size_t)WRITERS * WRITES, (int64_t)WRITERS * WRITES);
}

static int list_file(const struct store_file *file, void *list)
{
    static const char *const kinds[] = {"format", "profile", "record", "index", "foreign", "lost"};
    buffer_printf(list, "%s:%.4s ", kinds[file->kind], file->commit);
    return 0;
}

static void assert_walk(struct store *store, enum store_side side, const git_tree *known,
                        const char *expected)
{
    struct buffer list = {0};
    assert_ok(store_walk(store, store->tips[side].tree, known, list_file, &list));
    assert_string_equal(buffer_text(&list), expected);
    buffer_free(&list);
}

static void a_walk_tells_files_apart_and_passes_over_known_ones(void **state)
{
    struct store *store = NULL;
    git_tree *before = NULL;
    assert_ok(put(*state, COMMIT, 1, OUTCOME_OK));
    assert_ok(put(*state, PROFILE_WORK, 1, OUTCOME_OK));
    assert_ok(store_open(&store, *state, "main"));
    assert_walk(store, STORE_SHARED, NULL, "profile:0123 format: ");
    assert_walk(store, STORE_LOCAL, NULL, "format: profile:WORK ");

    struct store_tip *tip = &store->tips[STORE_SHARED];
    assert_ok(git_tree_dup(&before, tip->tree));
    const git_oid *blob = git_tree_entry_id(git_tree_entry_byname(before, STORE_FORMAT_FILE));
    char word[] = "undo";
    assert_ok(store_begin(store));
    assert_ok(record_put(store, COMMIT, &(struct record){.kind = word, .tree = word}));
    store_plan_file(tip, xstrdup("a/b/c/d/e"), blob);
    store_plan_file(tip, xstrdup("01/0123456789abcdef-x"), blob);
    store_plan_file(tip, xstrdup("work/0123456789abcdef-x"), blob);
    assert_ok(store_commit(store));
    assert_walk(store, STORE_SHARED, before, "foreign: record:0123 foreign: index:0123 foreign: ");

    assert_ok(store_begin(store));
    store_plan_removal(tip, xstrdup("a"));
    assert_ok(store_commit(store));
    assert_walk(store, STORE_SHARED, before, "foreign: record:0123 index:0123 foreign: ");
    git_tree_free(before);
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_later_failure_hides_a_success_only_for_work, make_folder,
                                        remove_folder),
        cmocka_unit_test_setup_teardown(concurrent_writers_lose_nothing, make_folder,
                                        remove_folder),
        cmocka_unit_test_setup_teardown(a_walk_tells_files_apart_and_passes_over_known_ones,
                                        make_folder, remove_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
