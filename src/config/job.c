/* The keys of one job. */
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "config/scan.h"
#include "config/schema.h"
#include "config/template.h"
#include "util/number.h"
#include "util/text.h"

static int read_env(struct reading *reading, const struct node *env)
{
    if (env->kind != NODE_MAP && !node_is_null(env))
        return node_mismatch(env, "env", "a map such as {NAME: value}");
    for (size_t i = 0; i < env->count; i++) {
        const struct node *key = env->entries[i].key;
        if (!scan_is_name(key->text))
            return node_error(key,
                              "'%s' in 'env' is not a name of letters, digits and _; "
                              "write NAME: value",
                              key->text);
        if (text_equal(key->text, "root") || text_equal(key->text, "size"))
            return node_error(key, "'%s' in 'env' is reserved; choose another name", key->text);
        names_intern(&reading->variables, key->text);
    }
    for (size_t i = 0; i < env->count; i++) {
        const char *name = env->entries[i].key->text;
        const struct node *value = env->entries[i].value;
        if (value->kind != NODE_TEXT)
            return node_mismatch(value, name, "one value");
        if (schema_check_plain(reading, value, name) < 0)
            return ERROR_FAILED;
        strlist_take(&reading->job->env, xformat("%s=%s", name, value->text));
    }
    return 0;
}

static int read_checked(char **out, const struct reading *reading, const struct node *value,
                        const char *key)
{
    if (schema_read_command(out, value, key) < 0)
        return ERROR_FAILED;
    return schema_check_command(reading, value, key);
}

static int read_command(struct reading *reading, const struct node *value)
{
    if (read_checked(&reading->job->command, reading, value, "command") < 0)
        return ERROR_FAILED;
    return reading->job->command ? 0 : node_error(value, "'command' is empty; say what to run");
}

static int read_build(struct reading *reading, const struct node *value)
{
    return read_checked(&reading->job->build, reading, value, "build");
}

static int read_setup(struct reading *reading, const struct node *value)
{
    return read_checked(&reading->job->setup, reading, value, "setup");
}

static int read_timeout(struct reading *reading, const struct node *value)
{
    int64_t *timeout = &reading->job->timeout_ns;
    if (node_is_null(value) || (number_parse_duration(timeout, value->text) && *timeout > 0))
        return 0;
    return node_mismatch(value, "timeout", "a duration above zero, such as 500ms, 30s or 2m");
}

static int read_flag(bool *out, const struct node *value, const char *key)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(words[i], value->text) == 0) {
            *out = i % 2;
            return 0;
        }
    }
    return node_mismatch(value, key, "true or false");
}

static int read_hook(struct reading *reading, const struct node *value)
{
    return read_flag(&reading->job->runs_in_hook, value, "hook");
}

static int read_pairs(struct reading *reading, const struct node *value)
{
    return read_flag(&reading->job->is_paired, value, "pairs");
}

static int read_paths(struct reading *reading, const struct node *value)
{
    for (size_t i = 0; !node_is_null(value) && i < node_item_count(value); i++) {
        const struct node *item = node_item(value, i);
        if (item->kind != NODE_TEXT || node_is_null(item) || strchr(item->text, '\n'))
            return node_mismatch(item, "paths", "a path or a list of paths, such as [src, '*.h']");
        const char *path = item->text + (*item->text == '!');
        if (!*path || *path == '/' || strpbrk(path, "$\\"))
            return node_mismatch(item, "paths",
                                 "relative to the project, with / and without variables");
        size_t length = strlen(item->text);
        while (item->text[length - 1] == '/')
            length--;
        strlist_take(&reading->job->paths, xstrndup(item->text, length));
    }
    return 0;
}

static int read_was(struct reading *reading, const struct node *value)
{
    for (size_t i = 0; !node_is_null(value) && i < node_item_count(value); i++) {
        const struct node *item = node_item(value, i);
        if (item->kind != NODE_TEXT || node_is_null(item) || strpbrk(item->text, "[]\n"))
            return node_mismatch(item, "was", "a job's former name, or a list of them");
        strlist_add(&reading->job->former_names, item->text);
    }
    return 0;
}

static int read_since(struct reading *reading, const struct node *value)
{
    if (value->kind != NODE_TEXT || *value->text == '-' || strchr(value->text, '\n'))
        return node_mismatch(value, "since", "a tag or a commit");
    reading->job->since = node_is_null(value) ? NULL : xstrdup(value->text);
    return 0;
}

static const char *find_home(const char *key)
{
    if (text_is_one_of(key, (const char *const[]){"size", "sizes", NULL}))
        return "under a job's 'matrix', as in matrix: {size: [1000, 2000]}";
    if (text_is_one_of(key, (const char *const[]){"runs", "warmup", NULL}))
        return "under a job's collector, as in collectors: {time: {runs: 10, warmup: 1}}";
    if (text_is_one_of(key, (const char *const[]){"threshold", "budget", "rules", NULL}))
        return "under a job's 'check', as in check: {threshold: 5%, budget: 30s}";
    if (text_equal(key, "time"))
        return "under a job's 'collectors'";
    if (schema_has(&schema_range, key))
        return "in a range, as in matrix: {size: {from: 1000, to: 8000, times: 2}}";
    return schema_has(&schema_top, key) ? "at the top level, without indentation" : NULL;
}

/* The matrix and env come first, since they define the variables that the others use. */
static const struct schema_key job_keys[] = {
    {"matrix", schema_read_matrix, "variables and their values; size is the x axis", SHAPE_MATRIX},
    {"env", read_env, "environment variables to set", SHAPE_ENV},
    {"command", read_command, "the command to measure", SHAPE_COMMAND},
    {"ctest", schema_read_ctest, "in place of command: a job for each of CTest's tests",
     SHAPE_CTEST},
    {"build", read_build, "the command that builds this job; empty for none", SHAPE_COMMAND},
    {"setup", read_setup, "a command run untimed, once for each size", SHAPE_COMMAND},
    {"input", schema_read_input, "the command's standard input: a file, or a list of parts",
     SHAPE_INPUT},
    {"hunt", schema_read_hunt, "what perf hunt starts from", SHAPE_HUNT},
    {"collectors", schema_read_collectors, "what to collect, with options", SHAPE_COLLECTORS},
    {"postprocessors", schema_read_postprocessors, "what to do with each profile, in order",
     SHAPE_POSTPROCESSORS},
    {"timeout", read_timeout, "the longest that one run may take", SHAPE_DURATION},
    {"check", schema_read_check, "the thresholds, rules and time budget of perf check",
     SHAPE_CHECK},
    {"paths", read_paths, "skip the commits that touch none of these", SHAPE_PATHS},
    {"since", read_since, "skip the commits that are older than this tag", SHAPE_TEXT},
    {"was", read_was, "former names, whose history goes on here", SHAPE_COMMAND},
    {"hook", read_hook, "whether to measure the job after each commit", SHAPE_FLAG},
    {"pairs", read_pairs, "whether to run each commit in turns with an earlier one", SHAPE_FLAG},
};

const struct schema schema_job = {job_keys, COUNT_OF(job_keys), NULL, find_home};

static int check_outline(const struct entry *entry)
{
    const char *name = entry->key->text;
    if (!name[strspn(name, " ")])
        return node_error(entry->key, "a job's name cannot be empty");
    for (const char *at = name; *at;) {
        const uint32_t character = text_next_char(&at);
        if (character == '[' || character == ']' || (character >= 0x80 && character < 0xA0) ||
            (character < 0x80 && iscntrl((int)character)))
            return node_error(entry->key,
                              "a job's name cannot hold [, ] or control characters; "
                              "rename '%s'",
                              name);
    }
    if (schema_has(&schema_job, name) && !node_find(entry->value, "command"))
        return node_error(entry->key,
                          "'%s' stands where a job's name should; it belongs in a "
                          "job, indented under that name",
                          name);
    if (entry->value->kind != NODE_MAP && !node_is_null(entry->value))
        return node_mismatch(entry->value, name, "a job's keys, such as 'command: ./program'");
    return 0;
}

static bool uses_variable(const struct config_job *job, const char *name)
{
    bool uses = template_uses(job->command, name) || template_uses(job->build, name) ||
                template_uses(job->setup, name) || template_uses(job->input, name);
    for (size_t i = 0; i < job->env.count && !uses; i++)
        uses = template_uses(job->env.items[i], name);
    return uses;
}

/* A key that slipped into the matrix would otherwise pass for a variable, and do nothing. */
static int check_strays(const struct config_job *job, const struct node *matrix)
{
    for (size_t i = 0; matrix && i < matrix->count; i++) {
        const struct node *key = matrix->entries[i].key;
        const char *home = schema_has(&schema_job, key->text)
                               ? "in the job itself, indented like 'matrix'"
                               : find_home(key->text);
        if (home && !text_equal(key->text, "size") && !uses_variable(job, key->text))
            return node_error(key, "nothing uses '%s' as a variable of the matrix; it belongs %s",
                              key->text, home);
    }
    return 0;
}

int schema_read_job(struct reading *reading, const struct entry *entry)
{
    if (check_outline(entry) < 0)
        return ERROR_FAILED;
    struct config *config = reading->config;
    struct config_job *job = ARRAY_PUSH(config->jobs, config->job_count, config->job_capacity);
    *job = (struct config_job){xstrdup(entry->key->text), entry->key->line, .runs_in_hook = true,
                               .is_paired = true};
    reading->job = job;
    names_intern(&reading->variables, "root");

    char *place = xformat("in job '%s'", job->name);
    int result = schema_read(reading, &schema_job, entry->value, place);
    if (result < 0)
        goto done;
    /* A job that names collectors is checked by them, since some need no command. */
    if (!job->command && !job->collectors.count) {
        result = node_error(entry->key,
                            "job '%s' has no 'command'; add one, indented under the job's name",
                            job->name);
        goto done;
    }
    if (reading->shared_build && !node_find(entry->value, "build") &&
        (result = read_build(reading, reading->shared_build)) < 0)
        goto done;
    result = check_strays(job, node_find(entry->value, "matrix"));
done:
    free(place);
    names_free(&reading->variables);
    return result;
}

void schema_free_job(struct config_job *job)
{
    for (size_t i = 0; i < job->variable_count; i++) {
        free(job->variables[i].name);
        strlist_free(&job->variables[i].values);
    }
    free(job->variables);
    free(job->name);
    free(job->ctest_folder);
    strlist_free(&job->ctest_tests);
    free(job->command);
    free(job->build);
    free(job->setup);
    free(job->input);
    for (size_t i = 0; i < job->part_count; i++)
        free(job->parts[i].text);
    free(job->parts);
    strlist_free(&job->samples);
    strlist_free(&job->env);
    strlist_free(&job->paths);
    strlist_free(&job->former_names);
    free(job->since);
    size_list_free(&job->sizes);
    schema_free_plugins(&job->collectors);
    schema_free_plugins(&job->check);
    schema_free_plugins(&job->postprocessors);
}
