/* What marking or unmarking does to a file, as a unified diff that `git apply` takes. */
#ifndef PERF_MARK_DIFF_H
#define PERF_MARK_DIFF_H

#include "util/buffer.h"

/* Adds nothing for equal texts. It is right for any two, and short where only marks differ. */
void mark_add_diff(struct buffer *out, const char *path, const struct buffer *before,
                   const struct buffer *after);

#endif
