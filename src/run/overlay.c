#include "run/overlay.h"

#include "util/file.h"
#include "vcs/scratch.h"

int overlay_apply(struct object_id *out, const struct run_context *context,
                  const struct object_id *base)
{
    struct strlist paths = {0};
    for (size_t i = 0; i < context->overlay->count; i++)
        strlist_take(&paths, path_join(context->prefix, context->overlay->items[i]));
    const struct scratch scratch = {context->repo, context->state};
    const int result = context->overlay_source && paths.count
                           ? scratch_tree_with_earlier_overlay(out, &scratch, base, &paths,
                                                               context->overlay_source)
                           : scratch_tree_with_overlay(out, &scratch, base, &paths);
    strlist_free(&paths);
    return result;
}
