#include "run/workspace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/template.h"
#include "run/machine.h"
#include "run/staleness.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/text.h"
#include "vcs/scratch.h"

/* Holds the tree of the last build that ended in good order; a checkout without it starts anew. */
#define BUILT_MARK ".git/perf-built"

/* The rest of a job's env is for its runs, and would only cost a build for each value. */
static const char *const build_variables[] = {
    "CC",
    "CXX",
    "CPP",
    "AR",
    "LD",
    "CFLAGS",
    "CXXFLAGS",
    "CPPFLAGS",
    "LDFLAGS",
    "LDLIBS",
    "PKG_CONFIG_PATH",
    "CMAKE_PREFIX_PATH",
    "PATH",
    NULL,
};

static int plan_build(struct supervised_command *command, const struct lab *lab,
                      const struct job *job)
{
    struct strlist variables = {0};
    struct strlist env = {0};
    *command = (struct supervised_command){
        .timeout_ns = WORKSPACE_TIMEOUT_NS,
        .has_low_priority = lab->is_background,
        .spares_leftovers = true,
        .tick = progress_tick,
        .tick_context = lab->progress,
    };
    if (!job->definition->build)
        return 0;
    job_list_env(&env, job, lab->root, NULL);
    for (const char *const *name = build_variables; *name; name++)
        if (strlist_lookup(&env, *name))
            strlist_take(&command->env, xformat("%s=%s", *name, strlist_lookup(&env, *name)));
    job_list_variables(&variables, job, lab->root, NULL);
    const int result = template_build_argv(&command->argv, job->definition->build, &variables);
    strlist_free(&variables);
    strlist_free(&env);
    return result;
}

static uint64_t kind_of_build(const struct supervised_command *command, const struct lab *lab)
{
    uint64_t kind = hash_text(HASH_START, lab->prefix);
    for (size_t i = 0; i < command->argv.count; i++)
        kind = hash_text(kind, command->argv.items[i]);
    /* Build tools do not notice when these change, wherever they were set. PATH differs in a hook.
     */
    for (const char *const *name = build_variables; *name && command->argv.count; name++) {
        const char *own = strlist_lookup(&command->env, *name);
        kind = hash_text(kind, own || text_equal(*name, "PATH") ? own : getenv(*name));
    }
    return kind;
}

static int build(struct workspace *workspace, struct supervised_command *command,
                 const struct lab *lab)
{
    outcome_clear(&workspace->outcome);
    if (!file_is_folder(workspace->folder)) {
        char *reason = xformat("this commit has no folder %s", lab->prefix);
        outcome_set(&workspace->outcome, OUTCOME_BUILD_FAILED, reason, NULL);
        free(reason);
        return 0;
    }
    if (!command->argv.count)
        return 0;
    struct supervised_result result;
    progress_step(lab->progress, 0, "building");
    command->folder = workspace->folder;
    const int status = supervise_run(&result, command);
    if (status == 0 && result.end != SUPERVISED_OK) {
        outcome_set_from_result(&workspace->outcome, "the build", &result);
        workspace->outcome.kind = OUTCOME_BUILD_FAILED;
    }
    supervised_result_free(&result);
    return status;
}

static bool can_reuse(const struct workspaces *workspaces, const char *checkout, const char *mark,
                      const char *build_command)
{
    const struct lab *lab = workspaces->lab;
    struct object_id built;
    struct strlist changes = {0};
    char *text = file_read_trimmed(mark);
    const bool is_usable =
        text && object_id_parse(&built, text) &&
        scratch_list_changes(&changes, &(struct scratch){lab->repo, lab->state}, &built,
                             &workspaces->tree) == 0 &&
        !staleness_needs_clean_build(&changes, checkout, build_command ? build_command : "");
    strlist_free(&changes);
    free(text);
    return is_usable;
}

static int check_out_and_build(struct workspace *workspace, const struct workspaces *workspaces,
                               struct supervised_command *command, const char *checkout,
                               const char *mark)
{
    const struct lab *lab = workspaces->lab;
    progress_step(lab->progress, 0, "checking out");
    unlink(mark);
    int result = scratch_check_out(&(struct scratch){lab->repo, lab->state}, checkout,
                                   &workspaces->tree, &workspaces->target->head);
    if (result < 0)
        return result;
    result = build(workspace, command, lab);
    if (result == 0 || result == ERROR_INTERRUPTED)
        result = file_replace_text(mark, workspaces->tree.hex) < 0 ? ERROR_FAILED : result;
    return result;
}

static int prepare_scratch(struct workspace *workspace, struct workspaces *workspaces,
                           struct supervised_command *command, const struct job *job)
{
    const struct lab *lab = workspaces->lab;
    const struct object_id *tree = NULL;
    char *checkout =
        xformat("%s/checkouts/%c-%012" PRIx64, lab->state, workspaces->side, workspace->kind >> 16);
    char *mark = path_join(checkout, BUILT_MARK);
    workspace->folder = path_join(checkout, lab->prefix);
    int result = workspaces_tree(&tree, workspaces);
    bool is_done = result < 0;
    if (!is_done && can_reuse(workspaces, checkout, mark, job->definition->build)) {
        /* A failure may come from the leftovers, and must not be stored against the commit. */
        result = check_out_and_build(workspace, workspaces, command, checkout, mark);
        is_done = result == ERROR_INTERRUPTED || (!result && workspace->outcome.kind == OUTCOME_OK);
    }
    if (!is_done) {
        unlink(mark);
        result = folder_remove(checkout);
        result =
            result ? result : check_out_and_build(workspace, workspaces, command, checkout, mark);
    }
    free(mark);
    free(checkout);
    return result;
}

int workspaces_tree(const struct object_id **tree, struct workspaces *workspaces)
{
    const struct lab *lab = workspaces->lab;
    *tree = &workspaces->tree;
    if (*workspaces->tree.hex)
        return 0;
    if (!lab->overlay->count || workspaces->target->place) {
        workspaces->tree = workspaces->target->tree;
        return 0;
    }
    struct strlist paths = {0};
    for (size_t i = 0; i < lab->overlay->count; i++)
        strlist_take(&paths, path_join(lab->prefix, lab->overlay->items[i]));
    const int result =
        scratch_tree_with_overlay(&workspaces->tree, &(struct scratch){lab->repo, lab->state},
                                  &workspaces->target->tree, &paths);
    strlist_free(&paths);
    return result;
}

int workspaces_prepare(const struct workspace **out, struct workspaces *workspaces,
                       const struct job *job)
{
    struct supervised_command command;
    int result = plan_build(&command, workspaces->lab, job);
    const uint64_t kind = kind_of_build(&command, workspaces->lab);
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
        workspace->folder = xstrdup(workspaces->target->place);
        if (command.argv.count)
            workspace->compiler = machine_compiler(strlist_lookup(&command.env, "CC"));
        result = workspace->folder ? build(workspace, &command, workspaces->lab)
                                   : prepare_scratch(workspace, workspaces, &command, job);
    }
    supervised_command_free(&command);
    return result;
}

void workspaces_free(struct workspaces *workspaces)
{
    for (size_t i = 0; i < workspaces->count; i++) {
        free(workspaces->items[i]->folder);
        free(workspaces->items[i]->compiler);
        outcome_clear(&workspaces->items[i]->outcome);
        free(workspaces->items[i]);
    }
    free(workspaces->items);
    workspaces->items = NULL;
    workspaces->count = workspaces->capacity = 0;
}
