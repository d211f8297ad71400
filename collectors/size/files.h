/* Which files the size collector measures. Names are relative to the job's folder, or absolute. */
#ifndef PERF_COLLECTORS_SIZE_FILES_H
#define PERF_COLLECTORS_SIZE_FILES_H

#include "plugin/collector.h"

/* Adds the files that the patterns match, each once however many links it has. */
int size_files_match(struct strlist *names, const char *folder, const struct strlist *patterns);
/* Adds the program that the run's command names. */
int size_files_of_command(struct strlist *names, struct collection *collection,
                          const struct collector_run *run);
bool size_files_is_glob(const char *pattern);

#endif
