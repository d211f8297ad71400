/* A store under test, with the list of all that it has acknowledged. */
#ifndef PERF_TESTS_STOCK_H
#define PERF_TESTS_STOCK_H

#include "store/store.h"
#include "vcs/repo.h"

enum { STOCK_NUMBERS = 512 };

struct stock {
    char *folder; /* a repository, which holds the other two */
    char *path, *remote;
    struct repo repo;
    bool is_acknowledged[STOCK_NUMBERS];
};

#define STOCK_TEST(name) cmocka_unit_test_setup_teardown(name, stock_set_up, stock_tear_down)
int stock_set_up(void **state);
int stock_tear_down(void **state);

/* A number stands for a profile. Three share a commit, and every seventh is a failure. */
void stock_commit_of(char commit[STORE_ID_LENGTH + 1], size_t number);
bool stock_is_shared(size_t number);
int stock_put(const char *path, size_t number);
/* Puts it into the store under test, which must acknowledge it. */
void stock_add(struct stock *stock, size_t number);
int stock_pack(const char *path);

/* Each acknowledged profile must be there with its samples, and nothing may be damaged. */
void stock_check(const struct stock *stock);
/* Runs a shell command in the stock's folder, which must succeed. */
void stock_run(const struct stock *stock, const char *command);

#endif
