/* Profiles as the JSON that scripts read. */
#ifndef PERF_CLI_REPORT_JSON_H
#define PERF_CLI_REPORT_JSON_H

#include "cli/source.h"

/* One element of the "profiles" array. */
void report_profile_json(struct json *json, const struct profile *profile);
/* The "profiles" member, with only the series that `settings` (which may be NULL) ask for. */
void report_profiles_json(struct json *json, const struct source *source,
                          const struct view_settings *settings);

#endif
