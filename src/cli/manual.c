/* The build runs this command, so that what it installs follows the program's own tables. */
#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/json_schema.h"
#include "cli/man_pages.h"
#include "util/error.h"
#include "util/file.h"

static int run_manual(struct invocation *invocation)
{
    const char *folder = invocation_word(invocation, 0, NULL);
    if (!folder)
        return error_set("name the folder to write: perf manual DIR");
    if (man_pages_write(folder) < 0)
        return ERROR_FAILED;
    struct buffer schema = {0};
    json_schema_add(&schema);
    char *path = path_join(folder, "config.schema.json");
    const int result = file_write(path, schema.data, schema.length);
    free(path);
    buffer_free(&schema);
    return result;
}

const struct command manual_command = {
    .name = "manual",
    .usage = "DIR",
    .description =
        "Writes the manual pages and config.schema.json, the config's JSON Schema, to DIR.\n",
    .most_words = 1,
    .run = run_manual,
};
