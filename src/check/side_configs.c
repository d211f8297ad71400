#include "check/side_configs.h"

#include <stdlib.h>

#include "run/test_jobs.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

static void read_committed(struct committed_config *out, const struct side_configs_request *request,
                           const char *commit)
{
    const struct run_context *context = request->context;
    char *path = path_join(context->prefix, PROJECT_CONFIG);
    char *object = xformat("%s:%s", commit, path);
    char *shown = xformat("%.*s:%s", SHORT_ID_LENGTH, commit, path);
    struct buffer text = {0};
    if (repo_git(&text, context->repo, NULL, GIT_ARGS("cat-file", "blob", object)) == 0)
        out->is_unreadable =
            config_parse(&out->config, buffer_text(&text), text.length, shown) < 0 ||
            job_list_expand(&out->jobs, &out->config, request->registry) < 0;
    if (out->is_unreadable) {
        job_list_free(&out->jobs);
        config_free(&out->config);
    }
    for (size_t i = 0; request->gate && i < out->jobs.count; i++)
        options_override(&out->jobs.items[i].gate, request->gate);
    buffer_free(&text);
    free(shown);
    free(object);
    free(path);
}

static bool are_equal(const struct strlist *left, const struct strlist *right)
{
    bool is_equal = left->count == right->count;
    for (size_t i = 0; is_equal && i < left->count; i++)
        is_equal = text_equal(left->items[i], right->items[i]);
    return is_equal;
}

static bool has_name(const struct config *config, const char *name)
{
    return config_find_successor(config, name) != NULL;
}

/* Whether `job`, of `config`, took the place of `former`, though no `was` says so. */
static bool looks_renamed(const struct config *former_config, const struct config_job *former,
                          const struct config *config, const struct config_job *job)
{
    return job->command && text_equal(job->command, former->command) &&
           !has_name(config, former->name) && !has_name(former_config, job->name);
}

/* What a config calls one of the jobs of `later`; or NULL. */
static const struct config_job *
find_earlier(const struct config *config, const struct config *later, const struct config_job *job)
{
    const struct config_job *found = NULL;
    for (size_t i = 0; i < config->job_count; i++) {
        const struct config_job *other = &config->jobs[i];
        if (text_equal(other->name, job->name))
            return other;
        if (strlist_has(&job->former_names, other->name) ||
            (!found && looks_renamed(config, other, later, job)))
            found = other;
    }
    return found;
}

static const struct config_job *find_definition(const struct side_configs *configs,
                                                const struct committed_config *committed,
                                                const struct config_job *today)
{
    return find_earlier(&committed->config, &configs->head.config, today);
}

/* The job of that definition with the variables and the collector of `like`; or NULL. */
static struct job *find_like(const struct job_list *jobs, const struct config_job *definition,
                             const struct job *like)
{
    for (size_t i = 0; definition && i < jobs->count; i++) {
        struct job *job = &jobs->items[i];
        bool is_like = job->definition == definition && job->collector == like->collector;
        /* A variable that only one of them has does not keep them apart. */
        for (size_t j = 0; is_like && j < definition->variable_count; j++) {
            const char *name = definition->variables[j].name;
            const char *value = strlist_lookup(&like->variables, name);
            is_like = !value || text_equal(value, strlist_lookup(&job->variables, name));
        }
        if (is_like)
            return job;
    }
    return NULL;
}

static void describe_check(struct strlist *out, const struct config_job *job)
{
    for (size_t i = 0; i < job->check.count; i++) {
        const struct config_plugin *item = &job->check.items[i];
        for (size_t j = 0; j < item->option_count; j++) {
            strlist_take(out, xformat("%zu %s", i, item->options[j].key));
            strlist_add_list(out, &item->options[j].values);
        }
    }
}

static bool are_judged_alike(const struct config_job *left, const struct config_job *right)
{
    struct strlist descriptions[SIDES] = {0};
    describe_check(&descriptions[SIDE_OLD], left);
    describe_check(&descriptions[SIDE_NEW], right);
    const bool are_alike = are_equal(&descriptions[SIDE_OLD], &descriptions[SIDE_NEW]);
    for (enum side side = 0; side < SIDES; side++)
        strlist_free(&descriptions[side]);
    return are_alike;
}

static void tighten(struct job *job, struct side_configs *configs)
{
    const struct config_job *today = job->definition;
    const struct committed_config *new_side = &configs->sides[SIDE_NEW];
    const struct config_job *head = find_definition(configs, &configs->head, today);
    const struct job *old =
        find_like(&configs->fork.jobs, find_definition(configs, &configs->fork, today), job);
    struct job *new = find_like(&new_side->jobs, find_definition(configs, new_side, today), job);
    if (!head || !old || !new || !are_judged_alike(head, today) ||
        are_judged_alike(old->definition, new->definition))
        return;
    /* Less time would leave timings undecided. */
    struct gate_settings *gate = new->gate.values;
    const int64_t budget = ((const struct gate_settings *)old->gate.values)->budget_ns;
    if (gate->budget_ns < (budget ? budget : GATE_BUDGET_SECONDS * NS_PER_SECOND))
        gate->budget_ns = budget;
    job->gate = new->gate;
    job->rules = new->rules;
    job->former = old;
}

void side_configs_load(struct side_configs *out, const struct side_configs_request *request)
{
    const char *old = *request->old->head.hex ? request->old->head.hex : "HEAD";
    const char *new = *request->new->head.hex ? request->new->head.hex : "HEAD";
    char *fork = repo_git_line(request->context->repo, GIT_ARGS("merge-base", old, new));
    *out = (struct side_configs){0};
    read_committed(&out->sides[SIDE_OLD], request, old);
    read_committed(&out->sides[SIDE_NEW], request, new);
    read_committed(&out->head, request, "HEAD");
    read_committed(&out->fork, request, fork ? fork : old);
    free(fork);
    out->jobs.items = xmemdup(request->jobs->items, request->jobs->count, sizeof(struct job));
    out->jobs.count = request->jobs->count;
    for (size_t i = 0; i < out->jobs.count; i++)
        tighten(&out->jobs.items[i], out);
}

void side_configs_free(struct side_configs *configs)
{
    struct committed_config *const all[] = {&configs->sides[SIDE_OLD], &configs->sides[SIDE_NEW],
                                            &configs->head, &configs->fork};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        job_list_free(&all[i]->jobs);
        config_free(&all[i]->config);
    }
    free(configs->jobs.items);
}

void side_configs_define(struct config_job *out, const struct side_configs *configs,
                         const struct config_job *today, enum side side, enum ownership ownership)
{
    *out = *today;
    if (!configs || ownership == OWN_NOTHING)
        return;
    const struct config_job *head = find_definition(configs, &configs->head, today);
    const struct config_job *own = find_definition(configs, &configs->sides[side], today);
    if (!head || !own)
        return;
    if (text_equal(head->build, today->build))
        out->build = own->build;
    if (are_equal(&head->env, &today->env))
        out->env = own->env;
    if (ownership == OWN_EVERYTHING && own->command && text_equal(head->command, today->command)) {
        out->command = own->command;
        out->setup = own->setup && today->setup ? own->setup : today->setup;
        out->input = own->input;
        out->parts = own->parts;
        out->part_count = own->part_count;
    }
}

bool side_configs_have(const struct side_configs *configs, const struct config_job *today,
                       enum side side)
{
    return configs && find_definition(configs, &configs->sides[side], today);
}

static void demand_acceptance(struct comparison *out, const struct job *job, enum job_fate fate,
                              const char *reason)
{
    const struct profile_header header = {.job = job->full_name,
                                          .collector = (char *)job->collector->about.name};
    comparison_add_remark(out, &header, fate, reason, NULL);
    out->remarks[out->remark_count - 1].needs_acceptance = true;
}

static void remark_on_rules(struct comparison *out, const struct job *job)
{
    char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < out->change_count; i++) {
        const struct change *change = &out->changes[i];
        if (!job_covers(job, change->job) ||
            !text_equal(change->collector, job->collector->about.name))
            continue;
        struct strictness sides[SIDES];
        job_find_strictness(
            &sides[SIDE_OLD], &sides[SIDE_NEW], job,
            &(struct series){change->name, change->metric, change->unit, change->traits});
        char *loosening = stricter_describe_loosening(&sides[SIDE_OLD], &sides[SIDE_NEW]);
        if (loosening && count++ == 0)
            first = xformat("%s %s %s", change->name, change->metric, loosening);
        free(loosening);
    }
    char *reason = count > 1 ? xformat("%s, and %zu more series", first, count - 1) : NULL;
    if (count)
        demand_acceptance(out, job, JOB_LOOSENED, reason ? reason : first);
    free(reason);
    free(first);
}

static int64_t largest_size(const struct config_job *job)
{
    return job->sizes.count ? job->sizes.items[job->sizes.count - 1] : 0;
}

/* A step that selects samples can keep the ones that got worse from being judged. */
static bool selects_anew(const struct pipeline *old, const struct pipeline *new)
{
    struct strlist before = {0}, after = {0};
    bool is_new = false;
    pipeline_describe(&before, old);
    pipeline_describe(&after, new);
    for (size_t i = 0; i < new->count; i++)
        is_new |=
            new->steps[i].postprocessor->only_selects && !strlist_has(&before, after.items[i]);
    strlist_free(&before);
    strlist_free(&after);
    return is_new;
}

static bool drops_tests(const struct config_job *old, const struct config_job *new)
{
    bool drops =
        old->ctest_folder && !old->ctest_tests.count && !strlist_selects(&new->ctest_tests, "*");
    for (size_t i = 0; i < old->ctest_tests.count; i++)
        drops |= !strlist_selects(&new->ctest_tests, old->ctest_tests.items[i]);
    return drops;
}

static void remark_on_fate(struct comparison *out, const struct side_configs *configs,
                           const struct job *old)
{
    const struct committed_config *later = &configs->sides[SIDE_NEW];
    const struct job *new = NULL;
    for (size_t i = 0; i < later->config.job_count && !new; i++) {
        const struct config_job *job = &later->config.jobs[i];
        const struct config_job *earlier = find_earlier(&configs->fork.config, &later->config, job);
        if (earlier && earlier == old->definition)
            new = find_like(&later->jobs, job, old);
    }
    if (!new) {
        demand_acceptance(out, old, JOB_GONE,
                          "only the old side's config has it (if it was renamed, list the old name "
                          "under the new job's 'was')");
        return;
    }
    if (!has_name(&later->config, old->definition->name))
        comparison_warn(out, "%s seems to be %s renamed; give it 'was: [%s]' to keep its history",
                        new->definition->name, old->definition->name, old->definition->name);
    if (largest_size(new->definition) < largest_size(old->definition))
        demand_acceptance(out, new, JOB_LOOSENED, "it has lost its largest size");
    else if (drops_tests(old->definition, new->definition))
        demand_acceptance(out, new, JOB_LOOSENED, "it has lost a pattern of its tests");
    else if (selects_anew(old->pipeline, new->pipeline))
        demand_acceptance(out, new, JOB_LOOSENED, "it filters its samples in a new way");
}

void side_configs_remark(struct comparison *out, const struct side_configs *configs,
                         const struct strlist *job_globs)
{
    if (configs->fork.is_unreadable)
        comparison_warn(out, "the old side's config cannot be read, so its rules do not count");
    for (size_t i = 0; i < configs->jobs.count; i++)
        if (configs->jobs.items[i].former)
            remark_on_rules(out, &configs->jobs.items[i]);
    for (size_t i = 0; i < configs->fork.jobs.count && !configs->sides[SIDE_NEW].is_unreadable; i++)
        if (job_is_selected(job_globs, configs->fork.jobs.items[i].full_name))
            remark_on_fate(out, configs, &configs->fork.jobs.items[i]);
}
