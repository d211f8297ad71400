#include "store/gc.h"
#include "cli/command.h"
#include "cli/project.h"

static int run_gc(struct invocation *invocation)
{
    struct project project;
    struct gc_report report;
    int result = project_find(&project, NULL);
    result = result ? result : project_open_store(&project);
    result = result ? result : gc_pack(&report, project.store, GC_FULL);
    if (!result && invocation->output.is_json) {
        json_open_object(&invocation->output.json, NULL);
        json_int(&invocation->output.json, "bytes_before", (int64_t)report.bytes_before);
        json_int(&invocation->output.json, "bytes_after", (int64_t)report.bytes_after);
        json_close_object(&invocation->output.json);
    }
    project_free(&project);
    return result;
}

const struct command gc_command = {
    .name = "gc",
    .usage = "[OPTIONS]",
    .summary = "pack the store, and trim what is no longer used",
    .description = "Packs the store.\n",
    .run = run_gc,
};
