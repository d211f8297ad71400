/* The tests that CTest knows in a built folder, and how it would run each. */
#ifndef PERF_RUN_CTEST_H
#define PERF_RUN_CTEST_H

#include "util/supervise.h"

struct ctest_test {
    char *name;
    struct strlist argv; /* empty if its program was not built */
    char *folder;
    struct strlist env;            /* NAME=VALUE */
    struct strlist needs, sets_up; /* fixtures */
    /* It is neither disabled, nor meant to fail, nor the set-up or clean-up of a fixture. */
    bool is_measurable;
};

struct ctest_list {
    struct ctest_test *items;
    size_t count, capacity;
};

/* Asks ctest about the build in `folder`. Free `out` whatever the result. */
int ctest_list_read(struct ctest_list *out, const char *folder);
/* The same from what `ctest --show-only=json-v1` has printed there. */
int ctest_list_parse(struct ctest_list *out, const char *json, const char *folder);
const struct ctest_test *ctest_list_find(const struct ctest_list *list, const char *name);
void ctest_list_free(struct ctest_list *list);

/* Makes `command` run the test, in a folder that it borrows. `own` are variables that it keeps. */
void ctest_plan(struct supervised_command *command, const struct ctest_test *test,
                const struct strlist *own);
/* Runs the tests that set up the fixtures which `test` needs, with the env and limits of `like`. */
int ctest_set_up(const struct ctest_list *list, const struct ctest_test *test,
                 const struct supervised_command *like);

#endif
