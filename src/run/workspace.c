#include "run/workspace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/template.h"
#include "instrument/ccache.h"
#include "profile/conditions.h"
#include "run/built_files.h"
#include "run/environment.h"
#include "run/machine.h"
#include "run/overlay.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/folder.h"
#include "util/hash.h"
#include "util/text.h"
#include "vcs/scratch.h"

/* Beside the built mark, this says what was built: the commit's id, a space and a digest. */
#define HELD_MARK ".git/perf-holds"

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

/* What a job needs built. */
struct request {
    struct supervised_command command;
    struct special_build special;
    const struct job *job;
    bool is_special;
};

/* Edits need no build command, since the job's own command may compile. */
static int plan_request(struct request *out, const struct run_context *context,
                        const struct job *job)
{
    *out = (struct request){.job = job};
    if (job->collector->describe_build)
        job->collector->describe_build(&out->special, job->options.values);
    out->is_special = out->special.edits.count ||
                      (job->definition->build && special_build_needs_shims(&out->special));
    if (out->is_special && !context->repo)
        return error_set("the %s collector builds in a scratch checkout, which needs a git "
                         "repository; run 'git init' first",
                         job->collector->about.name);
    return plan_build(&out->command, context, job);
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
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    workspace->begun_ns = clock_ns_of(now);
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
    char *label;              /* what its HELD_MARK is to say */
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

static void list_kept(struct strlist *kept, const struct run_context *context)
{
    for (size_t i = 0; i < context->keep->count; i++)
        strlist_take(kept, path_join(context->prefix, context->keep->items[i]));
}

static bool restore(const char *checkout, const struct run_context *context)
{
    struct strlist kept = {0};
    list_kept(&kept, context);
    const bool is_restored = built_files_restore(checkout, &kept);
    strlist_free(&kept);
    return is_restored;
}

static int check_out_and_build(struct workspace *workspace, const struct workspaces *workspaces,
                               struct supervised_command *command, const struct checkout *checkout)
{
    const struct run_context *context = workspaces->context;
    progress_step(context->progress, 0, "checking out");
    unlink(checkout->mark);
    if (folder_has(checkout->path, HELD_MARK) && folder_remove_entry(checkout->path, HELD_MARK) < 0)
        return ERROR_FAILED;
    outcome_clear(&workspace->outcome);
    struct strlist kept = {0};
    list_kept(&kept, context);
    int result = scratch_check_out(&(struct scratch){context->repo, context->state}, checkout->path,
                                   &checkout->tree, &workspaces->target->head, &kept);
    strlist_free(&kept);
    if (result < 0 || (result = edit(workspace, checkout)) < 0 ||
        workspace->outcome.kind != OUTCOME_OK)
        return result;
    result = build(workspace, command, context);
    if (result == 0 || result == ERROR_INTERRUPTED)
        result = file_replace_text(checkout->mark, checkout->path) < 0 ? ERROR_FAILED : result;
    if (result < 0 || workspace->outcome.kind != OUTCOME_OK)
        return result;
    if (built_files_record(checkout->path) < 0)
        return ERROR_FAILED;
    return folder_write(checkout->path, HELD_MARK, "%s\n", checkout->label);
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

static int build_in_checkout(struct workspace *workspace, const struct workspaces *workspaces,
                             struct supervised_command *command, const struct checkout *checkout)
{
    if (can_reuse(checkout)) {
        /* A failure may come from what was kept, and must not be stored against the commit. */
        const int result = check_out_and_build(workspace, workspaces, command, checkout);
        if (result == ERROR_INTERRUPTED || (!result && (workspace->outcome.kind == OUTCOME_OK ||
                                                        !workspaces->context->keep->count)))
            return result;
    }
    unlink(checkout->mark);
    if (folder_remove(checkout->path) < 0)
        return ERROR_FAILED;
    return check_out_and_build(workspace, workspaces, command, checkout);
}

/* The checkout's path stands for the build command, the compilers and their variables. */
static char *label_build(const struct workspaces *workspaces, const struct checkout *checkout,
                         const struct job *job)
{
    struct strlist variables = {0};
    uint64_t digest = hash_text(HASH_START, checkout->tree.hex);
    environment_add_conditions(&variables, job);
    for (size_t i = 0; i < variables.count; i++)
        digest = hash_text(digest, variables.items[i]);
    strlist_free(&variables);
    return xformat("%s %016" PRIx64, workspaces->target->head.hex, digest);
}

static bool holds(const char *checkout, const char *label_start)
{
    char *path = path_join(checkout, HELD_MARK);
    char *label = file_read_trimmed(path);
    const bool is_held = label && *label_start && text_after(label, label_start);
    free(label);
    free(path);
    return is_held;
}

static bool is_taken(const struct workspaces *partner, const char *checkout)
{
    for (size_t i = 0; partner && i < partner->count; i++)
        if (text_equal(partner->items[i]->checkout, checkout))
            return true;
    return false;
}

static char *choose_slot(const struct workspaces *workspaces, const char *label, uint64_t kind)
{
    enum { TAKEN, SPARED, FREE, KEPT } best_rank = TAKEN, rank = TAKEN;
    char *best = NULL;
    for (const char *slot = workspaces->slots; *slot; slot++) {
        char *path =
            xformat("%s/checkouts/%c-%012" PRIx64, workspaces->context->state, *slot, kind);
        if (is_taken(workspaces->partner, path))
            rank = TAKEN;
        else if (workspaces->takes_kept && holds(path, label))
            rank = KEPT;
        else
            rank = holds(path, workspaces->spared.hex) ? SPARED : FREE;
        if (!best || rank > best_rank) {
            replace_string(&best, path);
            best_rank = rank;
        }
        free(path);
    }
    return best;
}

/* Nothing tells whether the user's files that a build read are still the same. */
static bool take_kept(const struct workspaces *workspaces, const struct checkout *checkout,
                      const struct job *job)
{
    bool uses_root = template_uses(job->definition->build, "root");
    for (const char *const *name = environment_build_variables; *name; name++)
        uses_root |= template_uses(strlist_lookup(&job->definition->env, *name), "root");
    return workspaces->takes_kept && !uses_root && holds(checkout->path, checkout->label) &&
           can_reuse(checkout) && restore(checkout->path, workspaces->context);
}

static int prepare_scratch(struct workspace *workspace, struct workspaces *workspaces,
                           struct request *request, uint64_t compilers)
{
    const struct run_context *context = workspaces->context;
    struct checkout checkout = {.editor = request->special.edits.count ? request->job : NULL};
    int result = choose_tree(&checkout.tree, workspaces);
    if (result < 0)
        return result;
    checkout.label = label_build(workspaces, &checkout, request->job);
    /* What `keep` spares must not outlive the compiler that made it. */
    checkout.path = workspace->checkout =
        choose_slot(workspaces, checkout.label,
                    hash_bytes(workspace->kind, &compilers, sizeof(compilers)) >> 16);
    checkout.mark = path_join(checkout.path, WORKSPACE_BUILT_MARK);
    workspace->folder = path_join(checkout.path, context->prefix);
    char *tools = path_join(context->state, "tools");
    struct supervised_command *command = &request->command;
    if (take_kept(workspaces, &checkout, request->job))
        goto done;
    if (command->argv.count && (ccache_offer(&command->env, tools, checkout.path, compilers) < 0 ||
                                special_build_install(command, &request->special, tools) < 0))
        result = ERROR_FAILED;
    else
        result = build_in_checkout(workspace, workspaces, command, &checkout);
done:
    free(tools);
    free(checkout.mark);
    free(checkout.label);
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
static int list_conditions(struct strlist *conditions, const struct workspaces *workspaces,
                           bool is_own_build)
{
    const struct run_context *context = workspaces->context;
    strlist_add(conditions,
                is_own_build ? CONDITION_CHECKOUT "=in-place" : CONDITION_CHECKOUT "=clean");
    if (workspaces->target->place || !context->overlay->count)
        return 0;
    struct object_id overlay;
    const int result = overlay_apply(&overlay, context, &(struct object_id){""});
    if (result == 0)
        strlist_take(conditions, xformat(CONDITION_OVERLAY "=%.12s", overlay.hex));
    return result;
}

static int make_workspace(struct workspace *workspace, struct workspaces *workspaces,
                          struct request *request)
{
    struct supervised_command *command = &request->command;
    const bool is_in_place = workspaces->target->place && !request->is_special;
    uint64_t compilers = 0;
    if (command->argv.count) {
        workspace->compiler = machine_compiler(&command->env);
        compilers = machine_list_compilers(&workspace->conditions, command);
    }
    run_context_offer_headers(&command->env);
    const int result =
        list_conditions(&workspace->conditions, workspaces, is_in_place && command->argv.count);
    if (result < 0)
        return result;
    if (!is_in_place)
        return prepare_scratch(workspace, workspaces, request, compilers);
    workspace->folder = xstrdup(workspaces->target->place);
    return build(workspace, command, workspaces->context);
}

static void workspace_clear(struct workspace *workspace)
{
    free(workspace->folder);
    free(workspace->checkout);
    free(workspace->compiler);
    strlist_free(&workspace->conditions);
    outcome_clear(&workspace->outcome);
    *workspace = (struct workspace){.kind = workspace->kind};
}

/* After an error it is forgotten, so that no later job takes it for built. */
static int find_or_make(const struct workspace **out, struct workspaces *workspaces,
                        struct request *request, bool renews)
{
    uint64_t kind = kind_of_build(&request->command, workspaces->context);
    if (request->is_special && special_build_digest(&kind, &request->special) < 0)
        return ERROR_FAILED;
    struct workspace *workspace = NULL;
    for (size_t i = 0; i < workspaces->count; i++)
        if (workspaces->items[i]->kind == kind)
            workspace = workspaces->items[i];
    if (!workspace) {
        workspace = xcalloc(1, sizeof(*workspace));
        workspaces->items = array_reserve(workspaces->items, &workspaces->capacity,
                                          workspaces->count + 1, sizeof(struct workspace *));
        workspaces->items[workspaces->count++] = workspace;
        workspace->kind = kind;
    }
    *out = workspace;
    if (workspace->folder && (!renews || workspace->outcome.kind != OUTCOME_OK ||
                              restore(workspace->checkout, workspaces->context)))
        return 0;
    workspace_clear(workspace);
    const int result = make_workspace(workspace, workspaces, request);
    if (result < 0)
        workspace_clear(workspace);
    return result;
}

static int prepare(const struct workspace **out, struct workspaces *workspaces,
                   const struct job *job, bool renews)
{
    struct request request;
    int result = plan_request(&request, workspaces->context, job);
    if (result == 0)
        result = find_or_make(out, workspaces, &request, renews);
    special_build_free(&request.special);
    supervised_command_free(&request.command);
    return result;
}

int workspaces_prepare(const struct workspace **out, struct workspaces *workspaces,
                       const struct job *job)
{
    return prepare(out, workspaces, job, false);
}

int workspaces_renew(const struct workspace **out, struct workspaces *workspaces,
                     const struct job *job)
{
    return prepare(out, workspaces, job, true);
}

int workspaces_list_conditions(struct strlist *conditions, struct workspaces *workspaces,
                               const struct job *job)
{
    struct supervised_command command;
    const int result = plan_build(&command, workspaces->context, job);
    if (!result && command.argv.count)
        machine_list_compilers(conditions, &command);
    supervised_command_free(&command);
    return result < 0 ? result : list_conditions(conditions, workspaces, false);
}

void workspaces_free(struct workspaces *workspaces)
{
    for (size_t i = 0; i < workspaces->count; i++) {
        workspace_clear(workspaces->items[i]);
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
