/*
 * Perun's profiles; see docs/existing-benchmarks.md. perun.c reads both layouts, perun_model.c
 * their models, perun_write.c writes the new one, and perun_store.c finds the profiles in a .perun
 * folder.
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

bool perun_is_commit_id(const char *text);

/* Whether `path` is a folder with Perun's objects. */
bool perun_store_is_at(const char *path);
/* Adds the registered profiles, each with its commit. Those that are broken give warnings. */
int perun_store_read(struct profile_list *out, const char *path,
                     const struct format_options *options);

#endif
