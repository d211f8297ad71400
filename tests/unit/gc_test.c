#include "unit.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "store/drop.h"
#include "store/gc.h"
#include "store/object_files.h"
#include "store/record.h"
#include "util/file.h"

#define COMMIT "0123456789012345678901234567890123456789"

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

static struct store *open_store(const char *folder)
{
    struct store *store = NULL;
    assert_ok(store_open(&store, folder, "main"));
    return store;
}

/* One write, of `count` profiles. */
static int put(struct store *store, const char *commit, int64_t first_second, int64_t count)
{
    struct profile profile = {.header = {.commit = xstrdup(commit),
                                         .job = xstrdup("sort"),
                                         .collector = xstrdup("time")}};
    int result = store_begin(store);
    for (int64_t i = 0; i < count && !result; i++) {
        profile.header.time_ns = (first_second + i) * 1000000000;
        result = store_put(store, &profile, NULL);
    }
    profile_free(&profile);
    return store_end(store, result);
}

static void pack(const char *folder, bool is_thorough)
{
    struct gc_report report;
    struct store *store = open_store(folder);
    assert_ok(gc_pack(&report, store, &(struct gc_plan){.is_thorough = is_thorough}));
    store_close(store);
}

/* Closes the store. */
static void assert_readable(struct store *store, const char *commit, size_t count)
{
    struct store_entries entries = {0};
    store_list(&entries, store, commit);
    assert_int_equal(entries.count, count);
    for (size_t i = 0; i < entries.count; i++) {
        struct profile profile;
        assert_ok(store_read(&profile, store, entries.items[i].id));
        profile_free(&profile);
    }
    free(entries.items);
    store_close(store);
}

static void readers_go_on_when_their_snapshot_is_deleted(void **state)
{
    struct store *writer = open_store(*state);
    struct record_list records;
    assert_ok(put(writer, COMMIT, 1, 1));
    assert_ok(store_begin(writer));
    assert_ok(store_end(writer, record_put(writer, COMMIT,
                                           &(struct record){.kind = (char[]){"accept"},
                                                            .tree = (char[]){COMMIT}})));
    struct store *of_profiles = open_store(*state);
    struct store *of_records = open_store(*state);
    assert_ok(put(writer, COMMIT, 2, 1));
    store_close(writer);
    pack(*state, true);

    assert_readable(of_profiles, COMMIT, 2);
    record_list_read(&records, of_records, COMMIT);
    assert_int_equal(records.count, 1);
    record_list_free(&records);
    store_close(of_records);
}

static void a_writer_does_not_rely_on_a_deleted_pack(void **state)
{
    struct store *writer = open_store(*state);
    struct drop_list old = {0};
    assert_ok(put(writer, PROFILE_WORK, 1, 1));
    pack(*state, true);
    assert_ok(store_refresh(writer));
    assert_ok(drop_choose_old_work(&old, writer, INT64_MAX));
    assert_ok(drop_apply(writer, &old));
    drop_list_free(&old);
    pack(*state, true);
    assert_readable(open_store(*state), PROFILE_WORK, 0);

    assert_ok(put(writer, PROFILE_WORK, 1, 1));
    store_close(writer);
    assert_readable(open_store(*state), PROFILE_WORK, 1);
}

static void a_small_addition_leaves_the_large_pack_alone(void **state)
{
    enum { MANY = 60, ROUNDS = 2 };
    struct object_files before;
    struct object_files after;
    struct store *store = open_store(*state);
    assert_ok(put(store, COMMIT, 1, MANY));
    pack(*state, true);
    object_files_list(&before, store);
    for (int64_t round = 0; round < ROUNDS; round++) {
        assert_ok(put(store, PROFILE_WORK, round, 1));
        pack(*state, false);
    }
    object_files_list(&after, store);
    assert_int_equal(after.loose.count, 0);
    assert_int_equal(after.pack_count, 2);
    assert_string_equal(after.packs[1].stem, before.packs[0].stem);
    assert_readable(open_store(*state), COMMIT, MANY);
    assert_readable(open_store(*state), PROFILE_WORK, ROUNDS);
    object_files_free(&before);
    object_files_free(&after);
    store_close(store);
}

static void writes_during_packing_are_kept(void **state)
{
    enum { WRITES = 15 };
    const pid_t writer = fork();
    if (writer == 0) {
        struct store *store = NULL;
        int result = store_open(&store, *state, "main");
        for (int64_t i = 0; i < WRITES && !result; i++)
            result = put(store, COMMIT, i, 1);
        _exit(result != 0);
    }
    int status = 0;
    for (size_t round = 0; waitpid(writer, &status, WNOHANG) == 0; round++)
        pack(*state, round % 2);
    assert_int_equal(status, 0);
    assert_readable(open_store(*state), COMMIT, WRITES);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(readers_go_on_when_their_snapshot_is_deleted),
        IN_FOLDER(a_writer_does_not_rely_on_a_deleted_pack),
        IN_FOLDER(a_small_addition_leaves_the_large_pack_alone),
        IN_FOLDER(writes_during_packing_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
