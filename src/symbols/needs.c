#include "symbols/needs.h"

#include <stdlib.h>

#include "symbols/elf_file.h"
#include "util/file.h"
#include "util/text.h"

static void list_entries(struct strlist *out, const struct elf_file *file, int64_t tag)
{
    GElf_Dyn entry;
    for (int i = 0; i < file->dynamic.count && gelf_getdyn(file->dynamic.data, i, &entry); i++) {
        const char *text = entry.d_tag == tag
                               ? elf_strptr(file->elf, file->dynamic.strings, entry.d_un.d_val)
                               : NULL;
        if (text)
            strlist_add(out, text);
    }
}

/* An empty item is the working folder. */
static void add_places(struct strlist *places, const char *list, const char *origin,
                       const char *folder)
{
    for (const char *at = list && *list ? list : NULL; at;) {
        const size_t length = strcspn(at, ":");
        char *item = xstrndup(at, length);
        const char *rest = text_after(item, "$ORIGIN");
        rest = rest ? rest : text_after(item, "${ORIGIN}");
        strlist_take(places, rest ? xformat("%s%s", origin, rest) : path_join(folder, item));
        free(item);
        at = at[length] ? at + length + 1 : NULL;
    }
}

/* In the loader's order, up to the system's own folders. */
static void list_places(struct strlist *places, const struct elf_file *file, const char *origin,
                        const char *folder, const char *library_path)
{
    struct strlist rpath = {0}, runpath = {0};
    list_entries(&rpath, file, DT_RPATH);
    list_entries(&runpath, file, DT_RUNPATH);
    add_places(places, runpath.count ? NULL : *strlist_array(&rpath), origin, folder);
    add_places(places, library_path, origin, folder);
    add_places(places, *strlist_array(&runpath), origin, folder);
    strlist_free(&runpath);
    strlist_free(&rpath);
}

static bool is_found_within(const char *name, const struct strlist *places, const char *folder)
{
    for (size_t i = 0; i < places->count; i++)
        if (folder_has(places->items[i], name))
            return path_is_within(places->items[i], folder);
    return false;
}

void needs_list_outside(struct strlist *names, const char *program, const char *folder,
                        const char *library_path)
{
    char *real = realpath(program, NULL);
    if (!real)
        return;
    struct elf_file file;
    struct strlist needed = {0}, places = {0};
    char *origin = path_parent(real);
    if (!elf_file_open(&file, real)) {
        list_entries(&needed, &file, DT_NEEDED);
        list_places(&places, &file, origin, folder, library_path);
    }
    for (size_t i = 0; i < needed.count; i++)
        if (!strchr(needed.items[i], '/') && !is_found_within(needed.items[i], &places, folder))
            strlist_add(names, needed.items[i]);
    elf_file_close(&file);
    strlist_free(&places);
    strlist_free(&needed);
    free(origin);
    free(real);
}
