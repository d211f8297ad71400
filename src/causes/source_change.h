/*
 * What became of each line of source between two trees, with code that only moved told from code
 * that changed. Paths are relative to the project, and lines count from 1.
 */
#ifndef PERF_CAUSES_SOURCE_CHANGE_H
#define PERF_CAUSES_SOURCE_CHANGE_H

#include "causes/c_source.h"
#include "util/names.h"
#include "vcs/tree_diff.h"

enum line_state { LINE_KEPT, LINE_MOVED, LINE_CHANGED };

/* A line of the new side. A removed line is placed at what replaced it, or at what follows. */
struct line_fate {
    const char *file;
    uint32_t line;
    enum line_state state;
};

/* A line of code that was added, removed or moved. Comments and lone braces are none. */
struct edit {
    struct line_fate place;
    const char *text;
    /* The new lines of the declaration that it is part of; none if that was removed as a whole. */
    struct line_range declaration;
};

struct source_change {
    struct tree_diff diff;
    struct names paths; /* of the diff's files, in their order */
    struct edit *edits;
    size_t edit_count, edit_capacity;

    /* private */
    struct scratch scratch;
    const char *prefix;
    struct object_id new_tree;
    struct line_fate **fates;         /* for each file, of each old line */
    struct line_range **declarations; /* for each file, of each new line */
    struct names read_paths;          /* of unchanged files */
    struct strlist *read;
    size_t read_count, read_capacity;
};

/* `prefix` is the project's folder in the tree, or "". Free `out` whatever the result. */
int source_change_read(struct source_change *out, const struct scratch *scratch, const char *prefix,
                       const struct object_id *old_tree, const struct object_id *new_tree);
void source_change_free(struct source_change *change);

struct line_fate source_change_follow(const struct source_change *change, const char *old_file,
                                      uint32_t old_line);
/* A line of the new side, or NULL if there is none. */
const char *source_change_text(struct source_change *change, const char *file, uint32_t line);
/* Adds the lines around a new one, each after its number and '+', '-' or ' ', as in a diff. */
void source_change_quote(struct strlist *out, struct source_change *change, const char *file,
                         uint32_t line);

#endif
