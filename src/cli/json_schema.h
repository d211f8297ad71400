/* The config's JSON Schema (draft 7), made from the tables of its keys and of plug-ins' options. */
#ifndef PERF_CLI_JSON_SCHEMA_H
#define PERF_CLI_JSON_SCHEMA_H

#include "util/buffer.h"

void json_schema_add(struct buffer *out);

#endif
