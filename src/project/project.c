#include "project/project.h"

#include <stdlib.h>

#include "profile/one_off.h"
#include "run/machine.h"
#include "run/measure_lock.h"
#include "run/test_jobs.h"
#include "run/worker.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "vcs/projects.h"
#include "vcs/touch.h"

/* `path` relative to `folder`, or NULL if it is not inside. */
static const char *relative_to(const char *path, const char *folder)
{
    const char *rest = text_after(path, folder);
    if (!rest || !*rest || text_equal(folder, "/"))
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

static char *find_root(const struct project *project)
{
    const char *top = project->repo.top;
    char *root = xstrdup(relative_to(project->here, top) ? project->here : top);
    while (!text_equal(root, top) && !folder_has(root, PROJECT_CONFIG)) {
        char *parent = path_parent(root);
        free(root);
        root = parent;
    }
    return root;
}

static void find_store(struct project *project)
{
    const char *given = getenv("PERF_STORE");
    char *path = given && *given ? path_join(project->here, given) : NULL;
    store_place_free(&project->store_place);
    store_place_find(&project->store_place, &project->repo, project->prefix, path);
    project->store_path = project->store_place.home;
    free(path);
}

void project_set_root(struct project *project, const char *root)
{
    replace_string(&project->root, root);
    replace_string(&project->prefix, relative_to(project->root, project->repo.top));
    find_store(project);
}

static int locate(struct project *out, const char *folder,
                  int (*discover)(struct repo *, const char *))
{
    *out = (struct project){.here = realpath(folder ? folder : ".", NULL)};
    if (!out->here)
        return error_set_errno("cannot find the folder %s", folder ? folder : "that we are in");
    const int result = discover(&out->repo, out->here);
    if (result < 0)
        return result;
    char *root = find_root(out);
    project_set_root(out, root);
    free(root);
    out->state = path_join(out->repo.common_dir, "perf");
    return 0;
}

int project_find_from(struct project *out, const struct registry *registry, const char *folder)
{
    const int result = locate(out, folder, repo_discover);
    out->registry = registry;
    out->machine = machine_name();
    return result;
}

int project_find(struct project *out, const struct registry *registry)
{
    return project_find_from(out, registry, NULL);
}

int project_find_in_hook(struct project *out)
{
    return locate(out, NULL, repo_discover_in_hook);
}

bool project_has_config(const struct project *project)
{
    return folder_has(project->root, PROJECT_CONFIG);
}

char *project_show_path(const struct project *project, const char *path)
{
    struct buffer shown = {0};
    char *folder = xstrdup(project->here);
    while (!relative_to(path, folder) && relative_to(folder, project->repo.top)) {
        char *parent = path_parent(folder);
        free(folder);
        folder = parent;
        buffer_add_text(&shown, "../");
    }
    const bool is_inside = relative_to(path, project->repo.top) && relative_to(path, folder);
    if (!is_inside)
        buffer_resize(&shown, 0);
    buffer_add_text(&shown, is_inside ? relative_to(path, folder) : path);
    free(folder);
    return buffer_detach(&shown);
}

int project_check_not_left_out(const struct project *project)
{
    char *path = path_join(project->root, PROJECT_CONFIG);
    const bool is_left_out = !file_exists(path) && repo_leaves_out(&project->repo, path);
    free(path);
    if (!is_left_out)
        return 0;
    return error_set("this sparse checkout leaves out " PROJECT_CONFIG "; run 'git sparse-checkout "
                     "add .perf' in %s",
                     project->root);
}

static void explain_missing_config(const struct project *project, const char *shown)
{
    struct strlist prefixes = {0};
    projects_list(&prefixes, &project->repo);
    char *names = strlist_join(&prefixes, ", ");
    if (prefixes.count)
        error_record("there is no %s; go to a project's folder (%s), or run 'perf init' to make "
                     "one",
                     shown, names);
    else
        error_record("there is no %s; run 'perf init' to make one", shown);
    free(names);
    strlist_free(&prefixes);
}

int project_load_config(struct project *project)
{
    return project_load_config_copy(project, NULL);
}

int project_load_config_copy(struct project *project, const char *copy)
{
    char *path = path_join(project->root, PROJECT_CONFIG);
    char *shown = project_show_path(project, path);
    int result = config_load(&project->config, copy ? copy : path, shown);
    if (result == ERROR_NOT_FOUND && project_check_not_left_out(project) == 0)
        explain_missing_config(project, shown);
    if (result == 0)
        result = job_list_expand(&project->jobs, &project->config, project->registry);
    for (size_t i = 0; !result && i < project->config.job_count; i++) {
        const struct config_job *job = &project->config.jobs[i];
        strlist_add(&project->history.job_names, job->name);
        one_off_note_job(&project->history.configured, job->name, job->command);
    }
    project->history.pipelines = project->jobs.pipelines;
    project->history.rule_sets = result ? NULL : project->jobs.rule_sets;
    project->history.config = result ? NULL : &project->config;
    project->history.repo = &project->repo;
    free(shown);
    free(path);
    return result;
}

static char *name_worktree(const struct repo *repo)
{
    return text_equal(repo->git_dir, repo->common_dir)
               ? xstrdup("main")
               : xformat("linked-%s", path_base(repo->git_dir));
}

struct store *project_new_store(struct project *project)
{
    project->store_path = store_place_settle(&project->store_place, &project->repo, false);
    char *worktree = name_worktree(&project->repo);
    struct store *store = store_new(project->store_path, worktree);
    store_set_project(store, project->prefix);
    free(worktree);
    return store;
}

static int open_store(struct project *project, bool will_write)
{
    if (will_write || !project->store)
        project->store_path = store_place_settle(&project->store_place, &project->repo, will_write);
    if (project->store)
        return store_refresh(project->store);
    char *worktree = name_worktree(&project->repo);
    const int result = store_open(&project->store, project->store_path, worktree);
    if (project->store)
        store_set_project(project->store, project->prefix);
    project->history.store = project->store;
    free(worktree);
    return result;
}

int project_open_store(struct project *project)
{
    return open_store(project, false);
}

int project_open_history(struct project *project)
{
    if (project_has_config(project) && project_load_config(project) < 0)
        warn_user("%s", error_message());
    return project_open_store(project);
}

int project_prepare_store(struct project *project)
{
    const char *inside = project->store_place.relative;
    if (!inside)
        inside = relative_to(project->store_place.home, project->repo.top);
    if (inside && *inside && repo_exclude(&project->repo, inside) < 0)
        return ERROR_FAILED;
    return open_store(project, true);
}

void project_free(struct project *project)
{
    strlist_free(&project->history.job_names);
    names_free(&project->history.configured);
    store_close(project->store);
    store_place_free(&project->store_place);
    job_list_free(&project->jobs);
    config_free(&project->config);
    repo_free(&project->repo);
    char *const strings[] = {project->here, project->root, project->prefix, project->state,
                             project->machine};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free(strings[i]);
    *project = (struct project){0};
}

static int refuse_job(const struct project *project, const char *glob)
{
    struct strlist names = {0};
    for (size_t i = 0; i < project->jobs.count; i++) {
        const struct job *job = &project->jobs.items[i];
        const char *name = strchr(glob, '[') ? job->full_name : job->definition->name;
        if (!strlist_has(&names, name))
            strlist_add(&names, name);
    }
    char *hint = text_suggest(glob, strlist_array(&names));
    error_record("no job in %s matches '%s'; %s", project->config.path, glob, hint);
    free(hint);
    strlist_free(&names);
    return ERROR_FAILED;
}

static bool may_select(const struct job *job, char *glob)
{
    struct job copy = *job;
    return job_select(&copy, &(struct strlist){&glob, 1});
}

int project_check_job_globs(const struct project *project, const struct strlist *globs,
                            const struct strlist *other_jobs)
{
    for (size_t i = 0; i < globs->count; i++) {
        bool matches = false;
        for (size_t j = 0; j < project->jobs.count; j++)
            matches |= may_select(&project->jobs.items[j], globs->items[i]);
        for (size_t j = 0; other_jobs && j < other_jobs->count; j++)
            matches |= job_name_matches(globs->items[i], other_jobs->items[j]);
        if (!matches)
            return refuse_job(project, globs->items[i]);
    }
    return 0;
}

const struct job **project_select_jobs(size_t *count, const struct project *project,
                                       const struct strlist *globs)
{
    const struct job **jobs = xcalloc(project->jobs.count, sizeof(struct job *));
    *count = 0;
    for (size_t i = 0; i < project->jobs.count; i++)
        if (job_select(&project->jobs.items[i], globs))
            jobs[(*count)++] = &project->jobs.items[i];
    return jobs;
}

void project_warn_of_unmatched_paths(struct project *project)
{
    for (size_t i = 0; i < project->config.job_count; i++) {
        const struct config_job *job = &project->config.jobs[i];
        const char *path = touch_find_unmatched(
            &(struct watched_paths){&project->repo, project->prefix, &job->paths});
        if (path)
            warn_user("%s:%zu: '%s' in the paths of job '%s' matches no tracked file",
                      project->config.path, job->line, path, job->name);
    }
}

struct run_context project_run_context(struct project *project)
{
    return (struct run_context){
        .repo = project->root ? &project->repo : NULL,
        .store = project->store,
        .root = project->root ? project->root : project->here,
        .prefix = project->prefix ? project->prefix : "",
        .state = project->state,
        .machine = project->machine,
        .overlay = &project->config.overlay,
        .keep = &project->config.keep,
        .progress = &project->progress,
    };
}

int project_start_worker(const struct project *project)
{
    const struct store_place *place = &project->store_place;
    if (measure_lock_has_worker(project->state))
        return 0;
    return worker_start(project->root, place->entrance ? place->entrance : place->home, 0);
}
