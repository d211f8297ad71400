#include "vcs/projects.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/folder.h"
#include "util/text.h"

#define LIST_FILE "info/perf-projects"

enum { LIST_BYTES_MAX = 1 << 20 };

void projects_list(struct strlist *prefixes, const struct repo *repo)
{
    struct buffer text = {0};
    if (folder_read(&text, repo->common_dir, LIST_FILE, LIST_BYTES_MAX) == 0)
        strlist_split(prefixes, buffer_text(&text), text.length, '\n');
    buffer_free(&text);
}

bool projects_have(const struct repo *repo, const char *prefix)
{
    struct strlist prefixes = {0};
    projects_list(&prefixes, repo);
    const bool is_listed = !*prefix || strlist_has(&prefixes, prefix);
    strlist_free(&prefixes);
    return is_listed;
}

int projects_add(const struct repo *repo, const char *prefix)
{
    struct strlist prefixes = {0};
    int result = 0;
    projects_list(&prefixes, repo);
    const bool is_new = *prefix && !strlist_has(&prefixes, prefix);
    if (is_new || !folder_has(repo->common_dir, LIST_FILE)) {
        if (is_new)
            strlist_take(&prefixes, xformat("%s\n", prefix));
        char *text = strlist_join(&prefixes, "\n");
        result = folder_create_file(repo->common_dir, LIST_FILE, "%s", text);
        free(text);
    }
    strlist_free(&prefixes);
    return result;
}

bool projects_welcome_hook(const struct repo *repo, const char *hook_file)
{
    return folder_has(repo->common_dir, LIST_FILE) || path_is_within(hook_file, repo->common_dir) ||
           path_is_within(hook_file, repo->top);
}
