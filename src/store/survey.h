/* Finding what is damaged in a store. It changes nothing; repair.h does. */
#ifndef PERF_STORE_SURVEY_H
#define PERF_STORE_SURVEY_H

#include "store/store.h"

enum damage_kind {
    DAMAGE_FRAME,   /* the repository's own files: HEAD, config, packed-refs */
    DAMAGE_OBJECT,  /* a loose file */
    DAMAGE_PACK,    /* or its index */
    DAMAGE_REF,     /* or its commit or top folder */
    DAMAGE_FOLDER,  /* a tree below the top */
    DAMAGE_MARKER,  /* the format version, or a file in the index of records */
    DAMAGE_PROFILE, /* the blob, or that of its parent */
    DAMAGE_RECORD,
    DAMAGE_HISTORY, /* of earlier states, or of what was last fetched */
};

enum damage_state {
    DAMAGE_PRESENT,
    DAMAGE_REPAIRED,
    DAMAGE_REBUILT, /* from the intact files, which cannot be shown to be all */
    DAMAGE_DROPPED,
};

struct damage {
    enum damage_kind kind;
    enum damage_state state;
    bool is_local;                    /* under the ref that is never pushed */
    char *path;                       /* in the ref's tree; or of a file, from the store's folder */
    char id[STORE_ID_LENGTH + 1];     /* or empty */
    char commit[STORE_ID_LENGTH + 1]; /* a full id, PROFILE_WORK, or empty */
};

struct survey {
    struct damage *items;
    size_t count, capacity;
    size_t profiles, records; /* the sound ones */
};

/* Reads every file, profile and record. `store` may be from store_new. Free `out` in any case. */
int survey_store(struct survey *out, struct store *store);
/* The same for one who holds the locks. */
int survey_locked(struct survey *out, struct store *store);
/* Only what the two refs hold now. It adds to `survey`. */
int survey_contents(struct survey *survey, struct store *store);
void survey_free(struct survey *survey);

#endif
