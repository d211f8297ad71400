#include "collectors/benchmarks/suite.h"

#include <math.h>
#include <stdlib.h>

#include "formats/benchmark_set.h"
#include "util/folder.h"

enum { LOOPS_BYTES_MAX = 1 << 30 };

struct suite_case *suite_add(struct suite *suite, const char *name, const char *filter)
{
    const size_t number = names_intern(&suite->names, name);
    if (number == suite->count)
        ARRAY_PUSH(suite->cases, suite->count, suite->capacity)->filter = xstrdup(filter);
    return &suite->cases[number];
}

static void add_record(struct suite_case *item, const char *bytes)
{
    struct loop_record record = {0};
    if (bytes)
        memcpy(&record, bytes, sizeof(record));
    item->is_uncounted |= !record.iterations;
    item->has_own_clock |= record.has_own_clock;
    item->iterations = item->is_uncounted ? 0 : item->iterations + (double)record.iterations;
    item->cpu_ns += (double)record.cpu_ns * (double)record.threads;
    item->waited_ns += (double)record.waited_ns * (double)record.threads;
    item->spans += (double)record.spans * (double)record.threads;
    for (size_t i = 0; i < record.count; i++)
        memcpy(ARRAY_PUSH(item->counts, item->count, item->capacity),
               bytes + sizeof(record) + i * sizeof(*item->counts), sizeof(*item->counts));
}

void suite_take_loops(struct suite *suite, const struct strlist *names,
                      const struct strlist *filters, const struct strlist *failed,
                      const char *folder)
{
    struct buffer file = {0};
    const char **last = xcalloc(names->count, sizeof(*last));
    folder_read(&file, folder, LOOPS_FILE, LOOPS_BYTES_MAX);
    folder_remove_entry(folder, LOOPS_FILE);
    struct byte_reader reader = bytes_reader(file.data, file.length);
    struct loop_record record = {0};
    while (reader.left && !reader.failed) {
        const char *start = bytes_read(&reader, sizeof(record));
        if (start)
            memcpy(&record, start, sizeof(record));
        reader.failed |= record.number >= names->count || record.count > reader.left;
        if (!reader.failed) {
            bytes_read(&reader, record.count * sizeof(struct loop_count));
            last[record.number] = start;
        }
    }
    /* Unless the runtime saw every case, nothing tells which ones it saw. */
    const bool is_sound = !reader.failed && record.number + 1 == names->count;
    for (size_t i = 0; i < names->count; i++)
        if (!strlist_has(failed, names->items[i]))
            add_record(suite_add(suite, names->items[i], filters->items[i]),
                       is_sound ? last[i] : NULL);
    free(last);
    buffer_free(&file);
}

/* The readers' rules do the naming, with each case's number in the place of its time. */
size_t *suite_name_cases(struct case_list *out, const struct suite *suite,
                         const struct program *program)
{
    struct profile named = {0};
    struct benchmark_set set = {.profile = &named, .file = "the program's output"};
    for (size_t i = 0; i < suite->count; i++) {
        struct benchmark_name name = {.text = suite->names.list.items[i]};
        if (program->framework == FRAMEWORK_GOOGLE)
            benchmark_name_split_path(&name, benchmark_run_options);
        else
            benchmark_name_split_words(&name);
        benchmark_set_add_value(&set, benchmark_set_add(&set, &name), &benchmark_wall, VALUE_RUN,
                                (double)i);
    }
    size_t *places =
        benchmark_set_finish(&set, 0) < 0 ? NULL : xcalloc(suite->count, sizeof(size_t));
    const double run_size = program->run->has_size ? program->run->size : NAN;
    for (size_t i = 0; places && i < named.series_count; i++) {
        const struct series *series = &named.series[i];
        for (size_t j = 0; j < series->count; j++) {
            const size_t number = (size_t)series->values[j];
            const struct benchmark_case *item =
                case_list_add(out, series->name, series->sizes ? series->sizes[j] : run_size,
                              suite->cases[number].filter);
            places[number] = (size_t)(item - out->items);
        }
    }
    profile_free(&named);
    return places;
}

void suite_free(struct suite *suite)
{
    for (size_t i = 0; i < suite->count; i++) {
        free(suite->cases[i].filter);
        free(suite->cases[i].counts);
    }
    free(suite->cases);
    names_free(&suite->names);
}
