#include "util/self.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

int self_path(char **path)
{
    static const char replaced[] = " (deleted)"; /* the kernel's mark after an upgrade */
    char target[PATH_MAX] = "";
    if (readlink("/proc/self/exe", target, sizeof(target) - 1) < 0)
        return error_set_errno("cannot find this program through /proc/self/exe");
    *path = xstrndup(target,
                     strlen(target) - (text_ends_with(target, replaced) ? strlen(replaced) : 0));
    return 0;
}

int self_find_support(char **path, const char *name)
{
    static const char *const places[] = {PERF_SUPPORT_BUILT, PERF_SUPPORT_INSTALLED};
    char *program = NULL;
    if (self_path(&program) < 0)
        return ERROR_FAILED;
    char *folder = path_parent(program);
    *path = NULL;
    for (size_t i = 0; i < COUNT_OF(places) && !*path; i++) {
        char *candidate = xformat("%s/%s/%s", folder, places[i], name);
        *path = realpath(candidate, NULL);
        free(candidate);
    }
    if (!*path)
        error_record("%s is missing from %s/%s; build or install perf again, as the program does "
                     "not work when copied alone",
                     name, folder, PERF_SUPPORT_INSTALLED);
    free(folder);
    free(program);
    return *path ? 0 : ERROR_FAILED;
}

int self_find_preload(char **path, const char *name, const char *scratch)
{
    if (self_find_support(path, name) < 0)
        return ERROR_FAILED;
    if (!strpbrk(*path, " :"))
        return 0;
    char *link = path_join(scratch, name);
    int status = 0;
    if (strpbrk(link, " :"))
        status = error_set("cannot preload %s, as its path has a space or a colon; set TMPDIR to a "
                           "folder without them",
                           *path);
    else if (!file_exists(link) && symlink(*path, link) < 0)
        status = error_set_errno("cannot make %s", link);
    free(*path);
    *path = link;
    return status;
}
