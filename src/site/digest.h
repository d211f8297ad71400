/* What the site's cache keeps of a commit: the job glob, and the condensed profiles that it chose.
 */
#ifndef PERF_SITE_DIGEST_H
#define PERF_SITE_DIGEST_H

#include "profile/profile.h"
#include "util/bytes.h"

int digest_write(struct buffer *out, const char *job_glob, const struct profile_list *profiles);
/* False if it is of other jobs, or of a form that this program does not know. */
bool digest_read(struct profile_list *out, const char *job_glob, struct byte_reader digest);

#endif
