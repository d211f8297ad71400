/* Kills, full disks and failing writes, at the steps of whatever changes the store. */
#include "unit.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stock.h"
#include "store/repair.h"
#include "store/share.h"
#include "tests/faults/faults.h"
#include "util/error.h"
#include "util/file.h"
#include "util/random.h"

/* Under the sanitizers each round costs several times as much. */
#ifdef __SANITIZE_ADDRESS__
enum { THINNING = 7 };
#else
enum { THINNING = 1 };
#endif

enum { WRITERS = 16, WRITES = 3, STORED = 3, EXIT_REFUSED = 2 };

struct operation {
    const char *name;
    /* Leaves a store in the stock that `run` has work to do on. */
    void (*prepare)(struct stock *stock);
    int (*run)(const struct stock *stock);
    size_t brings; /* the profile that a success acknowledges */
    size_t kills;
};

struct trial {
    struct stock *stock;
    const struct operation *operation;
    struct fault_plan *plan;
    char *plan_path;
    struct strlist folders, files; /* of the prepared store */
    struct buffer *contents;
    struct names wrecks; /* listings of what faults have left */
};

static void prepare_nothing(struct stock *stock)
{
    assert_ok(folder_make(stock->path));
}

static void prepare_packed_and_loose(struct stock *stock)
{
    stock_add(stock, 0);
    assert_ok(stock_pack(stock->path));
    stock_add(stock, 1);
}

static void prepare_remote(struct stock *stock)
{
    stock_add(stock, 0);
    assert_ok(stock_put(stock->remote, STORED));
}

static void prepare_damage(struct stock *stock)
{
    prepare_packed_and_loose(stock);
    stock_run(stock, "cd store/.git; : >refs/perf/store; chmod u+w objects/pack/*.pack\n"
                     "for pack in objects/pack/*.pack; do echo >>$pack; done");
}

static int run_write(const struct stock *stock)
{
    return stock_put(stock->path, STORED);
}

static int run_pack(const struct stock *stock)
{
    return stock_pack(stock->path);
}

static int run_pull(const struct stock *stock)
{
    struct store *store = NULL;
    struct share_report report = {0};
    int result = store_open(&store, stock->path, "main");
    result = result ? result : share_pull(&report, store, &stock->repo, stock->remote);
    free(report.remote);
    store_close(store);
    return result;
}

static int run_repair(const struct stock *stock)
{
    struct survey survey;
    struct store *store = store_new(stock->path, "main");
    int result = repair_store(&survey, store, &(struct repair_request){.repo = &stock->repo});
    for (size_t i = 0; i < survey.count && !result; i++)
        if (survey.items[i].state == DAMAGE_PRESENT)
            result = error_set("%s is still damaged", survey.items[i].path);
    survey_free(&survey);
    store_close(store);
    return result;
}

static const struct operation founding = {"a first write", prepare_nothing, run_write, STORED, 40};
static const struct operation writing = {"a write", prepare_packed_and_loose, run_write, STORED,
                                         80};
static const struct operation packing = {"packing", prepare_packed_and_loose, run_pack, 0, 40};
static const struct operation pulling = {"pulling", prepare_remote, run_pull, STORED, 40};
static const struct operation repairing = {"repairing", prepare_damage, run_repair, 0, 10};

static void list_store(struct strlist *folders, struct strlist *files, const char *store)
{
    strlist_add(folders, store);
    for (size_t i = 0; i < folders->count; i++) {
        struct strlist names = {0};
        assert_ok(folder_list(&names, folders->items[i]));
        for (size_t j = 0; j < names.count; j++) {
            char *path = path_join(folders->items[i], names.items[j]);
            strlist_take(file_is_folder(path) ? folders : files, path);
        }
        strlist_free(&names);
    }
}

/* Many faults leave the same files behind, and one attempt on those is enough. */
static bool is_new_wreck(struct trial *trial)
{
    struct strlist folders = {0};
    struct strlist files = {0};
    struct buffer listing = {0};
    list_store(&folders, &files, trial->stock->path);
    for (size_t i = 0; i < files.count; i++) {
        struct stat status;
        assert_int_equal(stat(files.items[i], &status), 0);
        buffer_printf(&listing, "%s %lld\n", files.items[i], (long long)status.st_size);
    }
    const size_t known = trial->wrecks.list.count;
    const bool is_new = names_intern(&trial->wrecks, buffer_text(&listing)) == known;
    buffer_free(&listing);
    strlist_free(&files);
    strlist_free(&folders);
    return is_new;
}

static void remember_store(struct trial *trial)
{
    list_store(&trial->folders, &trial->files, trial->stock->path);
    trial->contents = xcalloc(trial->files.count, sizeof(struct buffer));
    for (size_t i = 0; i < trial->files.count; i++)
        assert_ok(file_read(&trial->contents[i], trial->files.items[i], 1 << 20));
}

static void reset_store(const struct trial *trial)
{
    assert_ok(folder_remove(trial->stock->path));
    for (size_t i = 0; i < trial->folders.count; i++)
        assert_ok(folder_make(trial->folders.items[i]));
    for (size_t i = 0; i < trial->files.count; i++)
        assert_ok(
            file_write(trial->files.items[i], trial->contents[i].data, trial->contents[i].length));
    trial->stock->is_acknowledged[STORED] = false;
}

static void begin_trial(struct trial *trial, struct stock *stock, const struct operation *operation)
{
    *trial = (struct trial){stock, operation, .plan_path = path_join(stock->folder, "plan")};
    memset(stock->is_acknowledged, 0, sizeof(stock->is_acknowledged));
    assert_ok(folder_remove(stock->path));
    operation->prepare(stock);
    remember_store(trial);
    int fd = open(trial->plan_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    assert_int_equal(ftruncate(fd, sizeof(*trial->plan)), 0);
    trial->plan = mmap(NULL, sizeof(*trial->plan), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    assert_true(trial->plan != MAP_FAILED);
    file_close(&fd);
}

static void end_trial(struct trial *trial)
{
    for (size_t i = 0; i < trial->files.count; i++)
        buffer_free(&trial->contents[i]);
    free(trial->contents);
    names_free(&trial->wrecks);
    strlist_free(&trial->files);
    strlist_free(&trial->folders);
    munmap(trial->plan, sizeof(*trial->plan));
    free(trial->plan_path);
}

/* Returns the wait status of a process group of its own, once all of that has ended. */
static int run_with_fault(const struct trial *trial, enum fault_kind kind, long step)
{
    int status = 0;
    *trial->plan = (struct fault_plan){kind, step, 0};
    const pid_t pid = fork();
    if (pid == 0) {
        if (setpgid(0, 0) < 0)
            _exit(EXIT_FAILURE);
        signal(SIGSEGV, SIG_DFL);
        setenv("FAULT_PLAN", trial->plan_path, 1);
        setenv("LD_PRELOAD", FAULTS_LIBRARY, 1);
        fault_follow_plan();
        const int result = trial->operation->run(trial->stock);
        if (result < 0 && kind == FAULT_NONE)
            fprintf(stderr, "%s\n", error_message());
        _exit(result == 0 ? 0 : *error_message() ? EXIT_REFUSED : EXIT_FAILURE);
    }
    assert_int_equal(waitpid(pid, &status, 0), pid);
    while (wait(NULL) > 0)
        continue;
    trial->stock->is_acknowledged[trial->operation->brings] |= status == 0;
    return status;
}

static long count_steps(const struct trial *trial)
{
    reset_store(trial);
    assert_int_equal(run_with_fault(trial, FAULT_NONE, 0), 0);
    assert_in_range(trial->plan->steps_taken, 20, 1000);
    return trial->plan->steps_taken;
}

/* Nothing may be lost, and the next attempt must just work. Returns the first one's status. */
static int try_fault(struct trial *trial, enum fault_kind kind, long step)
{
    reset_store(trial);
    const int status = run_with_fault(trial, kind, step);
    if (trial->operation != &repairing || status == 0)
        stock_check(trial->stock);
    if (status != 0 && is_new_wreck(trial)) {
        if (run_with_fault(trial, FAULT_NONE, 0) != 0)
            fail_msg("%s fails after fault %d at step %ld", trial->operation->name, kind, step);
        stock_check(trial->stock);
    }
    return status;
}

static void assert_no_damage(const struct stock *stock)
{
    struct survey survey;
    struct store *store = store_new(stock->path, "main");
    assert_ok(survey_store(&survey, store));
    assert_int_equal(survey.count, 0);
    survey_free(&survey);
    store_close(store);
}

static void kills_at_random_moments_lose_nothing(void **state)
{
    const struct operation *const operations[] = {&founding, &writing, &packing, &pulling,
                                                  &repairing};
    struct random random = {9};
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        struct trial trial;
        begin_trial(&trial, *state, operations[i]);
        const long steps = count_steps(&trial);
        /* The count of steps varies a little with the ids of commits, so a kill can miss. */
        size_t kills = 0;
        for (size_t round = 0; kills < operations[i]->kills / THINNING; round++) {
            assert_in_range(round, 0, 2 * operations[i]->kills);
            const int status = try_fault(&trial, round % 4 ? FAULT_KILL_ALL : FAULT_KILL_LEADER,
                                         (long)random_below(&random, (size_t)steps));
            assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
            kills += status != 0;
            if (round % 10 == 0)
                assert_no_damage(*state);
        }
        end_trial(&trial);
    }
}

static void fail_at_each_step(struct stock *stock, enum fault_kind kind)
{
    /* A first write takes all the steps of a later one. */
    const struct operation *const operations[] = {&founding, &packing, &pulling};
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        struct trial trial;
        size_t refusals = 0;
        begin_trial(&trial, stock, operations[i]);
        const long steps = count_steps(&trial);
        for (long step = 0; step < steps; step += THINNING) {
            const int status = try_fault(&trial, kind, step);
            if (status != 0 && !(WIFEXITED(status) && WEXITSTATUS(status) == EXIT_REFUSED))
                fail_msg("%s ends with status %#x at step %ld", operations[i]->name, status, step);
            refusals += status != 0;
        }
        assert_true(refusals > 0);
        end_trial(&trial);
    }
}

static void a_disk_that_fills_at_any_step_loses_nothing(void **state)
{
    fail_at_each_step(*state, FAULT_FULL_DISK);
}

static void a_write_that_fails_at_any_step_loses_nothing(void **state)
{
    fail_at_each_step(*state, FAULT_BAD_WRITE);
}

static int write_and_pack(const struct stock *stock, size_t writer)
{
    int result = 0;
    for (size_t i = 0; i < WRITES && !result; i++) {
        result = stock_put(stock->path, i * WRITERS + writer);
        if (!result && writer % 8 == i)
            result = stock_pack(stock->path);
    }
    if (result < 0)
        fprintf(stderr, "%s\n", error_message());
    return result;
}

static void sixteen_writers_at_once_lose_nothing(void **state)
{
    struct stock *stock = *state;
    int gate[2];
    char byte = 0;
    assert_int_equal(pipe(gate), 0);
    for (size_t writer = 0; writer < WRITERS; writer++) {
        if (fork() != 0)
            continue;
        close(gate[1]);
        _exit(read(gate[0], &byte, 1) != 0 || write_and_pack(stock, writer) != 0);
    }
    close(gate[0]);
    close(gate[1]);
    for (size_t writer = 0; writer < WRITERS; writer++) {
        int status = 0;
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
    memset(stock->is_acknowledged, true, (size_t)WRITERS * WRITES);
    stock_check(stock);
    assert_no_damage(stock);
}

int main(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so that we can wait for what a killed process leaves */
    const struct CMUnitTest tests[] = {
        STOCK_TEST(kills_at_random_moments_lose_nothing),
        STOCK_TEST(a_disk_that_fills_at_any_step_loses_nothing),
        STOCK_TEST(a_write_that_fails_at_any_step_loses_nothing),
        STOCK_TEST(sixteen_writers_at_once_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
