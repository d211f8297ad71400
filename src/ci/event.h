/* What a CI service asks for, as its environment tells. */
#ifndef PERF_CI_EVENT_H
#define PERF_CI_EVENT_H

#include "vcs/repo.h"

enum ci_service { CI_OTHER, CI_GITHUB, CI_GITLAB };

/* What the service does not tell is NULL, or no id. */
struct ci_event {
    bool is_recorded; /* HEAD joins the history, and is not a change to check */

    char *base;                /* the revision that a change is to join, or the tip before a push */
    char *base_branch;         /* the remote's branch, for a change without `base` */
    struct object_id proposed; /* the tip of a pull request's own branch */
    struct object_id merged;   /* the service's merge of that into the base */
};

enum ci_service ci_service_find(void);

/*
 * Tags and the default branch are recorded, and so are branches that match `recorded_branches`.
 * Free `out` whatever the result.
 */
int ci_event_read(struct ci_event *out, enum ci_service service,
                  const struct strlist *recorded_branches);
void ci_event_free(struct ci_event *event);

#endif
