#include "run/plan.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/number.h"
#include "util/text.h"
#include "vcs/descendants.h"
#include "vcs/touch.h"

enum role { ROLE_ELSEWHERE, ROLE_TOO_OLD, ROLE_UNTOUCHED, ROLE_MEASURED };

struct plan {
    const struct plan_request *request;
    struct commit_step *steps; /* of the first targets: those that paths can rule out */
    size_t step_count;
    unsigned char *roles; /* an enum role for each target and job */
};

static void list_steps(struct plan *plan)
{
    const struct plan_request *request = plan->request;
    plan->steps = xcalloc(request->target_count, sizeof(*plan->steps));
    for (size_t i = 0; i < request->target_count; i++) {
        const struct target *target = &request->targets[i];
        struct commit_step step = {target->head};
        if (request->has_gaps)
            step.base = i + 1 < request->target_count ? target[1].head : request->base;
        if (target->place || text_equal(target->name, PROFILE_WORK) ||
            (request->has_gaps && !*step.base.hex))
            return;
        plan->steps[plan->step_count++] = step;
    }
}

/*
 * Commits are counted from the newest, so that clones of different depths agree. Those that touch
 * the paths are counted apart from the rest, so that the real work is what is spread evenly.
 */
static void deal_job(struct plan *plan, size_t job, size_t name, size_t name_count,
                     const struct names *touching)
{
    const struct plan_request *request = plan->request;
    const struct shard *shard = &request->shard;
    const bool has_paths = request->jobs[job]->definition->paths.count > 0;
    size_t dealt[2] = {0};
    for (size_t i = 0; i < request->target_count; i++) {
        const bool touches =
            !has_paths || i >= plan->step_count || names_has(touching, request->targets[i].name);
        const size_t commit = dealt[touches]++;
        if (!shard->count || shard_of(shard->count, name, name_count, commit) == shard->index)
            plan->roles[i * request->job_count + job] =
                touches || request->is_forced ? ROLE_MEASURED : ROLE_UNTOUCHED;
    }
}

/* The collectors of one job share its name, and so its shard. */
static int deal_jobs(struct plan *plan)
{
    const struct plan_request *request = plan->request;
    struct names names = {0};
    struct names touching = {0};
    int result = 0;
    for (size_t i = 0; i < request->job_count; i++)
        names_intern(&names, request->jobs[i]->full_name);
    for (size_t i = 0; i < request->job_count && !result; i++) {
        const struct config_job *definition = request->jobs[i]->definition;
        if (definition->paths.count && (!i || definition != request->jobs[i - 1]->definition)) {
            const struct watched_paths watched = {request->context->repo, request->context->prefix,
                                                  &definition->paths};
            names_free(&touching);
            result = touch_find(&touching, &watched, plan->steps, plan->step_count);
            if (result == ERROR_FAILED)
                error_record_prefix("'paths' of job '%s'", definition->name);
        }
        deal_job(plan, i, names_intern(&names, request->jobs[i]->full_name), names.list.count,
                 &touching);
    }
    names_free(&touching);
    names_free(&names);
    return result;
}

static int skip_older(struct plan *plan, size_t job, struct names *newer)
{
    const struct plan_request *request = plan->request;
    const struct config_job *definition = request->jobs[job]->definition;
    if (!job || definition != request->jobs[job - 1]->definition) {
        struct strlist tips = {0};
        for (size_t i = 0; i < request->target_count; i++)
            if (*request->targets[i].head.hex)
                strlist_add(&tips, request->targets[i].head.hex);
        names_free(newer);
        const int result =
            descendants_list(newer, request->context->repo, definition->since, &tips);
        strlist_free(&tips);
        if (result < 0)
            return error_prefix("'since' of job '%s'", definition->name);
    }
    for (size_t i = 0; i < request->target_count; i++) {
        unsigned char *role = &plan->roles[i * request->job_count + job];
        if (*role != ROLE_ELSEWHERE && !names_has(newer, request->targets[i].head.hex))
            *role = ROLE_TOO_OLD;
    }
    return 0;
}

static bool has_role(const struct plan *plan, size_t target, enum role role)
{
    const size_t count = plan->request->job_count;
    return memchr(plan->roles + target * count, (int)role, count) != NULL;
}

static int add_tasks(struct task_list *tasks, const struct plan *plan, size_t place)
{
    const struct plan_request *request = plan->request;
    const struct target *target = &request->targets[place];
    const struct job **jobs = xcalloc(request->job_count, sizeof(struct job *));
    size_t count = 0;
    for (size_t i = 0; i < request->job_count; i++) {
        const enum role role = plan->roles[place * request->job_count + i];
        if (role == ROLE_MEASURED)
            jobs[count++] = request->jobs[i];
        else if (role != ROLE_ELSEWHERE)
            *ARRAY_PUSH(tasks->items, tasks->count, tasks->capacity) = (struct task){
                target, request->jobs[i], role == ROLE_TOO_OLD ? TASK_TOO_OLD : TASK_UNTOUCHED};
    }
    const int result =
        count ? collect_plan(tasks, request->context, target, jobs, count, request->is_forced) : 0;
    free(jobs);
    if (result < 0)
        return result;
    return interrupt_check();
}

static int add_in_order(struct task_list *tasks, const struct plan *plan)
{
    const struct plan_request *request = plan->request;
    size_t *busy = xcalloc(request->target_count, sizeof(*busy));
    size_t *order = xcalloc(request->target_count, sizeof(*order));
    size_t busy_count = 0;
    int result = 0;
    for (size_t i = request->target_count; i-- > 0 && !result;) {
        if (has_role(plan, i, ROLE_MEASURED))
            busy[busy_count++] = i;
        else
            result = add_tasks(tasks, plan, i);
    }
    shard_order_coarse_first(order, busy_count);
    for (size_t i = 0; i < busy_count && !result; i++)
        result = add_tasks(tasks, plan, busy[request->is_coarse_first ? order[i] : i]);
    free(order);
    free(busy);
    return result;
}

int plan_tasks(struct task_list *tasks, const struct plan_request *request)
{
    struct plan plan = {request, .roles = xcalloc(request->target_count * request->job_count, 1)};
    list_steps(&plan);
    struct names newer = {0};
    int result = deal_jobs(&plan);
    for (size_t i = 0; i < request->job_count && !result; i++)
        if (request->jobs[i]->definition->since)
            result = skip_older(&plan, i, &newer);
    names_free(&newer);
    if (result == 0)
        result = add_in_order(tasks, &plan);
    free(plan.roles);
    free(plan.steps);
    return result;
}

enum { SHARDS_MAX = 1000000 };

int shard_parse(struct shard *out, const char *text)
{
    const size_t length = strcspn(text, "/");
    char *first = xstrndup(text, length);
    int64_t number = 0;
    int64_t count = 0;
    const bool is_read = text[length] && number_parse_int(&number, first) &&
                         number_parse_int(&count, text + length + 1);
    free(first);
    if (!is_read || count < 1 || count > SHARDS_MAX)
        return error_set("expected K/N, such as 2/4, with at most %d shards, not '%s'", SHARDS_MAX,
                         text);
    if (number < 1 || number > count)
        return error_set("there is no shard %s; they count from 1 to %lld", text, (long long)count);
    *out = (struct shard){(size_t)number - 1, (size_t)count};
    return 0;
}

/*
 * Picture a row of slots: shard_count for each job, and job_count for each shard. Successive
 * commits visit all of a job's slots, in strides of one shard, so that a short range spreads too.
 */
size_t shard_of(size_t shard_count, size_t job, size_t job_count, size_t commit)
{
    if (job_count >= shard_count)
        return job % shard_count;
    const uint64_t shards = shard_count;
    const uint64_t visit = commit % shards;
    const uint64_t laps = visit * number_common_divisor(shards, job_count) / shards;
    const uint64_t slot = job * shards + visit * job_count % shards + laps;
    return (size_t)(slot / job_count);
}

void shard_order_coarse_first(size_t *order, size_t count)
{
    struct gap {
        size_t low, high;
    } *gaps = xcalloc(2 * count + 1, sizeof(*gaps));
    size_t placed = 0;
    size_t gap_count = 0;
    if (count > 0)
        order[placed++] = 0;
    if (count > 1) {
        order[placed++] = count - 1;
        gaps[gap_count++] = (struct gap){0, count - 1};
    }
    for (size_t i = 0; i < gap_count; i++) {
        const size_t middle = gaps[i].low + (gaps[i].high - gaps[i].low) / 2;
        if (middle == gaps[i].low)
            continue;
        order[placed++] = middle;
        gaps[gap_count++] = (struct gap){gaps[i].low, middle};
        gaps[gap_count++] = (struct gap){middle, gaps[i].high};
    }
    free(gaps);
}
