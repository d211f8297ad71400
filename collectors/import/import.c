/* The import collector: the results of the project's own benchmark program. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/template.h"
#include "formats/format.h"
#include "plugin/collector.h"
#include "profile/inferred_traits.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/number.h"
#include "util/text.h"

/*
 * The file that a command writes its results to, watched so that what an earlier run left is never
 * taken for this run's. In a scratch checkout the old file is removed. Elsewhere it is the user's,
 * so it stays, and must have been rewritten.
 */
struct result_file {
    char *name; /* as the user wrote it, with its variables put in */
    char *path;

    /* Of a file that was left in place. */
    bool was_there;
    struct stat before;
    uint64_t ending_hash;
};

enum { ENDING_BYTES = 4096 };

struct import_options {
    char *file;
    struct format_options reading;
};

/* By the real paths, since `..` or a link may lead out of the checkout. */
static bool is_ours(const char *path, const struct collection *collection)
{
    return !collection->is_in_place && path_is_within(path, collection->folder);
}

/* Of the last bytes before `end`. */
static uint64_t hash_ending(const char *path, off_t end)
{
    char bytes[ENDING_BYTES];
    const off_t length = end < ENDING_BYTES ? end : ENDING_BYTES;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t got = fd < 0 ? 0 : pread(fd, bytes, (size_t)length, end - length);
    file_close(&fd);
    return hash_bytes(HASH_START, bytes, got > 0 ? (size_t)got : 0);
}

static int64_t changed_ns(const struct stat *status)
{
    return clock_ns_of(status->st_ctim);
}

/* File times move in ticks, of a second on some systems; a write in the same tick would not show.
 */
static void wait_for_next_tick(const struct stat *status)
{
    const int64_t next = changed_ns(status) + (status->st_ctim.tv_nsec ? 1 : NS_PER_SECOND);
    for (;;) {
        const int64_t left = next - clock_read_ns(CLOCK_REALTIME_COARSE);
        if (left <= 0 ||
            left > 2 * NS_PER_SECOND) /* further ahead, it is another machine's clock */
            return;
        clock_sleep_ms(1);
    }
}

static int refuse_special(const struct result_file *file)
{
    return error_set("%s is not a plain file; name one, or leave 'file' out to read stdout",
                     file->name);
}

/* Before the run. Free `out` whatever the result. */
static int result_file_watch(struct result_file *out, const struct collection *collection,
                             const char *name, const struct strlist *variables)
{
    *out = (struct result_file){.name = template_expand(name, variables)};
    out->path = path_join(collection->folder, out->name);
    if (stat(out->path, &out->before) < 0)
        return 0;
    if (!S_ISREG(out->before.st_mode))
        return refuse_special(out);
    if (is_ours(out->path, collection)) {
        char *target = realpath(out->path, NULL);
        const bool is_removed = target && unlink(target) == 0;
        free(target);
        if (is_removed)
            return 0;
    }
    out->was_there = true;
    out->ending_hash = hash_ending(out->path, out->before.st_size);
    wait_for_next_tick(&out->before);
    return 0;
}

/* After the run. Fails unless all of the file is the run's. */
static int result_file_require_fresh(const struct result_file *file)
{
    const struct stat *before = &file->before;
    struct stat now;
    if (stat(file->path, &now) < 0)
        return error_set("the command did not write %s; 'file' names what it writes at each run",
                         file->name);
    if (!S_ISREG(now.st_mode))
        return refuse_special(file);
    if (!file->was_there)
        return 0;
    if (now.st_ino == before->st_ino && changed_ns(&now) == changed_ns(before))
        return error_set("the command did not write %s; the file that is there is from before",
                         file->name);
    if (before->st_size && now.st_size > before->st_size &&
        hash_ending(file->path, before->st_size) == file->ending_hash)
        return error_set("the command added to %s, which holds earlier results; let it remove the "
                         "file first",
                         file->name);
    return 0;
}

static void result_file_free(struct result_file *file)
{
    free(file->name);
    free(file->path);
}

static int read_file(struct profile_list *out, const struct collection *collection,
                     const char *path, const char *name)
{
    const struct import_options *options = collection->options;
    struct format_options reading = options->reading;
    struct input input;
    reading.job = collection->name;
    int result = input_open(&input, path);
    input.name = name;
    if (result == 0)
        result = format_read_input(out, &input, &reading);
    input_close(&input);
    return result;
}

/* Through a file, so that it is decoded, and can be read twice, like any other. */
static int read_stdout(struct profile_list *out, const struct collection *collection,
                       const struct buffer *output)
{
    char *path = path_join(collection->scratch, "stdout");
    int result = file_write(path, buffer_text(output), output->length);
    if (!result && read_file(out, collection, path, "stdout") < 0)
        result = error_set("%s. Let the command print only its results, in a format such as JSON, "
                           "or name the 'file' that it writes",
                           error_message());
    free(path);
    return result;
}

static int require_results(struct profile_list *list, const struct collection *collection)
{
    if (list->count != 1)
        return error_set("the results hold %zu profiles, and a job takes one; store such a file "
                         "with 'perf import'",
                         list->count);
    struct profile *results = list->items;
    profile_add_whole_cost(results, collection->name);
    if (results->outcome.kind != OUTCOME_OK && results->outcome.reason)
        return error_set("the results report a failure: %s", results->outcome.reason);
    if (profile_has_samples(results))
        return 0;
    const bool has_cause = results->warnings.count;
    return error_set("the results hold no samples%s%s", has_cause ? ": " : "",
                     has_cause ? results->warnings.items[0] : "");
}

/* The tree that is kept is one run's, at the largest size. */
static void keep_tree(struct collection *collection, const struct collector_run *run,
                      const struct call_tree *tree)
{
    double *kept_size = collection->state;
    if (run->is_warmup || !tree->count || run->size < *kept_size)
        return;
    *kept_size = run->size;
    call_tree_free(&collection->profile->tree);
    call_tree_copy(&collection->profile->tree, tree);
}

static void take_results(struct collection *collection, const struct collector_run *run,
                         const struct result_file *file, const struct supervised_result *ended)
{
    struct profile_list list = {0};
    const bool is_read = file->path
                             ? result_file_require_fresh(file) == 0 &&
                                   read_file(&list, collection, file->path, file->name) == 0
                             : read_stdout(&list, collection, &ended->kept[OUTPUT_STDOUT]) == 0;
    if (is_read && require_results(&list, collection) == 0) {
        collection_add_results(collection, run, list.items);
        keep_tree(collection, run, &list.items->tree);
    } else {
        collection_refuse_run(collection, ended);
    }
    profile_list_free(&list);
}

static int measure(struct collection *collection, const struct collector_run *run)
{
    const struct import_options *options = collection->options;
    struct result_file file = {0};
    struct supervised_result ended = {0};
    int status = 0;
    run->command->keeps[OUTPUT_STDOUT] = !options->file;
    if (options->file && result_file_watch(&file, collection, options->file, run->variables) < 0)
        collection_refuse_run(collection, &ended);
    else if ((status = collection_execute(&ended, collection, run)) == 0 &&
             ended.end == SUPERVISED_OK)
        take_results(collection, run, &file, &ended);
    supervised_result_free(&ended);
    result_file_free(&file);
    return status;
}

static int start(struct collection *collection)
{
    collection->state = xcalloc(1, sizeof(double));
    return 0;
}

static int finish(struct collection *collection)
{
    free(collection->state);
    return 0;
}

static int check_options(const void *values)
{
    const struct import_options *options = values;
    if (options->file && (!*options->file || text_equal(options->file, "-")))
        return error_set("'file' needs a file's name; leave it out to read stdout");
    return options->reading.format && !format_require(options->reading.format) ? ERROR_FAILED : 0;
}

static const struct option_spec specs[] = {
    {"file", OPTION_TEXT, offsetof(struct import_options, file), .value_name = "FILE",
     .help = "what the command writes its results to (default: its stdout)"},
    FORMAT_OPTIONS(struct import_options, reading),
};
static const struct option_table options = OPTION_TABLE(specs, struct import_options);

static const char description[] =
    "Runs a benchmark program, and reads its results in any format that perf knows:\n"
    "\n"
    "    perf collect import -- ./bench --benchmark_format=json\n"
    "    perf collect import --file out.json -- hyperfine --export-json out.json ./app\n"
    "\n"
    "A file that the run did not write is never taken for its result.\n";

const struct collector import_collector = {
    .about = {.name = "import",
              .summary = "the results of a benchmark program of your own",
              .description = description,
              .options = &options},
    /* Such a program warms up and repeats by itself, and may take minutes. */
    .repeat = {.least_rounds = 1, .most_rounds = 5},
    .check_options = check_options,
    .start = start,
    .measure = measure,
    .finish = finish,
};
