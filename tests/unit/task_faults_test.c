#include "task_samples.h"

#include "tasks/allocations.h"
#include "tasks/faults.h"

enum { LINES = 5, BLOCKS = 3, BLOCK_BYTES = 24, STEPS_MAX = 90, VERTICES_MAX = 2 * STEPS_MAX + 8 };

static uint32_t site_at(struct task_builder *builder, size_t line)
{
    return task_builder_site(builder, builder->current ? "task" : "main", "a.c", (uint32_t)line,
                             NULL);
}

/*
 * As sample_graph, with `A` and `F` to allocate and free one block of 8 bytes, and `R25` and `W25`
 * to read and write its bytes from 2 up to 5.
 */
static void assert_faults(const char *steps, const char *expected)
{
    static const char letters[] = "AFRW";
    struct task_builder builder;
    struct task_graph *graph = NULL;
    size_t group = 0;
    task_builder_start(&builder);
    task_builder_begin(&builder, site_at(&builder, 0));
    for (const char *at = steps; *at; at++) {
        const uint32_t site = site_at(&builder, (size_t)(at - steps) + 1);
        const char *letter = strchr(letters, *at);
        struct task_access access = {0, 8, 7, 1};
        if (*at == 'R' || *at == 'W')
            access = (struct task_access){(uint64_t)(at[1] - '0'), (uint64_t)(at[2] - at[1]), 7, 1};
        if (letter)
            task_builder_access(&builder, VERTEX_ALLOCATE + (uint32_t)(letter - letters), site,
                                access);
        else if (*at == '(')
            task_builder_fork(&builder, site, site);
        else if (*at == ')')
            task_builder_end(&builder, site);
        else if (*at == 'w')
            task_builder_wait(&builder, site);
        else if (*at == '{')
            group = builder.graph->activation_count;
        else if (*at == '}')
            task_builder_group_wait(&builder, site, group);
    }
    task_builder_end(&builder, 0);
    assert_ok(task_builder_finish(&graph, &builder));
    struct fault_list faults;
    struct buffer found = {0};
    task_faults_find(&faults, graph);
    for (size_t i = 0; i < faults.count; i++) {
        char *text = fault_describe(&faults.items[i], graph);
        buffer_printf(&found, "%s%s", i ? "\n" : "", text);
        free(text);
    }
    assert_string_equal(buffer_text(&found), expected);
    buffer_free(&found);
    fault_list_free(&faults);
    task_graph_release(graph);
}

TEST(a_race_needs_shared_bytes_a_write_and_no_order)
{
    assert_faults("A(W04)(W48)wF", "");
    assert_faults("A(R08)(R08)wF", "");
    assert_faults("AW08(R08)wW08F", "");
    assert_faults("A(W05)(R48)wF", "race: the read at a.c:8 in task may run together with the "
                                   "write at a.c:3 in task");
    assert_faults("A(R01)F", "race: the free at a.c:7 in main may run together with the read at "
                             "a.c:3 in task");
}

TEST(only_a_group_waits_for_grandchildren)
{
    assert_faults("A{((W08))}R08F", "");
    assert_faults("A{((W08))wR08}F", "race: the read at a.c:11 in main may run together with the "
                                     "write at a.c:5 in task");
    assert_faults("A(W08){()}R08wF", "race: the read at a.c:11 in main may run together with the "
                                     "write at a.c:3 in task");
}

TEST(misuses_of_a_block_are_named)
{
    assert_faults("AFR01", "read after free: the read at a.c:3 in main follows the free at a.c:2 "
                           "in main");
    assert_faults("AFW01", "write after free: the write at a.c:3 in main follows the free at "
                           "a.c:2 in main");
    assert_faults("AFF",
                  "double free: the free at a.c:3 in main follows the free at a.c:2 in main");
    assert_faults("AW79F", "out of range: the write at a.c:2 in main goes past the allocation at "
                           "a.c:1 in main");
    assert_faults("A", "leak: the allocation at a.c:1 in main is never freed (8 B in 1 block)");
    assert_faults("F", "invalid free: the free at a.c:1 in main is not of the start of a shared "
                       "block");
}

static void add_random_access(struct task_builder *builder, struct random *random, uint32_t site)
{
    const uint32_t block = (uint32_t)random_below(random, BLOCKS + 1);
    const size_t choice = random_below(random, 40);
    const struct task_access access = {
        choice ? random_below(random, BLOCK_BYTES) : 0, random_below(random, choice % 4 ? 3 : 12),
        block == BLOCKS ? TASK_NONE : 5 * block, 1 + (uint32_t)random_below(random, 2)};
    task_builder_access(builder,
                        !choice       ? VERTEX_FREE
                        : choice < 24 ? VERTEX_READ
                                      : VERTEX_WRITE,
                        site, access);
}

/* A random graph, whose segments become accesses. */
static struct task_graph *random_program(struct random *random)
{
    struct task_graph *shape = sample_random_graph(random, 1 + random_below(random, STEPS_MAX));
    struct task_graph *graph = NULL;
    struct task_builder builder;
    task_builder_start(&builder);
    task_builder_begin(&builder, site_at(&builder, 0));
    for (uint32_t block = BLOCKS; block-- > 0;)
        task_builder_access(&builder, VERTEX_ALLOCATE, 0,
                            (struct task_access){0, BLOCK_BYTES, 5 * block, 1});
    for (uint32_t vertex = 0; vertex < shape->vertex_count; vertex++) {
        struct task_step step = task_graph_step(shape, vertex);
        step.site = site_at(&builder, 1 + random_below(random, LINES));
        step.value = step.kind == VERTEX_FORK ? 0 : step.value;
        if (step.kind == VERTEX_SEGMENT)
            add_random_access(&builder, random, step.site);
        else
            task_builder_step(&builder, &step);
    }
    assert_ok(task_builder_finish(&graph, &builder));
    task_graph_release(shape);
    return graph;
}

struct oracle {
    const struct task_graph *graph;
    bool follows[VERTICES_MAX][VERTICES_MAX];
    uint64_t bytes[VERTICES_MAX]; /* a bit for each that a vertex touches in its block */
};

static void add_edge(struct oracle *oracle, uint32_t from, uint32_t to)
{
    oracle->follows[to][from] = true;
    for (size_t i = 0; i < from; i++)
        oracle->follows[to][i] |= oracle->follows[from][i];
}

static uint64_t touched_bytes(const struct task_graph *graph, uint32_t vertex, bool *is_freed)
{
    const struct task_access *access = task_access_at(graph, vertex);
    const uint64_t named = ((UINT64_C(1) << task_access_bytes(access)) - 1) << access->offset;
    const bool frees = graph->vertices[vertex].kind == VERTEX_FREE;
    if (access->block == TASK_NONE)
        return frees ? 0 : named;
    const uint64_t live = is_freed[access->block / 5] ? 0 : (UINT64_C(1) << BLOCK_BYTES) - 1;
    is_freed[access->block / 5] |= frees;
    return frees ? live : live & named;
}

static void consult(struct oracle *oracle, const struct task_graph *graph)
{
    bool is_freed[BLOCKS] = {false};
    memset(oracle, 0, sizeof(*oracle));
    oracle->graph = graph;
    for (uint32_t vertex = 1; vertex < graph->vertex_count; vertex++) {
        add_edge(oracle, task_graph_previous(graph, vertex), vertex);
        for (size_t i = 1; i < graph->activation_count; i++)
            if (graph->activations[i].join == vertex)
                add_edge(oracle, graph->activations[i].end, vertex);
        if (graph->vertices[vertex].kind > VERTEX_ALLOCATE)
            oracle->bytes[vertex] = touched_bytes(graph, vertex, is_freed);
    }
}

static bool is_race(const struct oracle *oracle, uint32_t earlier, uint32_t later)
{
    const struct task_graph *graph = oracle->graph;
    return (oracle->bytes[earlier] & oracle->bytes[later]) && !oracle->follows[later][earlier] &&
           task_access_at(graph, earlier)->block == task_access_at(graph, later)->block &&
           (graph->vertices[earlier].kind != VERTEX_READ ||
            graph->vertices[later].kind != VERTEX_READ);
}

static size_t pair_of(const struct task_graph *graph, uint32_t one, uint32_t other)
{
    const size_t left = graph->sites[graph->vertices[one].site].line - 1;
    const size_t right = graph->sites[graph->vertices[other].site].line - 1;
    return left < right ? left * LINES + right : right * LINES + left;
}

static void count_races(size_t *counts, const struct oracle *oracle)
{
    for (uint32_t later = 0; later < oracle->graph->vertex_count; later++) {
        bool races[LINES * LINES] = {false};
        for (uint32_t earlier = 0; earlier < later; earlier++)
            if (is_race(oracle, earlier, later))
                races[pair_of(oracle->graph, earlier, later)] = true;
        for (size_t i = 0; i < COUNT_OF(races); i++)
            counts[i] += races[i];
    }
}

TEST(races_are_those_that_trying_every_pair_finds)
{
    static struct oracle oracle;
    struct random random = {6};
    size_t races = 0;
    for (size_t round = 0; round < 4000; round++) {
        struct task_graph *graph = random_program(&random);
        size_t expected[LINES * LINES] = {0}, found[LINES * LINES] = {0};
        struct fault_list faults;
        consult(&oracle, graph);
        count_races(expected, &oracle);
        task_faults_find(&faults, graph);
        for (size_t i = 0; i < faults.count && faults.items[i].kind == FAULT_RACE; i++, races++) {
            const struct fault *race = &faults.items[i];
            assert_true(race->other < race->vertex && is_race(&oracle, race->other, race->vertex));
            assert_int_equal(found[pair_of(graph, race->other, race->vertex)], 0);
            found[pair_of(graph, race->other, race->vertex)] = race->count;
        }
        assert_memory_equal(found, expected, sizeof(found));
        fault_list_free(&faults);
        task_graph_release(graph);
    }
    assert_true(races > 1000);
}

TEST(the_search_stops_at_its_limit)
{
    struct task_builder builder;
    struct task_graph *graph = NULL;
    struct fault_list faults;
    task_builder_start(&builder);
    task_builder_begin(&builder, site_at(&builder, 0));
    for (size_t line = 1; line < 200; line++) {
        task_builder_fork(&builder, 0, 0);
        task_builder_access(&builder, VERTEX_WRITE, site_at(&builder, line),
                            (struct task_access){64, 1, TASK_NONE, 4});
        task_builder_end(&builder, 0);
    }
    task_builder_end(&builder, 0);
    assert_ok(task_builder_finish(&graph, &builder));
    task_faults_find(&faults, graph);
    assert_int_equal(faults.count, FAULTS_MAX);
    assert_true(faults.is_cut_short);
    fault_list_free(&faults);
    task_graph_release(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_race_needs_shared_bytes_a_write_and_no_order),
        cmocka_unit_test(only_a_group_waits_for_grandchildren),
        cmocka_unit_test(misuses_of_a_block_are_named),
        cmocka_unit_test(races_are_those_that_trying_every_pair_finds),
        cmocka_unit_test(the_search_stops_at_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
