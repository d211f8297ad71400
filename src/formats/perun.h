/*
 * Perun's profiles, as docs/perun.md describes them. perun.c reads both layouts, and
 * perun_write.c writes the new one.
 */
#ifndef PERF_FORMATS_PERUN_H
#define PERF_FORMATS_PERUN_H

#include "formats/format.h"

#define PERUN_SIZE_KEY "structure-unit-size"
/* The subtype of the resources that we write for a call tree. They belong to no series. */
#define PERUN_PATH_SUBTYPE "call path"

enum { PERUN_UNITS_MAX = 1024 };

extern const struct format perun_format;

int perun_write(struct buffer *out, const struct profile_list *profiles);

#endif
