/* The parallel collector's parts: the reader of event files, source lines, and spike filter. */
#include "task_samples.h"

#include "collectors/parallel/reader.h"
#include "collectors/parallel/spike_filter.h"
#include "collectors/runtime/parallel/events.h"
#include "tasks/path.h"
#include "util/bytes.h"
#include "util/file.h"

#define ADD(file, ...) \
    add_numbers(file, (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})))

enum { IN_MAIN, PROCEDURE, IN_PROCEDURE };

static void add_numbers(struct buffer *file, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes_add_varint(file, numbers[i]);
}

static struct buffer begin_file(void)
{
    struct buffer file = {0};
    buffer_add_text(&file, EVENTS_MAGIC);
    for (uint64_t site = IN_MAIN; site <= IN_PROCEDURE; site++) {
        ADD(&file, EVENT_SITE, 10 + site);
        bytes_add_string(&file, site ? "Split" : "main");
        bytes_add_string(&file, "a.c");
    }
    return file;
}

static struct buffer sample_file(void)
{
    struct buffer file = begin_file();
    ADD(&file, EVENT_GROUP, EVENT_FORK, 1, IN_MAIN, PROCEDURE);
    ADD(&file, EVENT_FORK, 10, IN_PROCEDURE, PROCEDURE);
    ADD(&file, EVENT_CHOICE, 100, IN_PROCEDURE, 1, EVENT_END, 1000, PROCEDURE);
    ADD(&file, EVENT_END, 20, PROCEDURE, EVENT_WAIT, 2, IN_MAIN, EVENT_GROUP_WAIT, 3, IN_MAIN);
    ADD(&file, EVENT_ALLOCATE, 0, IN_MAIN, 800, 10, 8, EVENT_WRITE, 0, IN_MAIN, 816, 2, 8);
    ADD(&file, EVENT_FREE, 0, IN_MAIN, 800, 80, 1, EVENT_READ, 0, IN_MAIN, 879, 1, 1);
    ADD(&file, EVENT_READ, 0, IN_MAIN, 880, 1, 1);
    ADD(&file, EVENT_RELEASE, 800, EVENT_READ, 0, IN_MAIN, 800, 1, 1);
    ADD(&file, EVENT_ALLOCATE, 0, IN_MAIN, 800, 0, 8, EVENT_EXIT, 10000, 0);
    return file;
}

static void assert_times(const struct task_graph *graph, uint64_t work, uint64_t span)
{
    struct task_path path;
    task_path_find(&path, graph);
    assert_int_equal(path.work, work);
    assert_int_equal(path.span, span);
    task_path_free(&path);
}

TEST(events_give_exact_times_sites_and_blocks)
{
    static const struct task_access accesses[] = {
        {0, 10, 0, 8},          {16, 2, 0, 8},          {0, 10, 0, 8}, {79, 1, 0, 1},
        {880, 1, TASK_NONE, 1}, {800, 1, TASK_NONE, 1}, {0, 0, 1, 8},
    };
    /* Segment, fork, segment, fork, segment, choice, segment, end, segment, end, segment, wait. */
    static const uint32_t lines[] = {0, 10, 11, 12, 11, 12, 12, 11, 12, 11, 10, 10};
    struct buffer file = sample_file();
    struct profile read = {0};
    assert_ok(events_read(&read, file.data, file.length, NULL));
    const struct task_graph *graph = read.graph;
    assert_times(graph, 11136, 11111);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_int_equal(graph->sites[graph->vertices[i].site].line, lines[i]);
    assert_string_equal(task_graph_name(graph, task_graph_procedure(graph, 2)), "Split");
    assert_int_equal(graph->access_count, COUNT_OF(accesses));
    assert_memory_equal(graph->accesses, accesses, sizeof(accesses));
    assert_int_equal(read.warnings.count, 0);
    profile_free(&read);
    buffer_free(&file);
}

TEST(events_out_of_place_are_refused)
{
    static const uint64_t events[][3] = {
        {EVENT_END, 1, IN_MAIN}, {EVENT_GROUP_WAIT, 1, IN_MAIN}, {EVENT_WAIT, 1, 3},
        {EVENT_EXIT, 1, 0},      {EVENT_KINDS, 1, IN_MAIN},
    };
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        struct buffer file = begin_file();
        struct profile read = {0};
        add_numbers(&file, events[i], COUNT_OF(events[i]));
        ADD(&file, EVENT_EXIT, 1, 0);
        assert_error(events_read(&read, file.data, file.length, NULL), "is damaged at byte");
        assert_null(read.graph);
        profile_free(&read);
        buffer_free(&file);
    }
}

TEST(a_cut_or_changed_file_gives_an_error_or_a_sound_graph)
{
    struct buffer file = sample_file();
    struct random random = {10};
    for (size_t length = 0; length < file.length; length++) {
        struct profile read = {0};
        assert_error(events_read(&read, file.data, length, NULL), "the recording");
        profile_free(&read);
    }
    for (size_t i = 0; i < 5000; i++) {
        unsigned char *bytes = xmemdup(file.data, file.length, 1);
        struct profile read = {0};
        for (size_t changes = 1 + i % 3; changes; changes--)
            bytes[random_below(&random, file.length)] =
                (unsigned char)random_below(&random, i % 2 ? 256 : EVENT_KINDS);
        if (events_read(&read, bytes, file.length, NULL) == 0)
            assert_int_equal(read.graph->activations[0].end, read.graph->vertex_count - 1);
        else
            assert_null(read.graph);
        profile_free(&read);
        free(bytes);
    }
    buffer_free(&file);
}

static void write_source(const char *folder, const char *name, const char *text)
{
    char *path = path_join(folder, name);
    char *parent = path_parent(path);
    assert_ok(folder_make(parent));
    assert_ok(file_write(path, text, strlen(text)));
    free(parent);
    free(path);
}

static void assert_line(struct source_line found, const char *file, const char *text)
{
    assert_string_equal(found.file, file);
    assert_string_equal(found.text ? found.text : "none", text);
    free(found.text);
}

TEST(source_lines_are_found_wherever_the_compiler_ran)
{
    char *folder = NULL;
    assert_ok(folder_make_temporary(&folder));
    write_source(folder, "src/a.c", "\xef\xbb\xbfone\r\n\t two \rint main(void)\nfour");
    write_source(folder, "src/twin.c", "x");
    write_source(folder, "lib/twin.c", "y");
    char *absolute = path_join(folder, "src/a.c");
    struct sources sources = {folder};
    assert_line(sources_find(&sources, "./src/a.c", 1), "src/a.c", "one");
    assert_line(sources_find(&sources, "../src/a.c", 2), "src/a.c", "two");
    assert_line(sources_find(&sources, absolute, 4), "src/a.c", "four");
    assert_line(sources_find(&sources, "a.c", 5), "src/a.c", "none");
    assert_line(sources_find(&sources, "twin.c", 1), "twin.c", "none");
    assert_int_equal(sources_find_main(&sources, "a.c"), 3);
    assert_int_equal(sources_find_main(&sources, "src/twin.c"), 0);
    sources_free(&sources);
    assert_ok(folder_remove(folder));
    free(absolute);
    free(folder);
}

TEST(only_a_segment_far_longer_than_in_the_run_before_is_clipped)
{
    static const struct {
        double size;
        const char *steps;
        bool is_steady;
        uint64_t work, span;
    } runs[] = {
        {1, "(1000)(90000)", true, 91000, 90000},  {2, "(50000)(50000)", true, 100000, 50000},
        {1, "(70000)(1200)", true, 2200, 1200},    {1, "(1100)(2400)", true, 3500, 2400},
        {1, "(9000)w(9000)", false, 18000, 18000},
    };
    struct spike_filter filter = {0};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        struct task_graph *graph = sample_graph(runs[i].steps);
        /* A sample's sites are its columns, which differ with the times. */
        for (size_t j = 0; j < graph->vertex_count; j++)
            graph->vertices[j].site = 0;
        assert_int_equal(spike_filter_apply(&filter, graph, runs[i].size), runs[i].is_steady);
        assert_times(graph, runs[i].work, runs[i].span);
        task_graph_release(graph);
    }
    spike_filter_free(&filter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_give_exact_times_sites_and_blocks),
        cmocka_unit_test(events_out_of_place_are_refused),
        cmocka_unit_test(a_cut_or_changed_file_gives_an_error_or_a_sound_graph),
        cmocka_unit_test(source_lines_are_found_wherever_the_compiler_ran),
        cmocka_unit_test(only_a_segment_far_longer_than_in_the_run_before_is_clipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
