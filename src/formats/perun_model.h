/* The models in a profile of Perun, and the series that they belong to. */
#ifndef PERF_FORMATS_PERUN_MODEL_H
#define PERF_FORMATS_PERUN_MODEL_H

#include "formats/json_file.h"
#include "profile/profile.h"

/* Where the models of a uid belong. */
struct perun_owner {
    size_t series;
    double factor; /* from the file's unit to the series' */
};

struct perun_owners {
    struct names uids;
    struct perun_owner *items; /* one for each of `uids` */
    size_t capacity;
};

/* A uid or a frame is a name, or a place in the source. */
NEVER_NULL const char *perun_function_of(const cJSON *place);

/* A uid keeps its first owner. */
void perun_owners_add(struct perun_owners *owners, const char *uid, struct perun_owner owner);
void perun_owners_free(struct perun_owners *owners);

/* Adds the document's models to their owners. One that has no counterpart here is left out. */
void perun_models_read(struct profile *profile, const struct perun_owners *owners,
                       const cJSON *root);

#endif
