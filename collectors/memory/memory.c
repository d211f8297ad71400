/* The memory collector: runs the command with the tracking library, and reads its ledger. */
#include <stdlib.h>
#include <sys/mman.h>

#include "collectors/memory/tree.h"
#include "collectors/runtime/memory/program.h"
#include "plugin/collector.h"
#include "util/error.h"
#include "util/file.h"
#include "util/self.h"

struct memory_options {
    enum ledger_stacks stacks;
    struct strlist wrappers;
};

struct memory {
    char *library, *ledger_path;
    struct function_names names;
    double tree_size; /* the largest so far, which is the only one in the tree */
    size_t tree_runs;
};

/* Each follows the program's name. */
static const char *const gap_reasons[GAP_KINDS] = {
    [GAP_STATIC] = "is statically linked, so no library can be preloaded to count its "
                   "allocations; link it without -static, or use the time collector's rss",
    [GAP_SANITIZER] = "is built with a sanitizer, whose allocator cannot be counted; build it "
                      "without -fsanitize",
    [GAP_OWN_ALLOCATOR] = "has its own malloc, which a preloaded library cannot stand before; "
                          "link the allocator as a shared library, or use the time collector's rss",
    [GAP_NO_ROOM] = "could not map the tables that count its allocations; raise ulimit -v, and use "
                    "Linux 4.14 or later",
    [GAP_TOO_MANY_PROCESSES] = "is past the limit of 262,144 processes that allocate in one run; "
                               "measure a smaller part of the work",
    [GAP_CLEARED_ENVIRONMENT] = "is not counted, as it was started without " LEDGER_VARIABLE
                                " or the LD_PRELOAD that it was given; pass both on",
};

static int finish(struct collection *collection)
{
    struct memory *state = collection->state;
    memory_tree_finish(&collection->profile->tree, state->tree_runs);
    function_names_free(&state->names);
    free(state->library);
    free(state->ledger_path);
    free(state);
    return 0;
}

static int start(struct collection *collection)
{
    struct memory *state = collection->state = xcalloc(1, sizeof(*state));
    state->ledger_path = path_join(collection->scratch, "ledger");
    state->names.wrappers = &((const struct memory_options *)collection->options)->wrappers;
    if (self_find_preload(&state->library, LEDGER_LIBRARY, collection->scratch) == 0)
        return 0;
    finish(collection);
    return ERROR_FAILED;
}

/* Always a new file, as a process left over from the last run may still write to the old one. */
static int make_ledger(struct ledger **ledger, const char *path)
{
    unlink(path);
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    *ledger = fd >= 0 && ftruncate(fd, sizeof(**ledger)) == 0
                  ? mmap(NULL, sizeof(**ledger), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                  : MAP_FAILED;
    const int status = *ledger == MAP_FAILED ? error_set_errno("cannot make %s", path) : 0;
    if (!status)
        madvise(*ledger, sizeof(**ledger), MADV_RANDOM);
    file_close(&fd);
    return status;
}

static bool runs_static_program(const struct supervised_command *command)
{
    const char *name = command->argv.items[0];
    const char *folders = strlist_lookup(&command->env, "PATH");
    char *path = strchr(name, '/') ? path_join(command->folder, name) : xstrdup(name);
    const bool is_static = program_is_static(path, folders ? folders : getenv("PATH"));
    free(path);
    return is_static;
}

static void fail(struct collection *collection, const char *program, const char *reason)
{
    char *text = xformat("%.*s %s", NAME_MAX, *program ? program : "the program", reason);
    outcome_set(&collection->failure, OUTCOME_FAILED, text, NULL);
    collection->failure_is_general = true;
    free(text);
}

static void report_gaps(struct collection *collection, const struct ledger *ledger)
{
    for (enum ledger_gap gap = 0; gap < GAP_KINDS; gap++) {
        if (!ledger->has_gap[gap])
            continue;
        if (gap == GAP_CLEARED_ENVIRONMENT)
            profile_warn(collection->profile, "%.*s %s", NAME_MAX, ledger->gap_programs[gap],
                         gap_reasons[gap]);
        else
            fail(collection, ledger->gap_programs[gap], gap_reasons[gap]);
    }
    if (!ledger->programs && collection->failure.kind == OUTCOME_OK)
        fail(collection, "the command",
             "did not load " LEDGER_LIBRARY ", so nothing was counted; it must be dynamically "
             "linked with glibc, built for this machine, and not setuid");
}

static void record_run(struct collection *collection, const struct collector_run *run,
                       const struct ledger *ledger)
{
    struct memory *state = collection->state;
    struct ledger_account sum = {0};
    for (size_t i = 0; i < ledger->account_count && i < LEDGER_ACCOUNTS_MAX; i++) {
        const struct ledger_account *account = &ledger->accounts[i];
        sum.allocations += account->allocations;
        sum.bytes += account->bytes;
        sum.live += account->live;
        sum.peak = account->peak > sum.peak ? account->peak : sum.peak;
    }
    for (size_t i = 0; i < ledger->tally_count && i < LEDGER_TALLIES_MAX; i++) {
        sum.allocations += ledger->tallies[i].amount.allocations;
        sum.bytes += ledger->tallies[i].amount.bytes;
    }
    /* A tree of the bytes allocated does not tell who held them at the peak, or leaked them. */
    static const struct metric metrics[] = {
        {"bytes", "B", {NOISE_NONE, SCOPE_ALLOCATIONS}},
        {"allocations", "count", {NOISE_NONE, SCOPE_ALLOCATIONS}},
        {"peak", "B", {NOISE_NONE, SCOPE_NONE}},
        {"left", "B", {NOISE_NONE, SCOPE_NONE}},
    };
    const double values[COUNT_OF(metrics)] = {(double)sum.bytes, (double)sum.allocations,
                                              (double)sum.peak, (double)sum.live};
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        collection_record(collection, run, collection->name, &metrics[i], values[i]);
    if (run->has_size && run->size < state->tree_size)
        return;
    if (run->has_size && run->size > state->tree_size) {
        call_tree_free(&collection->profile->tree);
        state->tree_size = run->size;
        state->tree_runs = 0;
    }
    state->tree_runs++;
    collection->profile->tree.is_sampled = ledger->stacks != STACKS_ALL;
    if (ledger->stacks != STACKS_NONE)
        memory_tree_add(collection->profile, &state->names, ledger,
                        (struct ledger_amount){sum.allocations, sum.bytes});
}

static int measure(struct collection *collection, const struct collector_run *run)
{
    const struct memory *state = collection->state;
    if (runs_static_program(run->command)) {
        fail(collection, path_base(run->command->argv.items[0]), gap_reasons[GAP_STATIC]);
        return 0;
    }
    struct ledger *ledger = NULL;
    if (make_ledger(&ledger, state->ledger_path) < 0)
        return ERROR_FAILED;
    ledger->stacks = ((const struct memory_options *)collection->options)->stacks;
    strlist_take(&run->command->env, xformat(LEDGER_VARIABLE "=%s", state->ledger_path));
    supervised_command_preload(run->command, state->library);

    struct supervised_result result;
    const int status = collection_execute(&result, collection, run);
    supervised_result_free(&result);
    if (status < 0)
        goto done;
    report_gaps(collection, ledger);
    if (collection->failure.kind == OUTCOME_OK && !run->is_warmup)
        record_run(collection, run, ledger);
done:
    munmap(ledger, sizeof(*ledger));
    return status;
}

static const char *const stack_names[] = {"sampled", "all", "none", NULL};

static const struct option_spec specs[] = {
    {"stacks", OPTION_CHOICE, offsetof(struct memory_options, stacks), .fallback = "sampled",
     .choices = stack_names, .help = "which allocations' call stacks to take"},
    {"wrappers", OPTION_LIST, offsetof(struct memory_options, wrappers), .value_name = "NAMES",
     .help = "functions, such as xmalloc, whose allocations are their callers'"},
};
static const struct option_table table = OPTION_TABLE(specs, struct memory_options);

const struct collector memory_collector = {
    .about =
        {
            .name = "memory",
            .summary = "heap allocations: their number, bytes and peak, and who makes them",
            .description =
                "Preloads a small library into the command and its children, with no rebuild, and\n"
                "records four exact series in one run at each size: bytes (as requested),\n"
                "allocations, peak (the most that one process held at once) and left (not freed\n"
                "at exit). It sees the malloc family and C++'s new and delete, but not mmap.\n"
                "\n"
                "Call stacks give a tree of the bytes at the largest size, for the table, tree,\n"
                "treemap and flame views. They are sampled after a process's first 2,048\n"
                "allocations.\n"
                "\n"
                "A program that is static, sanitized or has its own malloc cannot be measured.\n",
            .options = &table,
        },
    .repeat = {.least_rounds = 1, .most_rounds = 1},
    .start = start,
    .measure = measure,
    .finish = finish,
};
