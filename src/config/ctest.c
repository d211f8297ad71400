/* The keys under a job's `ctest`. */
#include "config/schema.h"
#include "util/text.h"

static int read_folder(struct reading *reading, const struct node *value)
{
    if (value->kind != NODE_TEXT || node_is_null(value) || !*value->text || *value->text == '/')
        return node_mismatch(value, "dir", "the folder that the build makes, such as build");
    replace_string(&reading->job->ctest_folder, value->text);
    return schema_check_plain(reading, value, "dir");
}

static int read_tests(struct reading *reading, const struct node *value)
{
    for (size_t i = 0; !node_is_null(value) && i < node_item_count(value); i++) {
        const struct node *item = node_item(value, i);
        if (item->kind != NODE_TEXT || node_is_null(item))
            return node_mismatch(item, "tests", "a glob or a list of globs, such as 'parse*'");
        strlist_add(&reading->job->ctest_tests, item->text);
    }
    return 0;
}

static const struct schema_key ctest_keys[] = {
    {"dir", read_folder, "the folder that CMake builds in (default: build)", SHAPE_TEXT},
    {"tests", read_tests, "globs for the names of the tests (default: all)", SHAPE_COMMAND},
};
const struct schema schema_ctest = {ctest_keys, COUNT_OF(ctest_keys)};

int schema_read_ctest(struct reading *reading, const struct node *value)
{
    struct config_job *job = reading->job;
    if (value->kind != NODE_MAP && !node_is_null(value))
        return node_mismatch(value, "ctest", "a map such as {dir: build, tests: 'parse*'}");
    if (job->command)
        return node_error(value, "'ctest' stands in place of 'command'; keep one of the two");
    if (names_has(&reading->variables, CONFIG_TEST_VARIABLE))
        return node_error(value, "'ctest' needs the variable '" CONFIG_TEST_VARIABLE
                                 "' for itself; rename the job's own");
    job->ctest_folder = xstrdup("build");
    if (schema_read(reading, &schema_ctest, value, "under 'ctest'") < 0)
        return ERROR_FAILED;
    struct buffer command = {0};
    buffer_add_text(&command, "ctest --test-dir ");
    for (const char *at = job->ctest_folder; *at; at++)
        buffer_printf(&command, "%s%c", strchr("'\"\\`(", *at) ? "\\" : "", *at);
    buffer_add_text(&command, " -R $" CONFIG_TEST_VARIABLE);
    job->command = buffer_detach(&command);
    return 0;
}
