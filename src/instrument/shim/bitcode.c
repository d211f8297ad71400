#include "instrument/shim/bitcode.h"

#include <stdio.h>
#include <stdlib.h>

#include "util/child.h"
#include "util/file.h"
#include "util/text.h"

static bool is_bitcode(const char *path)
{
    char magic[4] = "";
    FILE *file = fopen(path, "re");
    const bool is_read = file && fread(magic, sizeof(magic), 1, file) == 1;
    if (file)
        fclose(file);
    return is_read && memcmp(magic, "BC\xC0\xDE", sizeof(magic)) == 0;
}

static bool runs_well(const char *const *argv)
{
    return child_run(NULL, NULL, &(struct child_spec){.argv = argv}) == 0;
}

/* The last -o counts, so the user's output is left alone. */
static bool write_assembly(const struct strlist *argv, const char *folder)
{
    struct strlist first = {0};
    strlist_add_list(&first, argv);
    strlist_add(&first, "-Wl,-plugin-opt=emit-asm");
    strlist_take(&first, xformat("-o%s/code", folder));
    const bool is_written = runs_well(strlist_array(&first));
    strlist_free(&first);
    return is_written;
}

/* -Xlinker keeps a -x from applying to the objects. */
static bool assemble(struct strlist *objects, const char *step, const char *folder)
{
    struct strlist names = {0};
    bool is_assembled = folder_list(&names, folder) == 0 && names.count;
    for (size_t i = 0; i < names.count && is_assembled; i++) {
        char *source = path_join(folder, names.items[i]);
        char *object = xformat("%s.o", source);
        is_assembled = runs_well((const char *const[]){step, "--64", "-o", object, source, NULL});
        strlist_add(objects, "-Xlinker");
        strlist_take(objects, object);
        free(source);
    }
    strlist_free(&names);
    return is_assembled;
}

/* The objects come before every input, so that no archive's bitcode is needed any more. */
static bool link_objects(const struct strlist *argv, const struct call *call,
                         const struct strlist *objects)
{
    struct strlist second = {0};
    bool has_objects = false;
    for (size_t i = 0; i < argv->count; i++) {
        const char *word = argv->items[i];
        const bool is_input =
            i && strlist_has(&call->inputs, word) && !text_equal(argv->items[i - 1], "-o");
        if (is_input && !has_objects)
            strlist_add_list(&second, objects);
        has_objects |= is_input;
        if (!is_input || !(strlist_has(&call->sources, word) || is_bitcode(word)))
            strlist_add(&second, word);
    }
    const bool is_linked = has_objects && runs_well(strlist_array(&second));
    strlist_free(&second);
    return is_linked;
}

bool bitcode_link_through(const char *step, const struct strlist *argv, const struct call *call)
{
    char *folder = NULL;
    if (folder_make_temporary(&folder) < 0)
        return false;
    struct strlist objects = {0};
    const bool is_linked = write_assembly(argv, folder) && assemble(&objects, step, folder) &&
                           link_objects(argv, call, &objects);
    strlist_free(&objects);
    folder_remove(folder);
    free(folder);
    return is_linked;
}
