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

/* The moment at which a processor gets to its activation's next fork, wait or end. */
struct arrival {
    union {
        double time;   /* infinite for an idle processor */
        uint64_t rank; /* orders as the time does, which is never negative, and compares faster */
    };
    uint32_t processor;
};

struct scheduler {
    const struct task_graph *graph;
    struct task_costs costs;
    const struct schedule_watcher *watcher;
    struct progress *progress;
    uint32_t oldest, newest;  /* of those that are ready */
    struct arrival *arrivals; /* a knockout: [1] is the earliest, and the leaves are processors */
    uint32_t *running;        /* each processor's activation */
    uint32_t *idle;           /* a stack of processors */
    size_t first_leaf, idle_count;
    double work, overhead;
};

/* It has no branch that depends on the times, which makes it quicker than a heap. */
static void set_arrival(struct scheduler *scheduler, uint32_t processor, double time)
{
    struct arrival *arrivals = scheduler->arrivals;
    size_t at = scheduler->first_leaf + processor;
    arrivals[at] = (struct arrival){{time}, processor};
    for (uint64_t rank = arrivals[at].rank; at > 1; at /= 2) {
        const struct arrival rival = arrivals[at ^ 1];
        /* All ones if the rival is earlier, or as early and on the left. */
        const uint64_t loses = -(uint64_t)(rival.rank < rank + (at & 1));
        rank ^= (rank ^ rival.rank) & loses;
        processor ^= (processor ^ rival.processor) & (uint32_t)loses;
        arrivals[at / 2] = (struct arrival){.rank = rank, .processor = processor};
    }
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
static void run_on(struct scheduler *scheduler, uint32_t processor, uint32_t activation, double now)
{
    uint32_t vertex = scheduler->progress[activation].vertex;
    for (;; vertex++) {
        const struct task_vertex *at = &scheduler->graph->vertices[vertex];
        const bool is_work = at->kind == VERTEX_SEGMENT;
        const double duration = is_work ? (double)(int64_t)at->value : overhead_of(scheduler, at);
        *(is_work ? &scheduler->work : &scheduler->overhead) += duration;
        if (scheduler->watcher && duration > 0)
            scheduler->watcher->see(scheduler->watcher->context,
                                    &(struct task_slot){vertex, processor, now, now + duration});
        now += duration;
        if (at->kind == VERTEX_FORK || at->kind == VERTEX_END ||
            task_graph_joined(scheduler->graph, vertex) != TASK_NONE)
            break;
    }
    scheduler->progress[activation].vertex = vertex;
    scheduler->running[processor] = activation;
    set_arrival(scheduler, processor, now);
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

static double run_to_end(struct scheduler *scheduler)
{
    double now = 0;
    make_ready(scheduler, 0, 0);
    for (;;) {
        while (scheduler->idle_count && scheduler->oldest != TASK_NONE)
            run_on(scheduler, scheduler->idle[--scheduler->idle_count],
                   take_ready(scheduler, scheduler->oldest), now);
        const struct arrival next = scheduler->arrivals[1];
        if (isinf(next.time))
            return now;
        now = next.time;
        const uint32_t activation = pass_vertex(scheduler, scheduler->running[next.processor]);
        if (activation != TASK_NONE) {
            run_on(scheduler, next.processor, activation, now);
        } else {
            scheduler->idle[scheduler->idle_count++] = next.processor;
            set_arrival(scheduler, next.processor, INFINITY);
        }
    }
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
        .running = xcalloc(processors, sizeof(*scheduler.running)),
        .first_leaf = 1,
        .idle = xcalloc(processors, sizeof(*scheduler.idle)),
    };
    while (scheduler.first_leaf < processors)
        scheduler.first_leaf *= 2;
    scheduler.arrivals = xcalloc(2 * scheduler.first_leaf, sizeof(*scheduler.arrivals));
    for (size_t i = 0; i < 2 * scheduler.first_leaf; i++)
        scheduler.arrivals[i].time = INFINITY;
    for (uint32_t processor = processors; processor-- > 0;)
        scheduler.idle[scheduler.idle_count++] = processor;
    const double time = run_to_end(&scheduler);
    free(scheduler.progress);
    free(scheduler.arrivals);
    free(scheduler.running);
    free(scheduler.idle);
    if (time == 0)
        return (struct simulated_run){processors, 0, NAN, NAN};
    /* Costs with fractions round, which could take a full load past its bound. */
    return (struct simulated_run){
        processors, time, fmin(scheduler.work / time, processors),
        fmin((scheduler.work + scheduler.overhead) / (time * processors), 1)};
}

static void extend(void *context, const struct task_slot *slot)
{
    struct schedule_extent *extent = context;
    extent->slot_count++;
    if (slot->processor >= extent->used)
        extent->used = slot->processor + 1;
}

struct schedule_extent task_schedule_extent(const struct task_graph *graph, uint32_t processors,
                                            struct task_costs costs)
{
    struct schedule_extent extent = {0};
    const struct simulated_run run =
        task_schedule(graph, processors, costs, &(struct schedule_watcher){extend, &extent});
    extent.run = run;
    return extent;
}
