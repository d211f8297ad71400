#include "instrument/shim/system_headers.h"

#include <stdlib.h>

#include "util/text.h"

#define USUAL_FOLDER "/usr/include"

/* gcc matches a folder anywhere in a path, so one like /include would take in the project's. */
static void add_folder(struct strlist *folders, const char *path)
{
    if (!path || !strchr(path + 1, '/'))
        return;
    char *folder = xformat("%s%s", path, text_ends_with(path, "/") ? "" : "/");
    if (!strlist_has(folders, folder))
        strlist_add(folders, folder);
    free(folder);
}

void system_headers_list(struct strlist *folders, const char *report)
{
    const char *start = strstr(report, "#include <...>");
    const char *end = start ? strstr(start, "\nEnd of search list") : NULL;
    struct strlist lines = {0};
    if (end)
        strlist_split(&lines, start, (size_t)(end - start), '\n');
    for (size_t i = 0; i < lines.count; i++) {
        if (!text_after(lines.items[i], " /"))
            continue;
        /* gcc names a header by the shorter of the two spellings. */
        char *real = realpath(lines.items[i] + 1, NULL);
        add_folder(folders, lines.items[i] + 1);
        add_folder(folders, real);
        free(real);
    }
    strlist_free(&lines);
}

void system_headers_mark(struct strlist *argv, const struct strlist *folders)
{
    for (size_t i = 0; i < folders->count; i++) {
        const char *folder = folders->items[i];
        /* The flag has no way to quote a =. */
        if (!text_after(folder, USUAL_FOLDER "/") && !strchr(folder, '='))
            strlist_take(argv, xformat("-fdebug-prefix-map=%s=" USUAL_FOLDER "/compiler/", folder));
    }
}

void system_headers_exclude(struct strlist *argv, const struct strlist *folders)
{
    for (size_t i = 0; i < folders->count; i++) {
        struct buffer flag = {0};
        buffer_add_text(&flag, "-finstrument-functions-exclude-file-list=");
        for (const char *at = folders->items[i]; *at; at++)
            buffer_printf(&flag, *at == ',' ? "\\%c" : "%c", *at);
        strlist_take(argv, buffer_detach(&flag));
    }
}
