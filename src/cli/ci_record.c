/* `perf ci` for commits that join the history: measuring them, and pushing the results. */
#include <stdlib.h>

#include "cli/ci.h"
#include "store/catalog.h"
#include "util/error.h"
#include "util/terminal.h"
#include "util/text.h"
#include "vcs/range.h"
#include "vcs/touch.h"

enum { PAIRED_DEPTH = 200 }; /* how far behind a new commit its pairings may reach */

static bool is_measured(const struct ci *ci, const struct object_id *commit)
{
    struct catalog catalog = {0};
    bool is_found = false;
    catalog_read(&catalog, ci->project->store, commit->hex);
    for (size_t i = 0; i < catalog.count; i++) {
        const struct profile *profile = &catalog.items[i].profile;
        is_found |= profile->outcome.kind == OUTCOME_OK &&
                    text_equal(profile->header.machine, ci->project->machine) &&
                    job_is_selected(&ci->options->jobs, profile->header.job);
    }
    catalog_free(&catalog);
    return is_found;
}

/*
 * Where in `line`, the first parents of HEAD, the work starts. Going back to a measured commit
 * catches up with runs that were cancelled, and needs no old tip, which a force push takes away.
 */
static size_t find_start(const struct ci *ci, const struct range *line)
{
    const size_t limit = (size_t)ci->options->limit;
    const size_t end = line->count < limit + PAIRED_DEPTH ? line->count : limit + PAIRED_DEPTH;
    struct object_id before = {""};
    size_t start = 0;
    if (ci->event.base && !object_id_parse(&before, ci->event.base))
        clone_find_revision(&before, &ci->clone, ci->event.base);
    for (size_t i = 1; i < end && !start; i++)
        start = is_measured(ci, &line->commits[i]) ? i : 0;
    for (size_t i = start + 1; i < end; i++)
        start = text_equal(line->commits[i].hex, before.hex) ? i : start;
    const size_t guess = ci->event.base ? limit : 1;
    return start ? start : guess < end ? guess : end - 1;
}

/* A job with `paths` has its results for a commit at the last one that touched them. */
static int collect_inherited(const struct ci *ci, const struct object_id *commit)
{
    const struct run_context context = project_run_context(ci->project);
    size_t count = 0;
    const struct job **jobs = project_select_jobs(&count, ci->project, &ci->options->jobs);
    int result = 0;
    for (size_t i = 0; i < count && result >= 0; i++) {
        const struct config_job *job = jobs[i]->definition;
        struct object_id latest;
        if (!job->paths.count || (i && job == jobs[i - 1]->definition))
            continue;
        result = touch_find_latest(
            &latest, &(struct watched_paths){context.repo, context.prefix, &job->paths}, commit);
        if (result < 0 || !*latest.hex)
            continue;
        clone_fetch_submodules(&ci->clone, &latest);
        char *option = xformat("--job=%s", job->name);
        result = ci_run_step(ci, GIT_ARGS("collect", option, latest.hex));
        free(option);
    }
    free(jobs);
    return result < 0 ? result : 0;
}

/*
 * Past the limit, the start is still measured, so that the change over the gap is seen. An older
 * commit that fails is no fault of this push, so only HEAD decides the result.
 */
static int collect(const struct ci *ci, const struct range *line, size_t start)
{
    const char *head = ci->head.id.hex;
    const size_t limit = (size_t)ci->options->limit;
    const size_t count = start > limit ? limit : start + 1;
    for (size_t i = 1; i <= start; i++)
        if (i < count || i == start)
            clone_fetch_submodules(&ci->clone, &line->commits[i]);
    if (start && collect_inherited(ci, &line->commits[start]) < 0)
        return ERROR_FAILED;
    if (start > limit) {
        warn_user("leaving out %zu commit%s after %.*s; --max-count raises the limit of %zu",
                  start - limit, text_plural(start - limit), SHORT_ID_LENGTH,
                  line->commits[start].hex, limit);
        if (ci_run_step(ci, GIT_ARGS("collect", line->commits[start].hex)) < 0 ||
            collect_inherited(ci, &line->commits[count]) < 0)
            return ERROR_FAILED;
    }
    char *range =
        count < line->count ? xformat("%s..%s", line->commits[count].hex, head) : xstrdup(head);
    int code = ci_run_step(ci, GIT_ARGS("collect", "--first-parent", range));
    free(range);
    if (code == EXIT_ERROR)
        code = ci_run_step(ci, GIT_ARGS("collect", head));
    return code == EXIT_ERROR
               ? error_set("a job fails at %.*s; the log has its output", SHORT_ID_LENGTH, head)
               : code;
}

static int push(const struct ci *ci)
{
    static const char *const cures[] = {
        [CI_OTHER] = "give the job credentials that may push",
        [CI_GITHUB] = "give the job 'permissions: {contents: write}'",
        [CI_GITLAB] = "let the job's token push, under Settings > CI/CD > Job token permissions",
    };
    const int result = ci_run_step(ci, GIT_ARGS("push", "--", ci->options->remote));
    return result == ERROR_FAILED
               ? error_set("%s\nif access was denied, %s", error_message(), cures[ci->service])
               : result;
}

static int write_site(const struct ci *ci)
{
    char *output = xformat("--output=%s", ci->options->site);
    const int result = ci_run_step(ci, GIT_ARGS("site", output));
    free(output);
    return result;
}

int ci_record_commits(struct ci *ci)
{
    const struct ci_options *options = ci->options;
    const char *head = ci->head.id.hex;
    const bool wants_site = options->site && *options->site;
    struct range line = {0};
    if (project_load_config(ci->project) < 0 ||
        (wants_site || ci_may_use_since(ci, &ci->head.id)
             ? clone_fetch_all(&ci->clone, &ci->head.id)
             : clone_fetch_history(&ci->clone, &ci->head.id, options->limit + PAIRED_DEPTH)) < 0)
        return ERROR_FAILED;
    ci_pull(ci);
    if (project_open_store(ci->project) < 0 ||
        range_list(&line, ci->clone.repo, head, &(struct thinning){.first_parent = true}) < 0) {
        free(line.commits);
        return ERROR_FAILED;
    }
    const size_t start = find_start(ci, &line);
    const bool is_collected = collect(ci, &line, start) == 0;
    if (!is_collected)
        ci_note_error(ci);
    if (push(ci) < 0)
        ci_note_error(ci);
    if (start &&
        ci_run_check(ci, GIT_ARGS("check", "--stored", line.commits[start].hex, head), 0) < 0)
        ci_note_error(ci);
    if (!start && is_collected)
        ci_end_with_note(ci, xformat("Measured %.*s, the first commit.", SHORT_ID_LENGTH, head));
    if (wants_site && write_site(ci) < 0)
        ci_note_error(ci);
    free(line.commits);
    return ci->errors.count ? EXIT_ERROR : EXIT_FINE;
}
