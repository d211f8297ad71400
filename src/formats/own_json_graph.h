/* The task graph in our own JSON: its sites, and a short text for each vertex. */
#ifndef PERF_FORMATS_OWN_JSON_GRAPH_H
#define PERF_FORMATS_OWN_JSON_GRAPH_H

#include "formats/json_file.h"
#include "profile/task_graph.h"
#include "util/json.h"

void own_json_write_graph(struct json *json, const char *key, const struct task_graph *graph);
int own_json_read_graph(struct task_graph **out, const struct json_file *file, const cJSON *object);

#endif
