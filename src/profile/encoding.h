/*
 * A profile as a blob: one line of JSON, then its columns under zstd. docs/store.md has the
 * layout. A postprocessed profile leaves out the samples that its parent already holds.
 */
#ifndef PERF_PROFILE_ENCODING_H
#define PERF_PROFILE_ENCODING_H

#include "profile/profile.h"

/* `parent` may be NULL. */
int profile_encode(struct buffer *out, const struct profile *profile, const struct profile *parent);

/* Only the header, the outcome and the warnings. Free `out` whatever the result. */
int profile_decode_header(struct profile *out, const void *blob, size_t length);
/* `parent` is the profile that the header names, or NULL. Free `out` whatever the result. */
int profile_decode(struct profile *out, const void *blob, size_t length,
                   const struct profile *parent);

#endif
