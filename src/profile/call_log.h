/* The single calls behind a call tree, which a profile keeps only while there are few. */
#ifndef PERF_PROFILE_CALL_LOG_H
#define PERF_PROFILE_CALL_LOG_H

#include "profile/call_tree.h"

enum { CALL_LOG_MAX = 20000 };

struct call_record {
    uint32_t node; /* in the tree */
    int64_t start_ns, duration_ns;
};

/* In the order in which they began, so a call's caller is the latest call of its node's parent. */
struct call_log {
    struct call_record *items;
    size_t count, capacity;
};

/* Whether a call of `node` may come next: its caller is the latest call, or one around that. */
bool call_log_may_add(const struct call_log *log, const struct call_tree *tree, uint32_t node);
/* A tree with a node for each call. Siblings may share a name, so call_tree_child is not for it. */
void call_log_as_tree(struct call_tree *out, const struct call_log *log,
                      const struct call_tree *tree);
void call_log_copy(struct call_log *out, const struct call_log *log);
bool call_log_equal(const struct call_log *left, const struct call_log *right);
void call_log_free(struct call_log *log);

#endif
