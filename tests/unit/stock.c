#include "stock.h"

#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/gc.h"
#include "store/survey.h"
#include "util/child.h"
#include "util/file.h"
#include "util/text.h"

void stock_run(const struct stock *stock, const char *command)
{
    const struct child_spec spec = {.argv = GIT_ARGS("sh", "-ec", command),
                                    .folder = stock->folder};
    assert_int_equal(child_run(NULL, NULL, &spec), 0);
}

int stock_set_up(void **state)
{
    struct stock *stock = xcalloc(1, sizeof(*stock));
    *state = stock;
    /* Thousands of small files cost far less in memory. */
    if (access("/dev/shm", W_OK) == 0)
        setenv("TMPDIR", "/dev/shm", 1);
    assert_ok(folder_make_temporary(&stock->folder));
    setenv("GIT_CONFIG_GLOBAL", "/dev/null", 1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    stock->path = path_join(stock->folder, "store");
    stock->remote = path_join(stock->folder, "remote");
    stock_run(stock, "unset $(git rev-parse --local-env-vars); git init -q --template=");
    return repo_discover(&stock->repo, stock->folder);
}

int stock_tear_down(void **state)
{
    struct stock *stock = *state;
    const int result = folder_remove(stock->folder);
    repo_free(&stock->repo);
    free(stock->remote);
    free(stock->path);
    free(stock->folder);
    free(stock);
    return result;
}

void stock_commit_of(char commit[STORE_ID_LENGTH + 1], size_t number)
{
    const unsigned group = (unsigned)(number / 3);
    snprintf(commit, STORE_ID_LENGTH + 1, "a%ub%u%036x", group % 2, group % 3, group);
}

bool stock_is_shared(size_t number)
{
    return number % 7 != 6;
}

static void describe(struct profile *profile, size_t number)
{
    char commit[STORE_ID_LENGTH + 1];
    stock_commit_of(commit, number);
    *profile = (struct profile){
        .header = {.commit = xstrdup(commit),
                   .tree = xstrdup(commit),
                   .job = xformat("job-%zu", number),
                   .collector = xstrdup("time")},
        .outcome = {.kind = stock_is_shared(number) ? OUTCOME_OK : OUTCOME_FAILED}};
    series_add(profile_series(profile, "run", "wall", "ns"), (double)number);
}

int stock_put(const char *path, size_t number)
{
    struct store *store = NULL;
    struct profile profile;
    describe(&profile, number);
    int result = store_open(&store, path, "main");
    result = result ? result : store_begin(store);
    result = result ? result : store_end(store, store_put(store, &profile, NULL));
    profile_free(&profile);
    store_close(store);
    return result;
}

void stock_add(struct stock *stock, size_t number)
{
    assert_in_range(number, 0, STOCK_NUMBERS - 1);
    assert_ok(stock_put(stock->path, number));
    stock->is_acknowledged[number] = true;
}

int stock_pack(const char *path)
{
    struct store *store = NULL;
    struct gc_report report;
    int result = store_open(&store, path, "main");
    result = result ? result : gc_pack(&report, store, &(struct gc_plan){.is_thorough = true});
    store_close(store);
    return result;
}

static void check_profile(struct store *store, size_t number)
{
    struct profile wanted;
    struct store_entries entries = {0};
    size_t found = 0;
    describe(&wanted, number);
    store_list(&entries, store, wanted.header.commit);
    for (size_t i = 0; i < entries.count; i++) {
        struct profile stored;
        if (entries.items[i].key != profile_key(&wanted.header))
            continue;
        assert_ok(store_read(&stored, store, entries.items[i].id));
        assert_int_equal((size_t)stored.series[0].values[0], number);
        profile_free(&stored);
        found++;
    }
    if (found != 1)
        fail_msg("profile %zu is there %zu times", number, found);
    free(entries.items);
    profile_free(&wanted);
}

void stock_check(const struct stock *stock)
{
    struct store *store = NULL;
    struct survey survey = {0};
    assert_ok(store_open(&store, stock->path, "main"));
    assert_ok(survey_contents(&survey, store));
    assert_int_equal(survey.count, 0);
    for (size_t number = 0; number < STOCK_NUMBERS; number++)
        if (stock->is_acknowledged[number])
            check_profile(store, number);
    survey_free(&survey);
    store_close(store);
}
