#include "vcs/tree_diff.h"

#include <stdlib.h>

#include "util/error.h"
#include "vcs/tree_objects.h"

enum { TEXT_BYTES_MAX = 16 << 20 };

void tree_diff_split_lines(struct strlist *lines, const char *text, size_t length)
{
    for (size_t start = 0; start < length;) {
        const char *end = memchr(text + start, '\n', length - start);
        const size_t size = end ? (size_t)(end - text) - start : length - start;
        strlist_take(lines,
                     xstrndup(text + start, size - (size && text[start + size - 1] == '\r')));
        start += size + 1;
    }
}

static void read_text(struct buffer *out, git_repository *objects, const git_diff_file *file)
{
    git_blob *blob = NULL;
    if (git_blob_lookup(&blob, objects, &file->id) == 0 &&
        git_blob_rawsize(blob) <= TEXT_BYTES_MAX && !git_blob_is_binary(blob))
        buffer_add(out, git_blob_rawcontent(blob), git_blob_rawsize(blob));
    git_blob_free(blob);
}

static int add_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *payload)
{
    struct diff_file *file = payload;
    (void)delta;
    *ARRAY_PUSH(file->hunks, file->hunk_count, file->hunk_capacity) =
        (struct diff_hunk){(uint32_t)hunk->old_start + !hunk->old_lines, (uint32_t)hunk->old_lines,
                           (uint32_t)hunk->new_start + !hunk->new_lines, (uint32_t)hunk->new_lines};
    return 0;
}

static int add_file(struct tree_diff *diff, git_repository *objects, const git_diff_delta *delta,
                    tree_diff_strip *strip)
{
    const git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
                                      .flags = GIT_DIFF_IGNORE_WHITESPACE | GIT_DIFF_FORCE_TEXT |
                                               GIT_DIFF_PATIENCE};
    struct diff_file *file = ARRAY_PUSH(diff->files, diff->count, diff->capacity);
    struct buffer old = {0}, new = {0};
    file->path = xstrdup(delta->new_file.path);
    read_text(&old, objects, &delta->old_file);
    read_text(&new, objects, &delta->new_file);
    tree_diff_split_lines(&file->old, buffer_text(&old), old.length);
    tree_diff_split_lines(&file->new, buffer_text(&new), new.length);
    strip(&old, file->path);
    strip(&new, file->path);
    tree_diff_split_lines(&file->old_code, buffer_text(&old), old.length);
    tree_diff_split_lines(&file->new_code, buffer_text(&new), new.length);
    const int result =
        git_diff_buffers(buffer_text(&old), old.length, NULL, buffer_text(&new), new.length, NULL,
                         &options, NULL, NULL, add_hunk, NULL, file);
    buffer_free(&old);
    buffer_free(&new);
    return result;
}

int tree_diff_read(struct tree_diff *out, const struct scratch *scratch, const char *old,
                   const char *new, tree_diff_strip *strip)
{
    git_repository *objects = tree_objects_open(scratch);
    git_object *old_tree = tree_objects_find(objects, old);
    git_object *new_tree = tree_objects_find(objects, new);
    git_diff *diff = NULL;
    *out = (struct tree_diff){0};
    bool is_read = old_tree && new_tree &&
                   git_diff_tree_to_tree(&diff, objects, (git_tree *)old_tree, (git_tree *)new_tree,
                                         NULL) == 0;
    for (size_t i = 0; is_read && i < git_diff_num_deltas(diff); i++)
        is_read = add_file(out, objects, git_diff_get_delta(diff, i), strip) == 0;
    if (!is_read)
        error_record("cannot compare the trees %s and %s: %s", old, new,
                     git_error_last() ? git_error_last()->message : "one is missing");
    git_diff_free(diff);
    git_object_free(new_tree);
    git_object_free(old_tree);
    git_repository_free(objects);
    return is_read ? 0 : ERROR_FAILED;
}

void tree_diff_free(struct tree_diff *diff)
{
    for (size_t i = 0; i < diff->count; i++) {
        free(diff->files[i].path);
        strlist_free(&diff->files[i].old);
        strlist_free(&diff->files[i].new);
        strlist_free(&diff->files[i].old_code);
        strlist_free(&diff->files[i].new_code);
        free(diff->files[i].hunks);
    }
    free(diff->files);
    *diff = (struct tree_diff){0};
}
