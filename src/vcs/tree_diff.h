/* The lines that differ between two trees, apart from white space. A rename shows as two files. */
#ifndef PERF_VCS_TREE_DIFF_H
#define PERF_VCS_TREE_DIFF_H

#include "util/buffer.h"
#include "vcs/scratch.h"

/* Lines count from 1. A side without lines starts at the line that follows the gap. */
struct diff_hunk {
    uint32_t old_start, old_count, new_start, new_count;
};

struct diff_file {
    char *path;              /* relative to the top of the tree */
    struct strlist old, new; /* all lines; none of a binary or huge file, or of a submodule */
    struct strlist old_code, new_code; /* the same lines as they were compared */
    struct diff_hunk *hunks;
    size_t hunk_count, hunk_capacity;
};

struct tree_diff {
    struct diff_file *files;
    size_t count, capacity;
};

/* Drops from a file's text what is not to be compared, but none of its lines. */
typedef void tree_diff_strip(struct buffer *text, const char *path);

/* Free `out` whatever the result. */
int tree_diff_read(struct tree_diff *out, const struct scratch *scratch, const char *old,
                   const char *new, tree_diff_strip *strip);
void tree_diff_free(struct tree_diff *diff);
/* Adds each line of a text, the empty ones too, without its ending. */
void tree_diff_split_lines(struct strlist *lines, const char *text, size_t length);

#endif
