#include "run/workspace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/template.h"
#include "profile/conditions.h"
#include "run/ccache.h"
#include "run/environment.h"
#include "run/machine.h"
#include "run/overlay.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/interrupt.h"
#include "util/text.h"
#include "vcs/scratch.h"

static int plan_build(struct supervised_command *command, const struct run_context *context,
                      const struct job *job)
{
    struct strlist variables = {0};
    struct strlist env = {0};
    *command = (struct supervised_command){
        .timeout_ns = WORKSPACE_TIMEOUT_NS,
        .has_low_priority = context->is_background,
        .tick = progress_tick,
        .tick_context = context->progress,
    };
    if (!job->definition->build)
        return 0;
    job_list_env(&env, job, context->root, NULL);
    for (const char *const *name = environment_build_variables; *name; name++)
        if (strlist_lookup(&env, *name))
            strlist_take(&command->env, xformat("%s=%s", *name, strlist_lookup(&env, *name)));
    job_list_variables(&variables, job, context->root, NULL);
    const int result = template_build_argv(&command->argv, job->definition->build, &variables);
    strlist_free(&variables);
    strlist_free(&env);
    return result;
}

static uint64_t kind_of_build(const struct supervised_command *command,
                              const struct run_context *context)
{
    uint64_t kind = hash_text(HASH_START, context->prefix);
    for (size_t i = 0; i < command->argv.count; i++)
        kind = hash_text(kind, command->argv.items[i]);
    /* What `keep` spares was built with these, wherever they were set. PATH differs in a hook. */
    for (const char *const *name = environment_build_variables; *name && command->argv.count;
         name++) {
        const char *own = strlist_lookup(&command->env, *name);
        kind = hash_text(kind, own || text_equal(*name, "PATH") ? own : getenv(*name));
    }
    return kind;
}

/*
 * A collector that edits the checkout says with a kind other than 0 that it will. It needs no build
 * for that, since the job's command may compile.
 */
static bool is_adapted(const struct job *job)
{
    const struct collector *collector = job->collector;
    if (!collector->adapt_build || !collector->edit_checkout)
        return job->definition->build && collector->adapt_build;
    struct supervised_command unused = {0};
    struct build_plan trial = {.command = &unused};
    const bool has_edits = collector->adapt_build(&trial, job->options.values) < 0 || trial.kind;
    supervised_command_free(&unused);
    return has_edits;
}

/* Lets the collector change the command, and mixes what it did into `kind`. */
static int adapt_build(struct supervised_command *command, uint64_t *kind,
                       const struct run_context *context, const struct job *job)
{
    const char *name = job->collector->about.name;
    if (!context->repo)
        return error_set("the %s collector builds in a scratch checkout, which needs a git "
                         "repository; run 'git init' first",
                         name);
    char *tools = path_join(context->state, "tools");
    struct build_plan plan = {.command = command, .tools = tools};
    int result = folder_make(tools);
    result = result ? result : job->collector->adapt_build(&plan, job->options.values);
    *kind = hash_bytes(hash_text(*kind, name), &plan.kind, sizeof(plan.kind));
    free(tools);
    return result;
}

/* The same without the command, to tell whether the build is done already. */
static int adapt_kind(uint64_t *kind, const struct run_context *context, const struct job *job)
{
    struct supervised_command unused = {0};
    const int result = adapt_build(&unused, kind, context, job);
    supervised_command_free(&unused);
    return result;
}

static int build(struct workspace *workspace, struct supervised_command *command,
                 const struct run_context *context)
{
    if (!file_is_folder(workspace->folder)) {
        char *reason = xformat("this commit has no folder %s", context->prefix);
        outcome_set(&workspace->outcome, OUTCOME_BUILD_FAILED, reason, NULL);
        free(reason);
        return 0;
    }
    if (!command->argv.count)
        return 0;
    struct supervised_result result;
    progress_step(context->progress, 0, "building");
    command->folder = workspace->folder;
    const int status = supervise_run(&result, command);
    if (status == 0 && result.end != SUPERVISED_OK) {
        outcome_set_from_result(&workspace->outcome, "the build", &result);
        workspace->outcome.kind = OUTCOME_BUILD_FAILED;
    }
    supervised_result_free(&result);
    return status;
}

struct checkout {
    char *path;
    char *mark;
    struct object_id tree;    /* what is to go into it */
    const struct job *editor; /* whose collector edits it; or NULL */
};

/* An edit that fails is an outcome, as a build that fails is. */
static int edit(struct workspace *workspace, const struct checkout *checkout)
{
    const struct job *job = checkout->editor;
    if (!job || !file_is_folder(workspace->folder))
        return 0;
    /* A commit may have a link where the project's folder is today. */
    const int result =
        path_is_within(workspace->folder, checkout->path)
            ? job->collector->edit_checkout(workspace->folder, job->options.values)
            : error_set("in this commit the project's folder is a link that leaves the checkout");
    if (result == ERROR_INTERRUPTED)
        return result;
    if (result < 0)
        outcome_set(&workspace->outcome, OUTCOME_BUILD_FAILED, error_message(), NULL);
    return 0;
}

static bool can_reuse(const struct checkout *checkout)
{
    char *text = file_read_trimmed(checkout->mark);
    const bool is_usable = text_equal(text, checkout->path);
    free(text);
    return is_usable;
}

static int check_out_and_build(struct workspace *workspace, const struct workspaces *workspaces,
                               struct supervised_command *command, const struct checkout *checkout)
{
    const struct run_context *context = workspaces->context;
    progress_step(context->progress, 0, "checking out");
    unlink(checkout->mark);
    struct strlist kept = {0};
    for (size_t i = 0; i < context->keep->count; i++)
        strlist_take(&kept, path_join(context->prefix, context->keep->items[i]));
    int result = scratch_check_out(&(struct scratch){context->repo, context->state}, checkout->path,
                                   &checkout->tree, &workspaces->target->head, &kept);
    strlist_free(&kept);
    outcome_clear(&workspace->outcome);
    result = result ? result : edit(workspace, checkout);
    if (result < 0 || workspace->outcome.kind != OUTCOME_OK)
        return result;
    result = build(workspace, command, context);
    if (result == 0 || result == ERROR_INTERRUPTED)
        result = file_replace_text(checkout->mark, checkout->path) < 0 ? ERROR_FAILED : result;
    return result;
}

/* For a target in the user's own tree, a checkout gets a snapshot of it. */
static int choose_tree(struct object_id *out, struct workspaces *workspaces)
{
    const struct run_context *context = workspaces->context;
    if (workspaces->target->place)
        return scratch_tree_of_work(out, &(struct scratch){context->repo, context->state},
                                    &workspaces->target->head);
    const struct object_id *tree = NULL;
    const int result = workspaces_tree(&tree, workspaces);
    *out = *tree;
    return result;
}

static int prepare_scratch(struct workspace *workspace, struct workspaces *workspaces,
                           struct supervised_command *command, const struct job *job)
{
    const struct run_context *context = workspaces->context;
    struct checkout checkout = {0};
    checkout.path = xformat("%s/checkouts/%c-%012" PRIx64, context->state, workspaces->side,
                            workspace->checkout_kind >> 16);
    checkout.mark = path_join(checkout.path, WORKSPACE_BUILT_MARK);
    checkout.editor = job->collector->edit_checkout && is_adapted(job) ? job : NULL;
    workspace->folder = path_join(checkout.path, context->prefix);
    int result = choose_tree(&checkout.tree, workspaces);
    bool is_done = result < 0;
    ccache_share_between_checkouts(&command->env, checkout.path);
    if (!is_done && can_reuse(&checkout)) {
        /* A failure may come from what was kept, and must not be stored against the commit. */
        result = check_out_and_build(workspace, workspaces, command, &checkout);
        is_done = result == ERROR_INTERRUPTED ||
                  (!result && (workspace->outcome.kind == OUTCOME_OK || !context->keep->count));
    }
    if (!is_done) {
        unlink(checkout.mark);
        result = folder_remove(checkout.path);
        result = result ? result : check_out_and_build(workspace, workspaces, command, &checkout);
    }
    free(checkout.mark);
    free(checkout.path);
    return result;
}

int workspaces_tree(const struct object_id **tree, struct workspaces *workspaces)
{
    const struct run_context *context = workspaces->context;
    *tree = &workspaces->tree;
    if (*workspaces->tree.hex)
        return 0;
    if (!context->overlay->count || workspaces->target->place) {
        workspaces->tree = workspaces->target->tree;
        return 0;
    }
    return overlay_apply(&workspaces->tree, context, &workspaces->target->tree);
}

/* A build outside a checkout of ours may be configured in any way, and may be out of date. */
static int list_conditions(struct workspace *workspace, const struct workspaces *workspaces,
                           const struct job *job)
{
    const struct run_context *context = workspaces->context;
    const char *place = workspaces->target->place;
    const bool is_own_build = place && job->definition->build && !is_adapted(job);
    strlist_add(&workspace->conditions,
                is_own_build ? CONDITION_CHECKOUT "=in-place" : CONDITION_CHECKOUT "=clean");
    if (place || !context->overlay->count)
        return 0;
    struct object_id overlay;
    if (overlay_apply(&overlay, context, &(struct object_id){""}) < 0)
        return ERROR_FAILED;
    strlist_take(&workspace->conditions, xformat(CONDITION_OVERLAY "=%.12s", overlay.hex));
    return 0;
}

static int make_workspace(struct workspace *workspace, struct workspaces *workspaces,
                          struct supervised_command *command, const struct job *job)
{
    const struct run_context *context = workspaces->context;
    const bool is_in_place = workspaces->target->place && !is_adapted(job);
    if (command->argv.count) {
        workspace->compiler = machine_compiler(&command->env);
        const uint64_t compilers = machine_list_compilers(&workspace->conditions, command);
        /* What `keep` spares must not outlive the compiler that made it. */
        workspace->checkout_kind =
            hash_bytes(workspace->checkout_kind, &compilers, sizeof(compilers));
        if (!is_in_place && context->state && ccache_offer(&command->env, context, compilers) < 0)
            return ERROR_FAILED;
    }
    run_context_offer_headers(&command->env);
    if ((is_adapted(job) && adapt_build(command, &workspace->checkout_kind, context, job) < 0) ||
        list_conditions(workspace, workspaces, job) < 0)
        return interrupt_pending() ? interrupt_check() : ERROR_FAILED;
    if (!is_in_place)
        return prepare_scratch(workspace, workspaces, command, job);
    workspace->folder = xstrdup(workspaces->target->place);
    return build(workspace, command, context);
}

int workspaces_prepare(const struct workspace **out, struct workspaces *workspaces,
                       const struct job *job)
{
    struct supervised_command command;
    int result = plan_build(&command, workspaces->context, job);
    const uint64_t plain_kind = kind_of_build(&command, workspaces->context);
    uint64_t kind = plain_kind;
    if (!result && is_adapted(job))
        result = adapt_kind(&kind, workspaces->context, job);
    *out = NULL;
    for (size_t i = 0; i < workspaces->count; i++)
        if (workspaces->items[i]->kind == kind)
            *out = workspaces->items[i];
    if (!result && !*out) {
        struct workspace *workspace = xcalloc(1, sizeof(*workspace));
        workspaces->items = array_reserve(workspaces->items, &workspaces->capacity,
                                          workspaces->count + 1, sizeof(struct workspace *));
        *out = workspaces->items[workspaces->count++] = workspace;
        workspace->kind = kind;
        workspace->checkout_kind = plain_kind;
        result = make_workspace(workspace, workspaces, &command, job);
    }
    supervised_command_free(&command);
    return result;
}

void workspaces_free(struct workspaces *workspaces)
{
    for (size_t i = 0; i < workspaces->count; i++) {
        free(workspaces->items[i]->folder);
        free(workspaces->items[i]->compiler);
        strlist_free(&workspaces->items[i]->conditions);
        outcome_clear(&workspaces->items[i]->outcome);
        free(workspaces->items[i]);
    }
    free(workspaces->items);
    workspaces->items = NULL;
    workspaces->count = workspaces->capacity = 0;
}

bool workspace_is_scratch(const struct run_context *context, const char *folder)
{
    const char *rest = context->state ? text_after(folder, context->state) : NULL;
    return rest && text_after(rest, "/checkouts/");
}
