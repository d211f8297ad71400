/* The job and collector of a profile whose file does not name them. */
#ifndef PERF_FORMATS_DEFAULT_HEADER_H
#define PERF_FORMATS_DEFAULT_HEADER_H

#include "formats/format.h"

/* Fills in the job and the collector where they are NULL. */
void format_complete_header(struct profile_header *header, const struct input *input,
                            const struct format_options *options);
/* For `read_list`: adds a profile with the header that `read` is given. */
NEVER_NULL struct profile *format_add_profile(struct profile_list *out, const struct input *input,
                                              const struct format_options *options);
/* A file's name without folder and extension. */
NEVER_NULL char *format_job_name(const char *path);

#endif
