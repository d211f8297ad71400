/*
 * The commits that hooks have left for the background worker: a folder with a file for each, so
 * that adding one needs no lock and a crash loses none. `state` is as in run_context.h.
 */
#ifndef PERF_RUN_QUEUE_H
#define PERF_RUN_QUEUE_H

#include "util/strlist.h"
#include "vcs/repo.h"

struct queue_entry {
    char *path;
    struct object_id commit;
    struct object_id replaced; /* what an amend, a rebase or a merge started from, or none */
    char *root;                /* the project whose config applies */
    char *snapshot;            /* its name (see snapshot.h), or NULL */
};

struct queue {
    struct queue_entry *entries; /* oldest first */
    size_t count, capacity;
};

/* `snapshot` and `replaced` may be NULL. */
int queue_add(const char *state, const char *root, const char *snapshot,
              const struct object_id *commit, const struct object_id *replaced);
void queue_read(struct queue *out, const char *state);
size_t queue_length(const char *state);
int queue_remove(const struct queue_entry *entry);
/* Removes every entry, held ones too, and returns their number. */
size_t queue_clear(const char *state);
void queue_free(struct queue *queue);

/* Sets an entry aside until the user has approved a config. It no longer counts as queued. */
int queue_hold(const char *state, const struct queue_entry *entry);
void queue_read_held(struct queue *out, const char *state);
bool queue_has_held(const char *state);

/* The worker's latest error, kept for `perf status`, since nobody sees its output. NULL clears it.
 */
void queue_set_trouble(const char *state, const char *message);
char *queue_read_trouble(const char *state);

/* Lines about commits that look worse. Each reader is told of each line once. */
enum notice_reader { NOTICE_FOR_STATUS, NOTICE_FOR_HOOK };
void queue_add_notice(const char *state, const char *line);
/* Adds the unread lines, oldest first. Only the latest few are kept. */
void queue_take_notices(struct strlist *lines, const char *state, enum notice_reader reader);

#endif
