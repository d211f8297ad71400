#include "run/trim.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "run/workspace.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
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
    char *head = path_join(checkout, ".git/HEAD");
    const bool is_known = lstat(head, &status) == 0 || lstat(checkout, &status) == 0;
    free(head);
    return is_known && clock_ns_of(status.st_mtim) < trim->unused_since_ns;
}

/* The mark goes first, so that half a checkout is never taken for a built one. */
static int trim_checkout(struct trim *trim, const char *checkout)
{
    if (!is_unused_checkout(trim, checkout))
        return 0;
    char *mark = path_join(checkout, WORKSPACE_BUILT_MARK);
    const int result = trim->is_dry_run || !file_exists(mark) ? 0 : folder_remove(mark);
    free(mark);
    trim->checkouts++;
    return result ? result : discard(trim, checkout);
}

/* Files at any depth that were neither written nor read. */
static int trim_files(struct trim *trim, const char *name)
{
    struct strlist paths = {0};
    int result = 0;
    strlist_take(&paths, path_join(trim->state, name));
    for (size_t i = 0; i < paths.count && !result; i++) {
        struct stat status;
        struct strlist names = {0};
        if (lstat(paths.items[i], &status) < 0)
            continue;
        if (S_ISDIR(status.st_mode)) {
            folder_list(&names, paths.items[i]);
        } else if (clock_ns_of(status.st_mtim) < trim->unused_since_ns &&
                   clock_ns_of(status.st_atim) < trim->unused_since_ns) {
            trim->files++;
            result = discard(trim, paths.items[i]);
        }
        for (size_t j = 0; j < names.count; j++)
            strlist_take(&paths, path_join(paths.items[i], names.items[j]));
        strlist_free(&names);
    }
    strlist_free(&paths);
    return result;
}

int trim_scratch(struct trim *trim)
{
    struct strlist names = {0};
    char *folder = path_join(trim->state, "checkouts");
    int result = 0;
    folder_list(&names, folder);
    for (size_t i = 0; i < names.count && !result; i++) {
        char *checkout = path_join(folder, names.items[i]);
        result = interrupt_check();
        result = result ? result : trim_checkout(trim, checkout);
        free(checkout);
    }
    strlist_free(&names);
    free(folder);
    /* A tree of WORK is composed anew for each use, which writes what is missing again. */
    return result ? result : trim_files(trim, "objects");
}

int trim_caches(struct trim *trim)
{
    return trim_files(trim, "cache");
}
