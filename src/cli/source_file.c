#include "cli/source_file.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "cli/source.h"
#include "profile/conditions.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/text.h"
#include "vcs/tree_file.h"

enum { FILE_BYTES_MAX = 64 << 20 };

static bool is_in_overlay(const struct config *config, const char *path)
{
    for (size_t i = 0; i < config->overlay.count; i++) {
        const char *rest = text_after(path, config->overlay.items[i]);
        if (rest && (!*rest || *rest == '/'))
            return true;
    }
    return false;
}

/* Work that was measured in place has no tree. The user's file serves if it has not changed. */
static bool read_unchanged(struct buffer *out, const struct project *project, const char *path,
                           int64_t time_ns)
{
    struct stat status;
    char *full = path_join(project->root, path);
    const bool is_read = stat(full, &status) == 0 && S_ISREG(status.st_mode) &&
                         path_is_within(full, project->repo.top) &&
                         clock_ns_of(status.st_ctim) < time_ns &&
                         file_read(out, full, FILE_BYTES_MAX) == 0;
    free(full);
    return is_read;
}

bool source_read_file(struct buffer *out, const void *owner, const struct profile *profile,
                      const char *path)
{
    const struct source *source = owner;
    const struct project *project = source->project;
    const struct scratch scratch = {&project->repo, project->state};
    const char *overlay = strlist_lookup(&profile->header.conditions, CONDITION_OVERLAY);
    const char *tree = *source->commit.id.hex ? source->commit.tree.hex : profile->header.tree;
    if (!tree)
        return read_unchanged(out, project, path, profile->header.time_ns);
    char *from_top = path_join(project->prefix, path);
    int result = overlay ? tree_file_read(out, &scratch, overlay, from_top) : 0;
    /* If the overlay was another machine's, the commit's file of that name is not what ran. */
    if (result == 0 || (result < 0 && !is_in_overlay(&project->config, path)))
        result = tree_file_read(out, &scratch, tree, from_top);
    free(from_top);
    return result > 0;
}
