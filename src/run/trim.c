#include "run/trim.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "run/workspace.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/interrupt.h"
#include "util/number.h"

static int discard(struct trim *trim, const char *path)
{
    trim->bytes += folder_measure(path);
    return trim->is_dry_run ? 0 : folder_remove(path);
}

/* Each use writes the checkout's HEAD anew. */
static bool is_unused_checkout(const struct trim *trim, const char *checkout)
{
    struct stat status;
    return (folder_stat(&status, checkout, ".git/HEAD") || lstat(checkout, &status) == 0) &&
           clock_ns_of(status.st_mtim) < trim->unused_since_ns;
}

/* The mark goes first, so that half a checkout is never taken for a built one. */
static int trim_checkout(struct trim *trim, const char *checkout)
{
    if (!is_unused_checkout(trim, checkout))
        return 0;
    trim->checkouts++;
    if (!trim->is_dry_run && folder_has(checkout, WORKSPACE_BUILT_MARK) &&
        folder_remove_entry(checkout, WORKSPACE_BUILT_MARK) < 0)
        return ERROR_FAILED;
    return discard(trim, checkout);
}

/* Files at any depth that were neither written nor read. */
static int trim_files(struct trim *trim, const char *name)
{
    struct strlist paths = {0};
    int result = 0;
    strlist_take(&paths, path_join(trim->state, name));
    for (size_t i = 0; i < paths.count && !result; i++) {
        struct stat status;
        if (lstat(paths.items[i], &status) < 0)
            continue;
        if (S_ISDIR(status.st_mode)) {
            folder_list_paths(&paths, paths.items[i], "");
        } else if (clock_ns_of(status.st_mtim) < trim->unused_since_ns &&
                   clock_ns_of(status.st_atim) < trim->unused_since_ns) {
            trim->files++;
            result = discard(trim, paths.items[i]);
        }
    }
    strlist_free(&paths);
    return result;
}

int trim_scratch(struct trim *trim)
{
    struct strlist checkouts = {0};
    int result = 0;
    folder_list_paths(&checkouts, trim->state, "checkouts");
    for (size_t i = 0; i < checkouts.count && !result; i++)
        result = interrupt_pending() ? interrupt_check() : trim_checkout(trim, checkouts.items[i]);
    strlist_free(&checkouts);
    if (result < 0)
        return result;
    /* A tree of WORK is composed anew for each use, which writes what is missing again. */
    return trim_files(trim, "objects");
}

int trim_caches(struct trim *trim)
{
    return trim_files(trim, "cache");
}
