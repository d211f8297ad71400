#include "hunt/save.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "config/append.h"
#include "config/source.h"
#include "config/template.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

/* A program may refuse such an input, but may not crash on it. */
#define TOLERANCE " || test $? -lt 126 -o $? -gt 192"

enum { NAME_BYTES_MAX = 40 };

/* With the job's variables put in, and the size that it was hunted at. */
static char *bind(const char *template, const struct job *job)
{
    struct strlist variables = {0};
    const struct size_list *sizes = &job->definition->sizes;
    strlist_add_list(&variables, &job->variables);
    if (sizes->count)
        strlist_take(&variables, xformat("size=%" PRId64, sizes->items[0]));
    char *bound = template_bind(template ? template : "", &variables);
    strlist_free(&variables);
    return bound;
}

bool job_is_hunted_with(const struct job *job, const struct job *other)
{
    char *texts[] = {bind(job->definition->command, job), bind(other->definition->command, other),
                     bind(job->definition->build, job), bind(other->definition->build, other)};
    struct strlist env[2] = {0};
    job_list_env(&env[0], job, "", NULL);
    job_list_env(&env[1], other, "", NULL);
    const char *rest = text_after(texts[0], texts[1]);
    bool is_same =
        rest && (!*rest || text_equal(rest, TOLERANCE)) && text_equal(texts[2], texts[3]) &&
        env[0].count == env[1].count &&
        (job->definition == other->definition || job->definition->part_count) &&
        (job->definition != other->definition || text_equal(job->full_name, other->full_name));
    for (size_t i = 0; is_same && i < env[0].count; i++)
        is_same = text_equal(env[0].items[i], env[1].items[i]);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    strlist_free(&env[0]);
    strlist_free(&env[1]);
    return is_same;
}

/* Takes `text`. */
static void add_text_entry(struct strlist *entries, const char *key, char *text)
{
    struct buffer line = {0};
    buffer_printf(&line, "%s: ", key);
    json_text(&(struct json){&line}, NULL, text);
    strlist_take(entries, buffer_detach(&line));
    free(text);
}

static void add_matrix(struct strlist *entries, const struct finding *finding,
                       const struct job *job)
{
    struct buffer line = {0};
    buffer_add_text(&line, "matrix: {size: [");
    for (size_t i = 0; i < finding->watched_sizes.count; i++)
        buffer_printf(&line, "%s%" PRId64, i ? ", " : "", finding->watched_sizes.items[i]);
    buffer_add_char(&line, ']');
    /* The commands have the variables put in, but the env may use them too. */
    for (size_t i = 0; i < job->variables.count && job->definition->env.count; i++) {
        const char *value = strchr(job->variables.items[i], '=');
        buffer_printf(&line, ", %.*s: ", (int)(value - job->variables.items[i]),
                      job->variables.items[i]);
        json_text(&(struct json){&line}, NULL, value + 1);
    }
    buffer_add_char(&line, '}');
    strlist_take(entries, buffer_detach(&line));
}

static void list_entries(struct strlist *entries, const struct finding *finding,
                         const struct job *job, const struct config *config)
{
    const struct config_job *definition = job->definition;
    char *command = bind(definition->command, job), *pattern = pattern_text(&finding->pattern);
    const bool may_refuse = finding->exit_code || finding->kind == FINDING_STACK;
    add_text_entry(entries, "command",
                   xformat("%s%s", command,
                           may_refuse && !text_ends_with(command, TOLERANCE) ? TOLERANCE : ""));
    char *build = bind(definition->build, job);
    if (!text_equal(build, config->build))
        add_text_entry(entries, "build", xstrdup(build));
    if (definition->setup)
        add_text_entry(entries, "setup", bind(definition->setup, job));
    if (definition->env.count) {
        struct buffer line = {0};
        buffer_add_text(&line, "env: ");
        json_pairs(&(struct json){&line}, NULL, &definition->env);
        strlist_take(entries, buffer_detach(&line));
    }
    strlist_take(entries, xformat("input: %s", pattern));
    add_matrix(entries, finding, job);
    strlist_add(entries, "collectors: instructions");
    strlist_add(entries, "check: {rules: [{metric: instructions, class: linearithmic}]}");
    free(build);
    free(pattern);
    free(command);
}

/* A finding is watched already if a job with its command has its pattern. */
static const char *find_watcher(const struct finding *finding, const struct job *job,
                                const struct config *config)
{
    char *pattern = pattern_text(&finding->pattern), *command = bind(job->definition->command, job);
    const char *name = NULL;
    for (const struct config_job *other = config->jobs; other < config->jobs + config->job_count;
         other++)
        if (other != job->definition && text_equal(other->input, pattern) && other->command &&
            text_after(other->command, command))
            name = other->name;
    free(command);
    free(pattern);
    return name;
}

static char *name_job(const struct finding *finding, const struct job *job,
                      const struct config *config)
{
    struct buffer name = {0};
    const char *function = finding->place.function ? finding->place.function : "growth";
    buffer_printf(&name, "%s-", job->definition->name);
    for (size_t i = 0; function[i] && !strchr("(<", function[i]) && i < NAME_BYTES_MAX; i++)
        if (isalnum((unsigned char)function[i]) || function[i] == '_' ||
            name.data[name.length - 1] != '-')
            buffer_add_char(&name, (char)(isalnum((unsigned char)function[i]) || function[i] == '_'
                                              ? function[i]
                                              : '-'));
    const size_t length = name.length;
    for (size_t i = 0, number = 2; i < config->job_count; i++) {
        if (text_equal(config->jobs[i].name, name.data)) {
            buffer_resize(&name, length);
            buffer_printf(&name, "-%zu", number++);
            i = SIZE_MAX;
        }
    }
    return buffer_detach(&name);
}

static int save(struct finding *finding, const struct job *job, struct buffer *text,
                const char *shown_path)
{
    struct config config;
    struct strlist entries = {0};
    int result = config_parse(&config, buffer_text(text), text->length, shown_path);
    if (result == 0 && !(finding->saved_job = xstrdup(find_watcher(finding, job, &config)))) {
        char *name = name_job(finding, job, &config);
        list_entries(&entries, finding, job, &config);
        if ((result = config_append_job(text, shown_path, name, &entries)) == 0)
            finding->saved_job = xstrdup(name);
        free(name);
    }
    strlist_free(&entries);
    config_free(&config);
    return result;
}

/* The file is read again, as it may have been edited during the hunt. A link to it stays one. */
int findings_save(struct findings *findings, const struct config *config, const char *path)
{
    struct buffer text = {0};
    struct stat status;
    char *target = realpath(path, NULL);
    int result = target && stat(target, &status) == 0
                     ? file_read(&text, target, SOURCE_BYTES_MAX)
                     : error_set_errno("cannot read %s", config->path);
    const size_t length = text.length;
    for (size_t i = 0; i < findings->count && !result; i++)
        if (finding_is_fault_of_growth(&findings->items[i]) && !findings->items[i].is_in_base)
            result = save(&findings->items[i], findings->job, &text, config->path);
    if (target && text.length != length &&
        file_replace(target, text.data, text.length, status.st_mode & 0777) < 0)
        result = ERROR_FAILED;
    buffer_free(&text);
    free(target);
    return result;
}
