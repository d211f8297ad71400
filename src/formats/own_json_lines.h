/* The line table in our own JSON: its sizes and names, and each line's costs. */
#ifndef PERF_FORMATS_OWN_JSON_LINES_H
#define PERF_FORMATS_OWN_JSON_LINES_H

#include "formats/json_file.h"
#include "profile/profile.h"
#include "util/json.h"

void own_json_write_lines(struct json *json, const char *key, const struct line_table *table);
/* The profile's call tree must have been read. */
int own_json_read_lines(struct profile *profile, const struct json_file *file, const cJSON *object);

#endif
