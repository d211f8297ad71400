#include <unistd.h>

#include "cli/command.h"
#include "project/background.h"

static int run_worker(struct invocation *invocation)
{
    (void)invocation;
    closefrom(STDERR_FILENO + 1); /* whoever ran git may be waiting for these to close */
    return background_run(&plugin_registry);
}

const struct command worker_command = {
    .name = "worker",
    .usage = "[OPTIONS]",
    .description =
        "Measures the queued commits, packs the store if that is due, and ends. The hooks\n"
        "start it in the background, and 'perf status' shows what it does.\n",
    .run = run_worker,
};
