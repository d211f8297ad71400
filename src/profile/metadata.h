/*
 * Everything in a profile but its samples, as members of a JSON object. The store's blobs and the
 * reports for scripts share these names. Writers add members to the object that is open. Readers
 * take what is missing or of the wrong type as unknown.
 */
#ifndef PERF_PROFILE_METADATA_H
#define PERF_PROFILE_METADATA_H

#include "profile/profile.h"
#include "util/json.h"

struct cJSON;

/* The header (without the id), the outcome and the warnings. `is_terse` leaves out what is empty.
 */
void metadata_write_header(struct json *json, const struct profile *profile, bool is_terse);
int metadata_read_header(struct profile *profile, const struct cJSON *object);

/* A series' name, metric, unit, flags and growth. */
void metadata_write_series(struct json *json, const struct series *series, bool is_terse);
/* Adds the series to the profile. Returns NULL, with an error set, if it is nameless or there
 * twice. */
struct series *metadata_read_series(struct profile *profile, const struct cJSON *object);

/* A member's text, or NULL. */
const char *metadata_text(const struct cJSON *object, const char *key);
/* A member's value, or NaN. */
double metadata_number(const struct cJSON *object, const char *key);
const struct cJSON *metadata_member(const struct cJSON *object, const char *key);

#endif
