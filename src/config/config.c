#include "config/config.h"

#include <stdlib.h>

#include "config/schema.h"
#include "config/source.h"
#include "util/file.h"
#include "util/text.h"

static int read_build(struct reading *reading, const struct node *value)
{
    reading->shared_build = value;
    return schema_read_command(&reading->config->build, value, "build");
}

static int read_jobs(struct reading *reading, const struct node *jobs)
{
    if (jobs->kind != NODE_MAP && !node_is_null(jobs) && node_item_count(jobs))
        return node_mismatch(jobs, "jobs", "a map from each job's name to its keys");
    for (size_t i = 0; i < jobs->count; i++)
        if (schema_read_job(reading, &jobs->entries[i]) < 0)
            return ERROR_FAILED;
    return 0;
}

/* The project's own folder is ".", which only `keep` can take. */
static int add_path(struct names *paths, const struct node *item, const char *key)
{
    if (item->kind != NODE_TEXT || !*item->text)
        return node_mismatch(item, key, "a path or a list of paths");
    struct strlist parts = {0};
    struct buffer path = {0};
    int result = 0;
    strlist_split(&parts, item->text, strlen(item->text), '/');
    for (size_t i = 0; i < parts.count; i++)
        if (!text_equal(parts.items[i], "."))
            buffer_printf(&path, "%s%s", path.length ? "/" : "", parts.items[i]);
    if (*item->text == '/' || strlist_has(&parts, ".."))
        result = node_mismatch(item, key, "a relative path inside the project");
    else if (strlist_has(&parts, ".git") || (!path.length && !text_equal(key, "keep")))
        result = node_error(item, "'%s' cannot take '%s'; name the %s own files", key, item->text,
                            text_equal(key, "keep") ? "build's" : "benchmark's");
    else
        names_intern(paths, path.length ? path.data : ".");
    buffer_free(&path);
    strlist_free(&parts);
    return result;
}

static int read_paths(struct strlist *out, const struct node *value, const char *key)
{
    struct names paths = {0};
    int result = 0;
    for (size_t i = 0; !node_is_null(value) && i < node_item_count(value) && !result; i++)
        result = add_path(&paths, node_item(value, i), key);
    strlist_add_list(out, &paths.list);
    names_free(&paths);
    return result;
}

static int read_overlay(struct reading *reading, const struct node *value)
{
    return read_paths(&reading->config->overlay, value, "overlay");
}

static int read_keep(struct reading *reading, const struct node *value)
{
    return read_paths(&reading->config->keep, value, "keep");
}

static bool holds_anchors(const struct entry *entry)
{
    const char *key = entry->key->text;
    return *key == '.' || text_after(key, "x-") || entry->value->lends_anchor;
}

static const char *find_home(const char *key)
{
    if (schema_has(&schema_job, key))
        return "in a job, indented under 'jobs:' and the job's name";
    return schema_job.find_home(key);
}

static const struct schema_key top_keys[] = {
    {"build", read_build, "the command that builds the project, for jobs without their own",
     SHAPE_COMMAND},
    {"jobs", read_jobs, "what to measure, by name", SHAPE_JOBS},
    {"keep", read_keep, "paths that outlive the cleaning between commits", SHAPE_PATHS},
    {"overlay", read_overlay, "paths copied from your tree into every scratch checkout",
     SHAPE_PATHS},
};

const struct schema schema_top = {top_keys, COUNT_OF(top_keys), holds_anchors, find_home};

int config_parse(struct config *out, const char *bytes, size_t length, const char *shown_path)
{
    *out = (struct config){.path = xstrdup(shown_path)};
    struct reading reading = {out};
    struct tree tree;
    int result = tree_parse(&tree, bytes, length, shown_path);
    if (result < 0 || !tree.root)
        goto done;
    if (tree.root->kind != NODE_MAP)
        result = node_error(tree.root, "expected keys such as 'build: make' and 'jobs:', each "
                                       "with a space or a new line after its colon");
    else
        result = schema_read(&reading, &schema_top, tree.root, "at the top level");
done:
    tree_free(&tree);
    if (result < 0)
        config_free(out);
    return result;
}

int config_load(struct config *out, const char *path, const char *shown_path)
{
    *out = (struct config){0};
    struct buffer bytes = {0};
    int result =
        file_read_or_advise(&bytes, path, SOURCE_BYTES_MAX,
                            "move long commands into scripts, and let a matrix make the jobs");
    if (result < 0)
        goto done;
    result = config_parse(out, buffer_text(&bytes), bytes.length, shown_path);
done:
    buffer_free(&bytes);
    return result;
}

const struct config_job *config_find_successor(const struct config *config, const char *name)
{
    const struct config_job *found = NULL;
    for (size_t i = 0; i < config->job_count; i++) {
        const struct config_job *job = &config->jobs[i];
        if (text_equal(job->name, name) || (!found && strlist_has(&job->former_names, name)))
            found = job;
    }
    return found;
}

void config_free(struct config *config)
{
    for (size_t i = 0; i < config->job_count; i++)
        schema_free_job(&config->jobs[i]);
    free(config->jobs);
    free(config->path);
    free(config->build);
    strlist_free(&config->overlay);
    strlist_free(&config->keep);
    *config = (struct config){0};
}
