/* Each file of a store is damaged in turn, and each time it is noticed and repaired. */
#include "unit.h"

#include <stdlib.h>
#include <unistd.h>

#include "stock.h"
#include "store/record.h"
#include "store/repair.h"
#include "util/file.h"
#include "util/random.h"
#include "util/text.h"

enum harm { HARM_FLIP, HARM_EMPTY, HARM_CUT, HARM_DELETE, HARMS };
enum { FAILURE = 6, PACK_FLIPS = 6 };

static void do_harm(const char *path, enum harm harm, struct random *random)
{
    struct buffer bytes = {0};
    assert_ok(file_read(&bytes, path, 1 << 20));
    assert_int_equal(unlink(path), 0);
    if (harm == HARM_FLIP)
        bytes.data[random_below(random, bytes.length)] ^= (char)0xff;
    const size_t length = harm == HARM_FLIP  ? bytes.length
                          : harm == HARM_CUT ? bytes.length / 2
                                             : 0;
    if (harm != HARM_DELETE)
        assert_ok(file_write(path, bytes.data, length));
    buffer_free(&bytes);
}

static void put_record(const struct stock *stock, size_t number, const char *kind,
                       const char *field)
{
    char commit[STORE_ID_LENGTH + 1];
    struct store *store = NULL;
    stock_commit_of(commit, number);
    struct record record = {.kind = xstrdup(kind), .tree = xstrdup(commit)};
    strlist_add(&record.fields, field);
    assert_ok(store_open(&store, stock->path, "main"));
    assert_ok(store_begin(store));
    assert_ok(store_end(store, record_put(store, commit, &record)));
    record_free(&record);
    store_close(store);
}

/* The remote has the shared profiles and the record, in other trees and commits. */
static void fill(struct stock *stock)
{
    stock_add(stock, 0);
    put_record(stock, 0, "accept", "job=*");
    stock_run(stock, "cp -R store remote");
    stock_add(stock, 3);
    assert_ok(stock_put(stock->remote, 1));
    assert_ok(stock_put(stock->remote, 3));
}

static void list_files(struct strlist *paths, const struct stock *stock, const char *arguments)
{
    char *command =
        xformat("cp -R store sound; find \"$PWD\"/store/.git/%s | sort >list", arguments);
    char *list = path_join(stock->folder, "list");
    stock_run(stock, command);
    char *text = file_read_trimmed(list);
    strlist_split(paths, text, strlen(text), '\n');
    assert_true(paths->count > 0);
    free(text);
    free(list);
    free(command);
}

/* Returns how many damages were in this state. */
static size_t repair(const struct stock *stock, const char *remote, bool drops,
                     enum damage_state state, size_t records)
{
    struct survey survey;
    size_t count = 0;
    struct store *store = store_new(stock->path, "main");
    assert_ok(repair_store(&survey, store, &(struct repair_request){&stock->repo, remote, drops}));
    for (size_t i = 0; i < survey.count; i++) {
        count += survey.items[i].state == state;
        if (state != DAMAGE_PRESENT && survey.items[i].state == DAMAGE_PRESENT)
            fail_msg("%s is still damaged", survey.items[i].path);
    }
    assert_int_equal(survey.records, records);
    survey_free(&survey);
    store_close(store);
    return count;
}

static void harm_and_repair(struct stock *stock, const char *path, enum harm harm,
                            struct random *random)
{
    stock_run(stock, "rm -rf store; cp -R sound store");
    do_harm(path, harm, random);
    if (repair(stock, stock->remote, false, DAMAGE_PRESENT, 1) != 0)
        fail_msg("harm %d to %s is not repaired", harm, path);
    stock_check(stock);
    assert_ok(stock_put(stock->path, 2));
}

static void any_loose_object_comes_back(void **state)
{
    struct strlist paths = {0};
    struct random random = {1};
    fill(*state);
    list_files(&paths, *state, "objects -type f");
    for (size_t i = 0; i < paths.count; i++)
        harm_and_repair(*state, paths.items[i], (enum harm)(i % HARMS), &random);
    strlist_free(&paths);
}

static void a_pack_or_its_index_comes_back(void **state)
{
    struct strlist paths = {0};
    struct random random = {2};
    fill(*state);
    assert_ok(stock_pack(((struct stock *)*state)->path));
    list_files(&paths, *state, "objects -name '*.pack' -o -name '*.idx'");
    for (size_t i = 0; i < paths.count; i++)
        for (size_t round = 0; round < HARMS; round++)
            harm_and_repair(*state, paths.items[i], (enum harm)round, &random);
    for (size_t round = 0; round < PACK_FLIPS; round++)
        harm_and_repair(*state, paths.items[paths.count - 1], HARM_FLIP, &random);
    strlist_free(&paths);
}

static void all_but_blobs_come_back_without_a_remote(void **state)
{
    static const char *const harms[] = {
        "rm refs/perf/store",
        ": >refs/perf/store; echo junk >refs/perf/local",
        "echo junk >HEAD; echo '[' >config; echo junk >packed-refs",
        "rm -r refs",
        /* The last offset in the index points past the pack. */
        ("git --git-dir . repack -adq; index=$(ls objects/pack/*.idx); chmod u+w $index;"
         "printf X | dd of=$index bs=1 seek=$(($(wc -c <$index) - 43)) conv=notrunc"),
        "git --git-dir . repack -adq; rm objects/pack/*.idx",
        "git --git-dir . gc -q; chmod u+w objects/pack/*; truncate -s -9 objects/pack/*.pack",
        ("git --git-dir . cat-file --batch-all-objects --batch-check | grep -v blob | cut -c-40 |"
         "sed 's,..,objects/&/,' | xargs rm"),
    };
    struct stock *stock = *state;
    fill(stock);
    stock_add(stock, FAILURE);
    stock_run(stock, "cp -R store sound");
    for (size_t i = 0; i < COUNT_OF(harms); i++) {
        char *command = xformat("rm -rf store; cp -R sound store; cd store/.git; %s", harms[i]);
        stock_run(stock, command);
        assert_int_equal(repair(stock, NULL, false, DAMAGE_PRESENT, 1), 0);
        stock_check(stock);
        assert_ok(stock_pack(stock->path));
        free(command);
    }
}

static void writing_a_profile_again_replaces_its_damaged_copy(void **state)
{
    struct stock *stock = *state;
    stock_add(stock, 0);
    stock_run(stock, "cd store/.git; file=$(git --git-dir . ls-tree -r refs/perf/store |"
                     "sed -n '1s,.*-\\(..\\),objects/\\1/,p'); rm $file; : >$file");
    assert_error(stock_pack(stock->path), "perf fsck --repair");
    stock_add(stock, 0);
    stock_check(stock);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STOCK_TEST(any_loose_object_comes_back),
        STOCK_TEST(a_pack_or_its_index_comes_back),
        STOCK_TEST(all_but_blobs_come_back_without_a_remote),
        STOCK_TEST(writing_a_profile_again_replaces_its_damaged_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
