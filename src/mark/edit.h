/*
 * Putting marks into C source, and taking them out. All that is inserted carries a comment, so
 * that removing it gives the same bytes back and spares what the user wrote by hand.
 */
#ifndef PERF_MARK_EDIT_H
#define PERF_MARK_EDIT_H

#include "mark/scan.h"

/* The include on a line that was added for it, without the line's ending. */
#define MARK_INCLUDE_LINE "#include <" MARK_HEADER "> /* perf mark */"

/* Each adds the new text to `out`, and returns in how many functions it differs. */
size_t mark_insert(struct buffer *out, const struct buffer *source, const struct mark_sites *sites);
size_t mark_remove(struct buffer *out, const struct buffer *source);

#endif
