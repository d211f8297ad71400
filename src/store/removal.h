/*
 * Removing profiles. A shared one leaves a record behind, so that no merge brings it back; failures
 * and profiles of WORK are never merged, and just go.
 */
#ifndef PERF_STORE_REMOVAL_H
#define PERF_STORE_REMOVAL_H

#include "store/record.h"

#define REMOVAL_KIND "remove"

/* A list that is NULL, or has no globs, chooses everything. Only without globs are damaged profiles
 * chosen. */
struct removal_choice {
    const struct strlist *commits; /* each once; full ids or PROFILE_WORK */
    const struct strlist *job_globs, *machine_globs;
};

struct removal {
    char *path;
    char commit[STORE_ID_LENGTH + 1];
    char id[STORE_ID_LENGTH + 1];
    char *tree, *job, *collector, *machine; /* NULL if it is damaged */
    bool is_shared, is_derived, is_failure;
};

struct removal_list {
    struct removal *items; /* those of one commit and ref are together */
    size_t count, capacity;
};

/* Free `out` whatever the result. */
int removal_find(struct removal_list *out, struct store *store,
                 const struct removal_choice *choice);
/* Between store_begin and store_commit, with a list that was found after store_begin. */
int removal_put(struct store *store, const struct removal_list *list);
void removal_list_free(struct removal_list *list);

/* Adds the id of the profile that the record removes, if it is of that kind. */
void removal_note(struct names *removed, const struct record *record);
/* Adds the ids of the profiles that were removed from a commit. */
void removal_read_ids(struct names *removed, struct store *store, const char *commit);

#endif
