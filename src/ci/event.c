#include "ci/event.h"

#include <stdlib.h>

#include "formats/json_file.h"
#include "util/text.h"

/* The services set many variables to nothing where they do not apply. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void read_id(struct object_id *out, const char *text)
{
    object_id_parse(out, text ? text : "");
}

enum ci_service ci_service_find(void)
{
    if (text_equal(variable("GITHUB_ACTIONS"), "true"))
        return CI_GITHUB;
    return text_equal(variable("GITLAB_CI"), "true") ? CI_GITLAB : CI_OTHER;
}

/* `branch` is NULL for a tag, and `before` unless the event is a push. */
static int read_branch(struct ci_event *out, const char *branch, const char *default_branch,
                       const char *before, const struct strlist *recorded_branches)
{
    out->is_recorded =
        !branch || text_equal(branch, default_branch) || strlist_matches(recorded_branches, branch);
    if (out->is_recorded)
        out->base = branch ? xstrdup(before) : NULL;
    else if (default_branch)
        out->base_branch = xstrdup(default_branch);
    else
        return error_set("the event does not name the default branch; give --base REV to check "
                         "%s, or --record to keep its results",
                         branch);
    return 0;
}

static int read_github_payload(struct ci_event *out, const char *name, const cJSON *payload,
                               const struct strlist *recorded_branches)
{
    const cJSON *request = json_member(payload, "pull_request");
    if (request || text_equal(name, "pull_request")) {
        const cJSON *base = json_member(request, "base");
        out->base = xstrdup(json_member_text_or(base, "sha", NULL));
        out->base_branch = xstrdup(json_member_text_or(base, "ref", variable("GITHUB_BASE_REF")));
        read_id(&out->proposed, json_member_text(json_member(request, "head"), "sha"));
        read_id(&out->merged, variable("GITHUB_SHA"));
        return 0;
    }
    if (text_equal(name, "merge_group")) {
        out->base = xstrdup(json_member_text_or(json_member(payload, name), "base_sha", NULL));
        return 0;
    }
    const char *ref = variable("GITHUB_REF");
    const char *branch = ref ? text_after(ref, "refs/heads/") : NULL;
    if (!branch && !(ref && text_after(ref, "refs/tags/")))
        return error_set("GITHUB_REF names neither a branch nor a tag; give --base or --record");
    /* A schedule always runs on the default branch, and its payload may not name it. */
    const char *default_branch =
        json_member_text_or(json_member(payload, "repository"), "default_branch",
                            text_equal(name, "schedule") ? branch : NULL);
    return read_branch(out, branch, default_branch, json_member_text_or(payload, "before", NULL),
                       recorded_branches);
}

static int read_github(struct ci_event *out, const struct strlist *recorded_branches)
{
    /* They name the default branch whatever is checked out, and hold a token that may write. */
    static const char *const privileged[] = {"pull_request_target", "workflow_run", "issue_comment",
                                             NULL};
    const char *name = variable("GITHUB_EVENT_NAME");
    const char *path = variable("GITHUB_EVENT_PATH");
    if (!name || !path)
        return error_set("GITHUB_EVENT_%s is not set; pass it on, or give --base or --record",
                         name ? "PATH" : "NAME");
    if (text_is_one_of(name, privileged))
        return error_set("on %s, a stranger's build could run with the repository's secrets; "
                         "use 'on: pull_request', which needs no write access",
                         name);
    struct input input;
    struct json_file file = {0};
    int result = ERROR_FAILED;
    if (input_open(&input, path) == 0 && json_file_read(&file, &input) == 0)
        result = read_github_payload(out, name, file.root, recorded_branches);
    json_file_free(&file);
    input_close(&input);
    return result;
}

static int read_gitlab(struct ci_event *out, const struct strlist *recorded_branches)
{
    const char *source = variable("CI_PIPELINE_SOURCE");
    if (text_equal(source, "merge_request_event") || variable("CI_MERGE_REQUEST_IID")) {
        /* Only merged results and merge trains set the first, and there the second is too old. */
        const char *target = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");
        out->base = xstrdup(target ? target : variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
        out->base_branch = xstrdup(variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"));
        read_id(&out->proposed, variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"));
        return 0;
    }
    if (text_equal(source, "external_pull_request_event")) {
        out->base = xstrdup(variable("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA"));
        return 0;
    }
    const char *branch = variable("CI_COMMIT_BRANCH");
    if (!branch && !variable("CI_COMMIT_TAG"))
        return error_set("this pipeline names no merge request, branch or tag; give --base or "
                         "--record");
    return read_branch(out, branch, variable("CI_DEFAULT_BRANCH"),
                       text_equal(source, "push") ? variable("CI_COMMIT_BEFORE_SHA") : NULL,
                       recorded_branches);
}

int ci_event_read(struct ci_event *out, enum ci_service service,
                  const struct strlist *recorded_branches)
{
    *out = (struct ci_event){0};
    if (service == CI_OTHER)
        return error_set("this is neither GitHub Actions nor GitLab CI; give --base REV to check "
                         "a change, or --record to measure and push new commits");
    if ((service == CI_GITHUB ? read_github : read_gitlab)(out, recorded_branches) < 0)
        return ERROR_FAILED;
    return out->is_recorded || out->base || out->base_branch
               ? 0
               : error_set("the event does not say what the change is based on; give --base REV");
}

void ci_event_free(struct ci_event *event)
{
    free(event->base);
    free(event->base_branch);
}
