#include "project/approve.h"

#include <stdlib.h>

#include "run/approval.h"
#include "run/queue.h"
#include "run/snapshot.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

static struct approval_request describe(const struct project *project, const char *path)
{
    return (struct approval_request){.repo = &project->repo,
                                     .state = project->state,
                                     .path = path,
                                     .config = &project->config,
                                     .registry = project->registry};
}

/* They are measured with today's config, since that is the one which the user approved. */
static int queue_held(const struct project *project)
{
    struct queue held;
    char *snapshot = NULL;
    int result = 0;
    queue_read_held(&held, project->state);
    for (size_t i = 0; i < held.count && !result; i++) {
        const struct queue_entry *entry = &held.entries[i];
        if (!text_equal(entry->root, project->root) && file_is_folder(entry->root))
            continue;
        if (!snapshot)
            snapshot =
                snapshot_take(project->state, &project->repo, project->prefix, PROJECT_CONFIG, 0);
        result =
            queue_add(project->state, project->root, snapshot, &entry->commit, &entry->replaced);
        if (!result)
            result = queue_remove(entry);
    }
    if (!result && snapshot)
        result = project_start_worker(project);
    free(snapshot);
    queue_free(&held);
    return result;
}

void approve_config(const struct project *project)
{
    char *path = path_join(project->prefix, PROJECT_CONFIG);
    const struct approval_request request = describe(project, path);
    if (approval_grant(&request) < 0 || queue_held(project) < 0)
        warn_user("the config is not approved for the hooks: %s", error_message());
    free(path);
}

int approve_check(bool *out, const struct project *project, bool is_linked)
{
    char *path = path_join(project->prefix, PROJECT_CONFIG);
    struct approval_request request = describe(project, path);
    request.is_linked = is_linked;
    const int result = approval_check(out, &request);
    free(path);
    return result;
}
