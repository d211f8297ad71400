#include "instrument/ccache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "instrument/compilers.h"
#include "util/child.h"
#include "util/error.h"
#include "util/file.h"

/* Starts anew, since a build would take the link of a compiler that is gone for a compiler. */
static int link_compilers(const char *folder, const char *ccache, const char *search)
{
    if (folder_remove(folder) < 0 || folder_make(folder) < 0)
        return ERROR_FAILED;
    struct compilers compilers;
    int result = 0;
    compilers_list(&compilers, search);
    for (size_t i = 0; i < compilers.names.count && !result; i++) {
        char *link = path_join(folder, compilers.names.items[i]);
        result = symlink(ccache, link) < 0 ? error_set_errno("cannot make %s", link) : 0;
        free(link);
    }
    compilers_free(&compilers);
    return result;
}

int ccache_offer(struct strlist *env, const char *tools, const char *checkout, uint64_t compilers)
{
    strlist_take(env, xformat("CCACHE_BASEDIR=%s", checkout));
    strlist_add(env, "CCACHE_NOHASHDIR=1");
    /*
     * These also hold where the build calls ccache by itself. Without running the preprocessor,
     * ccache overlooks a new header that hides an old one further down the include path.
     */
    strlist_add_array(env, (const char *const[]){"CCACHE_NODIRECT=1", "CCACHE_NODEPEND=1",
                                                 "CCACHE_SLOPPINESS=", NULL});
    strlist_take(env, xformat("CCACHE_NAMESPACE=perf-%016" PRIx64, compilers));
    char *ccache = child_find_program("ccache");
    char *folder = path_join(tools, "ccache");
    int result = 0;
    if (ccache && !strchr(folder, ':')) {
        const char *search = compilers_search_path(env);
        result = link_compilers(folder, ccache, search);
        strlist_take(env, xformat("PATH=%s:%s", folder, search));
    }
    free(folder);
    free(ccache);
    return result;
}
