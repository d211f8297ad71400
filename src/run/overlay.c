#include "run/overlay.h"

#include "util/file.h"
#include "vcs/scratch.h"

int overlay_apply(struct object_id *out, const struct lab *lab, const struct object_id *base)
{
    struct strlist paths = {0};
    for (size_t i = 0; i < lab->overlay->count; i++)
        strlist_take(&paths, path_join(lab->prefix, lab->overlay->items[i]));
    const struct scratch scratch = {lab->repo, lab->state};
    const int result =
        lab->overlay_source && paths.count
            ? scratch_tree_with_earlier_overlay(out, &scratch, base, &paths, lab->overlay_source)
            : scratch_tree_with_overlay(out, &scratch, base, &paths);
    strlist_free(&paths);
    return result;
}
