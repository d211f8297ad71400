#include "run/job.h"

#include <stdlib.h>

#include "config/template.h"
#include "run/test_jobs.h"
#include "util/error.h"
#include "util/number.h"

static const struct plugin *require_plugin(const struct config *config,
                                           const struct registry *registry, enum plugin_kind kind,
                                           const struct config_plugin *named)
{
    const struct plugin *plugin = plugin_require(registry, kind, named->name);
    if (!plugin)
        error_record_prefix("%s:%zu", config->path, named->line);
    return plugin;
}

static int read_pipeline(struct pipeline *out, const struct config *config,
                         const struct config_job *definition, const struct registry *registry)
{
    if (!definition->postprocessors.is_given)
        pipeline_init_default(out, registry);
    for (size_t i = 0; i < definition->postprocessors.count; i++) {
        const struct config_plugin *named = &definition->postprocessors.items[i];
        const struct plugin *plugin = require_plugin(config, registry, PLUGIN_POSTPROCESSOR, named);
        if (!plugin)
            return ERROR_FAILED;
        struct options *const targets[] = {pipeline_add(out, plugin)};
        if (config_apply_options(targets, COUNT_OF(targets), config, named) < 0)
            return ERROR_FAILED;
    }
    return 0;
}

static size_t count_combinations(const struct config_job *definition)
{
    size_t count = 1;
    for (size_t i = 0; i < definition->variable_count; i++)
        count *= definition->variables[i].values.count;
    return count;
}

/* The last variable changes fastest, as in nested loops. */
static void name_combination(struct job *job, size_t combination)
{
    const struct config_job *definition = job->definition;
    size_t stride = count_combinations(definition);
    for (size_t i = 0; i < definition->variable_count; i++) {
        const struct config_variable *variable = &definition->variables[i];
        stride /= variable->values.count;
        strlist_take(
            &job->variables,
            xformat("%s=%s", variable->name,
                    variable->values.items[combination / stride % variable->values.count]));
    }
    char *variables = strlist_join(&job->variables, ",");
    job->full_name =
        *variables ? xformat("%s[%s]", definition->name, variables) : xstrdup(definition->name);
    free(variables);
}

int job_check_options(const struct job *job)
{
    const struct collector *collector = job->collector;
    if (!collector->check_options || collector->check_options(job->options.values) == 0)
        return 0;
    return job->origin ? error_prefix("%s", job->origin) : ERROR_FAILED;
}

static int add_job(struct job_list *list, const struct config *config, size_t index,
                   size_t combination, const struct config_plugin *named,
                   const struct registry *registry)
{
    const struct plugin *plugin = require_plugin(config, registry, PLUGIN_COLLECTOR, named);
    if (!plugin)
        return ERROR_FAILED;
    const struct config_job *definition = &config->jobs[index];
    if (!definition->command && !((const struct collector *)plugin)->needs_no_command)
        return error_set("%s:%zu: job '%s' has no 'command', which the %s collector needs; add "
                         "one, indented under the job's name",
                         config->path, definition->line, definition->name, plugin->name);
    struct job *job = ARRAY_PUSH(list->items, list->count, list->capacity);
    job->definition = definition;
    job->pipeline = &list->pipelines[index];
    job->rules = &list->rule_sets[index];
    job->collector = (const struct collector *)plugin;
    job->origin = named->line ? xformat("%s:%zu", config->path, named->line) : NULL;
    name_combination(job, combination);
    options_init(&job->options, plugin->options);
    options_init(&job->repeat, &repeat_settings_table);
    options_init(&job->gate, &gate_settings_table);
    struct options *const gate[] = {&job->gate};
    if (job->definition->check.count &&
        config_apply_options(gate, COUNT_OF(gate), config, job->definition->check.items) < 0)
        return ERROR_FAILED;
    struct options *const targets[] = {&job->options, &job->repeat};
    if (config_apply_options(targets, COUNT_OF(targets), config, named) < 0)
        return ERROR_FAILED;
    /* A job from the command line has yet to get its options. */
    return job->origin ? job_check_options(job) : 0;
}

static int add_jobs(struct job_list *list, const struct config *config, size_t index,
                    const struct registry *registry)
{
    const struct config_job *definition = &config->jobs[index];
    char default_name[] = "time";
    const struct config_plugin fallback = {.name = default_name, .line = definition->line};
    const bool has_own = definition->collectors.count > 0;
    const struct config_plugin *collectors = has_own ? definition->collectors.items : &fallback;
    const size_t collector_count = has_own ? definition->collectors.count : 1;
    int result = read_pipeline(&list->pipelines[index], config, definition, registry);
    if (result == 0)
        result = rule_set_read(&list->rule_sets[index], config, definition);
    for (size_t combination = 0; combination < count_combinations(definition); combination++)
        for (size_t i = 0; i < collector_count && !result; i++)
            result = add_job(list, config, index, combination, &collectors[i], registry);
    if (result == 0) {
        const struct gate_settings *gate = list->items[list->count - 1].gate.values;
        list->rule_sets[index].threshold = gate->threshold;
    }
    return result;
}

int job_list_expand(struct job_list *out, const struct config *config,
                    const struct registry *registry)
{
    int result = 0;
    *out = (struct job_list){.pipelines = xcalloc(config->job_count, sizeof(struct pipeline)),
                             .rule_sets = xcalloc(config->job_count, sizeof(struct rule_set)),
                             .pipeline_count = config->job_count};
    for (size_t i = 0; i < config->job_count && !result; i++)
        result = add_jobs(out, config, i, registry);
    return result;
}

void job_list_free(struct job_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].full_name);
        free(list->items[i].origin);
        strlist_free(&list->items[i].variables);
        options_free(&list->items[i].options);
        options_free(&list->items[i].repeat);
        options_free(&list->items[i].gate);
    }
    for (size_t i = 0; i < list->pipeline_count; i++) {
        pipeline_free(&list->pipelines[i]);
        rule_set_free(&list->rule_sets[i]);
    }
    free(list->rule_sets);
    free(list->items);
    free(list->pipelines);
    *list = (struct job_list){0};
}

void job_borrow(struct job *out, const struct job *job, const struct plugin *collector)
{
    *out = *job;
    out->collector = (const struct collector *)collector;
    out->origin = NULL;
    options_init(&out->options, collector->options);
    options_init(&out->repeat, &repeat_settings_table);
}

void job_return(struct job *job)
{
    options_free(&job->options);
    options_free(&job->repeat);
}

static void list_own_variables(struct strlist *out, const struct job *job, const char *root,
                               const int64_t *size)
{
    strlist_add_list(out, &job->variables);
    strlist_take(out, xformat("root=%s", root));
    if (size)
        strlist_take(out, xformat("size=%lld", (long long)*size));
}

void job_list_env(struct strlist *out, const struct job *job, const char *root, const int64_t *size)
{
    struct strlist variables = {0};
    list_own_variables(&variables, job, root, size);
    for (size_t i = 0; i < job->definition->env.count; i++)
        strlist_take(out, template_expand(job->definition->env.items[i], &variables));
    strlist_free(&variables);
}

void job_list_variables(struct strlist *out, const struct job *job, const char *root,
                        const int64_t *size)
{
    job_list_env(out, job, root, size);
    list_own_variables(out, job, root, size);
}

int64_t job_timeout_ns(const struct job *job)
{
    return job->definition->timeout_ns ? job->definition->timeout_ns : JOB_DEFAULT_TIMEOUT_NS;
}

void job_gate(struct options *out, const struct job *job, const struct options *overrides)
{
    options_init(out, &gate_settings_table);
    if (job)
        options_override(out, &job->gate);
    if (overrides)
        options_override(out, overrides);
}

void job_find_strictness(struct strictness *old, struct strictness *new, const struct job *job,
                         const struct series *series)
{
    struct series renamed = *series;
    if (strcmp(series->name, job->definition->name) == 0)
        renamed.name = job->former->definition->name;
    *old = (struct strictness){series->traits, job->former->gate.values};
    *new = (struct strictness){series->traits, job->gate.values};
    old->traits.ruling = rule_set_find(job->former->rules, &renamed);
    new->traits.ruling = rule_set_find(job->rules, series);
}

void job_mark(struct profile *profile, const struct job *job)
{
    rule_set_mark(profile, job->rules);
    for (size_t i = 0; job->former && i < profile->series_count; i++) {
        struct strictness old, new;
        job_find_strictness(&old, &new, job, &profile->series[i]);
        profile->series[i].traits.ruling = stricter_join(&old, &new);
    }
}

const struct job *job_list_find(const struct job_list *list, const char *full_name)
{
    for (size_t i = 0; list && i < list->count; i++)
        if (job_covers(&list->items[i], full_name))
            return &list->items[i];
    return NULL;
}

static char *bind_command(const char *command, const struct job *job)
{
    return command ? template_bind(command, &job->variables) : NULL;
}

struct method job_method(const struct job *job)
{
    const struct collector *collector = job->collector;
    return collector->choose_method
               ? collector->choose_method(job->options.values, job->definition->build != NULL)
               : (struct method){.repeat = collector->repeat};
}

void job_describe(struct profile_header *header, const struct job *job, const char *machine)
{
    const struct config_job *definition = job->definition;
    header->job = xstrdup(job->full_name);
    header->command = bind_command(definition->command, job);
    header->build = bind_command(definition->build, job);
    header->setup = bind_command(definition->setup, job);
    header->input = xstrdup(definition->input);
    header->collector = xstrdup(job->collector->about.name);
    header->method = xstrdup(job_method(job).name);
    header->machine = xstrdup(machine);
    header->is_one_off = definition->is_one_off;
    strlist_add_list(&header->env, &definition->env);
    strlist_add_list(&header->variables, &job->variables);

    options_describe(&header->options, &job->options);
    options_describe(&header->options, &job->repeat);
    struct buffer sizes = {0};
    for (size_t i = 0; i < definition->sizes.count; i++)
        buffer_printf(&sizes, "%s%lld", i ? "," : "size=", (long long)definition->sizes.items[i]);
    if (sizes.length)
        strlist_take(&header->options, buffer_detach(&sizes));
    if (definition->timeout_ns)
        strlist_take(
            &header->options,
            xformat("timeout=%ss", number_exact((double)definition->timeout_ns / 1e9).text));
}

static uint64_t key_with_method(const struct job *job, const char *machine, const char *method)
{
    struct profile_header header = {0};
    job_describe(&header, job, machine);
    if (method)
        replace_string(&header.method, method);
    const uint64_t key = profile_key(&header);
    profile_header_free(&header);
    return key;
}

uint64_t job_key(const struct job *job, const char *machine)
{
    return key_with_method(job, machine, NULL);
}

uint64_t job_fallback_key(const struct job *job, const char *machine)
{
    return key_with_method(job, machine, job_method(job).fallback);
}

const struct profile *job_find_stored(const struct catalog *catalog, const struct job *job,
                                      const char *machine)
{
    const struct profile *stored = catalog_find(catalog, job_key(job, machine));
    return stored ? stored : catalog_find(catalog, job_fallback_key(job, machine));
}
