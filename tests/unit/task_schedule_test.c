#include "task_samples.h"

#include <math.h>

#include "plugin/speedup_text.h"
#include "profile/encoding.h"
#include "tasks/machine.h"
#include "tasks/path.h"
#include "tasks/schedule.h"

static const struct task_costs free_of_cost = {0};

static struct simulated_run run_of(const char *steps, uint32_t processors, struct task_costs costs)
{
    struct task_graph *graph = sample_graph(steps);
    const struct simulated_run run = task_schedule(graph, processors, costs, NULL);
    task_graph_release(graph);
    return run;
}

static void known_graphs_take_known_times(void **state)
{
    (void)state;
    static const struct {
        const char *steps;
        uint32_t processors;
        uint64_t time;
    } cases[] = {
        {"10 20", 4, 30},
        {"5(10)(10)(10)(10)w5", 1, 50},
        {"5(10)(10)(10)(10)w5", 2, 30},
        {"5(10)(10)(10)(10)w5", 3, 30},
        {"5(10)(10)(10)(10)w5", 4, 20},
        {"(10)(10)(20)w", 2, 30}, /* greedy, where the best takes 20 */
        {"(20)(10)(10)w", 2, 20},
        {"((50)10)w5", 4, 50},  /* a wait is for children alone */
        {"{((50)10)}5", 4, 55}, /* a group's is for all */
        {"(10)w(10)w(10)w", 8, 30},
        {"(10)((10)5)30", 2, 40},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(run_of(cases[i].steps, cases[i].processors, free_of_cost).time,
                         cases[i].time);
}

static void a_spawn_delays_parent_and_child(void **state)
{
    (void)state;
    const struct simulated_run run = run_of("(100)(100)w", 2, (struct task_costs){.spawn = 30});
    assert_true(run.time == 160);
    assert_true(run.speedup == 200.0 / 160);
    assert_true(run.utilisation == 260.0 / 320);
}

static void only_reads_and_writes_move_bytes(void **state)
{
    (void)state;
    struct task_builder builder;
    struct task_graph *graph = NULL;
    task_builder_start(&builder);
    const uint32_t site = task_builder_site(&builder, "main", "a.c", 1, NULL);
    task_builder_begin(&builder, site);
    task_builder_segment(&builder, site, 100);
    for (enum vertex_kind kind = VERTEX_ALLOCATE; kind < VERTEX_KINDS; kind++)
        task_builder_access(&builder, kind, site,
                            (struct task_access){.count = 10, .element_size = 8});
    task_builder_end(&builder, site);
    assert_ok(task_builder_finish(&graph, &builder));
    assert_true(task_schedule(graph, 2, (struct task_costs){.byte = 0.25}, NULL).time == 140);
    task_graph_release(graph);
}

static void a_graph_without_time_has_no_speedup(void **state)
{
    (void)state;
    const struct simulated_run run = run_of("()()w", 2, free_of_cost);
    assert_true(run.time == 0 && isnan(run.speedup) && isnan(run.utilisation));
}

static void keep_slot(void *context, const struct task_slot *slot)
{
    struct task_slot *kept = &((struct task_slot *)context)[slot->vertex];
    assert_true(kept->end == 0);
    *kept = *slot;
}

static uint32_t busy_at(const struct task_slot *slots, size_t count, double time)
{
    uint64_t processors = 0;
    uint32_t busy = 0;
    for (size_t i = 0; i < count; i++) {
        if (slots[i].start <= time && time < slots[i].end) {
            assert_false(processors >> slots[i].processor & 1);
            processors |= UINT64_C(1) << slots[i].processor;
            busy++;
        }
    }
    return busy;
}

/* A vertex starts after all before it, and any delay is for want of a processor. */
static void assert_greedy(const struct task_graph *graph, const struct task_slot *slots,
                          uint32_t processors)
{
    double *done = xcalloc(graph->vertex_count, sizeof(*done));
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        double ready = vertex ? done[task_graph_previous(graph, vertex)] : 0;
        for (uint32_t joined = task_graph_joined(graph, vertex); joined != TASK_NONE;
             joined = graph->activations[joined].next_joined)
            ready = fmax(ready, done[graph->activations[joined].end]);
        done[vertex] = fmax(ready, slots[vertex].end);
        if (slots[vertex].end == 0)
            continue;
        assert_true(slots[vertex].start >= ready);
        assert_in_range(busy_at(slots, graph->vertex_count, slots[vertex].start), 1, processors);
        for (size_t i = 0; i < graph->vertex_count; i++)
            if (slots[i].end > 0 && ready <= slots[i].end && slots[i].end < slots[vertex].start)
                assert_int_equal(busy_at(slots, graph->vertex_count, slots[i].end), processors);
    }
    free(done);
}

static void random_schedules_are_greedy_and_within_the_bounds(void **state)
{
    (void)state;
    struct random random = {10};
    for (size_t round = 0; round < 1000; round++) {
        struct task_graph *graph = sample_random_graph(&random, random_below(&random, 120));
        const uint32_t processors = 1 + (uint32_t)random_below(&random, round % 4 ? 4 : 64);
        struct task_slot *slots = xcalloc(graph->vertex_count, sizeof(*slots));
        struct task_path path;
        task_path_find(&path, graph);
        const uint64_t time = (uint64_t)task_schedule(graph, processors, free_of_cost,
                                                      &(struct schedule_watcher){keep_slot, slots})
                                  .time;
        assert_true(time >= path.span);
        assert_in_range(time * processors, path.work, path.work + path.span * processors);
        assert_int_equal(task_schedule(graph, 128, free_of_cost, NULL).time, path.span);
        assert_int_equal(task_schedule(graph, 1, (struct task_costs){.spawn = 7}, NULL).time,
                         path.work + 7 * (graph->activation_count - 1));
        assert_greedy(graph, slots, processors);
        free(slots);
        task_path_free(&path);
        task_graph_release(graph);
    }
}

static void costs_are_times_with_fractions(void **state)
{
    (void)state;
    const struct task_costs costs = task_costs_parse("1.5 us", "0.25", free_of_cost);
    assert_true(costs.spawn == 1500 && costs.byte == 0.25);
    assert_true(task_costs_parse("0", NULL, costs).spawn == 0);
    assert_true(task_costs_parse("0", NULL, costs).byte == 0.25);
    static const char *const refused[] = {"", "ns", "-1", "2s", "nan", "inf", "1 kB", "1,5ns"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_true(task_cost_check(refused[i]) < 0);
}

static void a_simulation_is_stored_and_plotted(void **state)
{
    (void)state;
    struct simulated_run runs[] = {{1, 4000, 1, 1}, {2, 2000, 2, 1}, {5, 1600, 2.5, 0.5}};
    const struct profile profile = {
        .header = {.job = (char[]){"job"}, .collector = (char[]){"parallel"}},
        .simulation = {{200, 0.5}, runs, COUNT_OF(runs)}};
    struct buffer blob = {0};
    struct buffer text = {0};
    struct profile read;
    assert_ok(profile_encode(&blob, &profile, NULL));
    assert_ok(profile_decode(&read, blob.data, blob.length, NULL));
    speedup_text_add(&text, &(struct view_input){.columns = 60}, &read.simulation);
    assert_non_null(strstr(text.data, " 1.00  ██\n"));
    assert_non_null(strstr(text.data, " 2.00  ████\n"));
    assert_non_null(strstr(text.data, " 2.50  █████·····\n"));
    assert_non_null(strstr(text.data, "a spawn costs 200 ns, a byte 0.5"));
    profile_free(&read);
    buffer_free(&blob);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_graphs_take_known_times),
        cmocka_unit_test(a_spawn_delays_parent_and_child),
        cmocka_unit_test(only_reads_and_writes_move_bytes),
        cmocka_unit_test(a_graph_without_time_has_no_speedup),
        cmocka_unit_test(random_schedules_are_greedy_and_within_the_bounds),
        cmocka_unit_test(costs_are_times_with_fractions),
        cmocka_unit_test(a_simulation_is_stored_and_plotted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
