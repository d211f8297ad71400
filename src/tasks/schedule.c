#include "tasks/schedule.h"

#include <math.h>
#include <stdlib.h>

#include "util/alloc.h"

enum progress_state { PROGRESS_RUNNING, PROGRESS_READY, PROGRESS_WAITING, PROGRESS_ENDED };

/* Of one activation. */
struct progress {
    uint32_t vertex;       /* where it stands */
    uint32_t older, newer; /* its neighbours while it is ready */
    uint32_t awaited : 30; /* while it waits: how many have yet to end */
    uint32_t state : 2;
};

/* The moment at which a busy processor gets to its activation's next fork, wait or end. */
struct arrival {
    double time;
    uint32_t processor, activation;
};

struct scheduler {
    const struct task_graph *graph;
    struct task_costs costs;
    const struct schedule_watcher *watcher;
    struct progress *progress;
    uint32_t oldest, newest;  /* of those that are ready */
    struct arrival *arrivals; /* a heap, with the earliest first */
    uint32_t *idle;           /* a stack of processors */
    size_t busy_count, idle_count;
    double work, overhead;
};

static bool is_earlier(const struct arrival *left, const struct arrival *right)
{
    return (left->time < right->time) |
           ((left->time == right->time) & (left->processor < right->processor));
}

static void add_arrival(struct scheduler *scheduler, struct arrival arrival)
{
    struct arrival *heap = scheduler->arrivals;
    size_t at = scheduler->busy_count++;
    for (; at && is_earlier(&arrival, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = arrival;
}

static void replace_earliest(struct scheduler *scheduler, struct arrival arrival)
{
    struct arrival *heap = scheduler->arrivals;
    size_t at = 0;
    for (size_t child = 1; child < scheduler->busy_count; at = child, child = 2 * child + 1) {
        child += child + 1 < scheduler->busy_count && is_earlier(&heap[child + 1], &heap[child]);
        if (!is_earlier(&heap[child], &arrival))
            break;
        heap[at] = heap[child];
    }
    heap[at] = arrival;
}

static void make_ready(struct scheduler *scheduler, uint32_t activation, uint32_t vertex)
{
    struct progress *all = scheduler->progress;
    all[activation] = (struct progress){vertex, scheduler->newest, TASK_NONE, 0, PROGRESS_READY};
    *(scheduler->newest == TASK_NONE ? &scheduler->oldest : &all[scheduler->newest].newer) =
        activation;
    scheduler->newest = activation;
}

static uint32_t take_ready(struct scheduler *scheduler, uint32_t activation)
{
    struct progress *all = scheduler->progress;
    struct progress *taken = &all[activation];
    *(taken->older == TASK_NONE ? &scheduler->oldest : &all[taken->older].newer) = taken->newer;
    *(taken->newer == TASK_NONE ? &scheduler->newest : &all[taken->newer].older) = taken->older;
    taken->state = PROGRESS_RUNNING;
    return activation;
}

static double overhead_of(const struct scheduler *scheduler, const struct task_vertex *vertex)
{
    if (vertex->kind == VERTEX_FORK)
        return scheduler->costs.spawn;
    if (scheduler->costs.byte == 0 || (vertex->kind != VERTEX_READ && vertex->kind != VERTEX_WRITE))
        return 0;
    const struct task_access *access = &scheduler->graph->accesses[vertex->value];
    return (double)(access->count * access->element_size) * scheduler->costs.byte;
}

/* Runs up to the next vertex that concerns other activations. */
static struct arrival run_on(struct scheduler *scheduler, struct arrival from)
{
    struct progress *progress = &scheduler->progress[from.activation];
    for (;; progress->vertex++) {
        const struct task_vertex *at = &scheduler->graph->vertices[progress->vertex];
        const bool is_work = at->kind == VERTEX_SEGMENT;
        const double duration = is_work ? (double)at->value : overhead_of(scheduler, at);
        *(is_work ? &scheduler->work : &scheduler->overhead) += duration;
        if (scheduler->watcher && duration > 0)
            scheduler->watcher->see(scheduler->watcher->context,
                                    &(struct task_slot){progress->vertex, from.processor, from.time,
                                                        from.time + duration});
        from.time += duration;
        if (at->kind == VERTEX_FORK || at->kind == VERTEX_END ||
            task_graph_joined(scheduler->graph, progress->vertex) != TASK_NONE)
            return from;
    }
}

/* These three return the activation that the processor goes on with, or TASK_NONE. */

static uint32_t pass_fork(struct scheduler *scheduler, uint32_t activation, uint32_t fork)
{
    const uint32_t child = (uint32_t)scheduler->graph->vertices[fork].value;
    make_ready(scheduler, activation, task_graph_next(scheduler->graph, fork));
    scheduler->progress[child].vertex = fork + 1;
    return child;
}

static uint32_t pass_wait(struct scheduler *scheduler, uint32_t activation, uint32_t wait)
{
    const struct task_graph *graph = scheduler->graph;
    struct progress *progress = &scheduler->progress[activation];
    for (uint32_t joined = task_graph_joined(graph, wait); joined != TASK_NONE;
         joined = graph->activations[joined].next_joined)
        if (scheduler->progress[joined].state != PROGRESS_ENDED)
            progress->awaited++;
    if (progress->awaited) {
        progress->state = PROGRESS_WAITING;
        return TASK_NONE;
    }
    progress->vertex++;
    return activation;
}

static uint32_t pass_end(struct scheduler *scheduler, uint32_t activation, uint32_t end)
{
    const struct task_graph *graph = scheduler->graph;
    scheduler->progress[activation].state = PROGRESS_ENDED;
    if (!activation)
        return TASK_NONE;
    const uint32_t join = graph->activations[activation].join;
    const uint32_t joiner = graph->vertices[join].activation;
    struct progress *waiter = &scheduler->progress[joiner];
    if (waiter->state == PROGRESS_WAITING && waiter->vertex == join && !--waiter->awaited) {
        waiter->state = PROGRESS_RUNNING;
        waiter->vertex++;
        return joiner;
    }
    const uint32_t parent = graph->vertices[end + 1].activation;
    const struct progress *left = &scheduler->progress[parent];
    return left->state == PROGRESS_READY && left->vertex == end + 1 ? take_ready(scheduler, parent)
                                                                    : TASK_NONE;
}

static uint32_t pass_vertex(struct scheduler *scheduler, uint32_t activation)
{
    const uint32_t vertex = scheduler->progress[activation].vertex;
    const enum vertex_kind kind = scheduler->graph->vertices[vertex].kind;
    if (kind == VERTEX_FORK)
        return pass_fork(scheduler, activation, vertex);
    /* The program's own end needs no wait: the run lasts until every processor is idle. */
    return kind == VERTEX_END ? pass_end(scheduler, activation, vertex)
                              : pass_wait(scheduler, activation, vertex);
}

static void employ_idle(struct scheduler *scheduler, double now)
{
    while (scheduler->idle_count && scheduler->oldest != TASK_NONE) {
        const struct arrival start = {now, scheduler->idle[--scheduler->idle_count],
                                      take_ready(scheduler, scheduler->oldest)};
        add_arrival(scheduler, run_on(scheduler, start));
    }
}

static double run_to_end(struct scheduler *scheduler)
{
    double now = 0;
    make_ready(scheduler, 0, 0);
    for (employ_idle(scheduler, now); scheduler->busy_count; employ_idle(scheduler, now)) {
        struct arrival arrival = scheduler->arrivals[0];
        now = arrival.time;
        arrival.activation = pass_vertex(scheduler, arrival.activation);
        if (arrival.activation != TASK_NONE) {
            replace_earliest(scheduler, run_on(scheduler, arrival));
        } else {
            scheduler->idle[scheduler->idle_count++] = arrival.processor;
            replace_earliest(scheduler, scheduler->arrivals[--scheduler->busy_count]);
        }
    }
    return now;
}

struct simulated_run task_schedule(const struct task_graph *graph, uint32_t processors,
                                   struct task_costs costs, const struct schedule_watcher *watcher)
{
    struct scheduler scheduler = {
        .graph = graph,
        .costs = costs,
        .watcher = watcher,
        .progress = xcalloc(graph->activation_count, sizeof(*scheduler.progress)),
        .oldest = TASK_NONE,
        .newest = TASK_NONE,
        .arrivals = xcalloc(processors, sizeof(*scheduler.arrivals)),
        .idle = xcalloc(processors, sizeof(*scheduler.idle)),
    };
    for (uint32_t processor = processors; processor-- > 0;)
        scheduler.idle[scheduler.idle_count++] = processor;
    const double time = run_to_end(&scheduler);
    free(scheduler.progress);
    free(scheduler.arrivals);
    free(scheduler.idle);
    if (time == 0)
        return (struct simulated_run){processors, 0, NAN, NAN};
    /* Costs with fractions round, which could take a full load past its bound. */
    return (struct simulated_run){
        processors, time, fmin(scheduler.work / time, processors),
        fmin((scheduler.work + scheduler.overhead) / (time * processors), 1)};
}
