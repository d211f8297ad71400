#include "history/former_names.h"

#include <stdlib.h>

#include "config/template.h"
#include "util/hash.h"
#include "util/text.h"

static void bind_command(char **field, const char *command, const struct strlist *variables)
{
    free(*field);
    *field = command ? template_bind(command, variables) : NULL;
}

static void adopt(struct profile *profile, const struct config_job *job, const char *former)
{
    struct profile_header *header = &profile->header;
    char *full_name = xformat("%s%s", job->name, header->job + strlen(former));
    free(header->job);
    header->job = full_name;
    bind_command(&header->command, job->command, &header->variables);
    bind_command(&header->build, job->build, &header->variables);
    bind_command(&header->setup, job->setup, &header->variables);
    replace_string(&header->input, job->input);
    strlist_free(&header->env);
    strlist_add_list(&header->env, &job->env);
    for (size_t i = 0; i < profile->series_count; i++)
        if (text_equal(profile->series[i].name, former) &&
            profile->series[i].traits.scope != SCOPE_FUNCTION &&
            profile->series[i].traits.scope != SCOPE_FILE)
            replace_string(&profile->series[i].name, job->name);
    profile_reindex(profile);
}

void former_names_apply(struct profile *profile, const struct config *config)
{
    char *name = xstrndup(profile->header.job, strcspn(profile->header.job, "["));
    const struct config_job *job = config ? config_find_successor(config, name) : NULL;
    if (job && strlist_has(&job->former_names, name))
        adopt(profile, job, name);
    free(name);
}

uint64_t former_names_hash(uint64_t hash, const struct config *config)
{
    for (size_t i = 0; config && i < config->job_count; i++) {
        const struct config_job *job = &config->jobs[i];
        const char *const fields[] = {job->name, job->command, job->build, job->setup, job->input};
        if (!job->former_names.count)
            continue;
        for (size_t j = 0; j < COUNT_OF(fields); j++)
            hash = hash_text(hash, fields[j]);
        for (size_t j = 0; j < job->former_names.count; j++)
            hash = hash_text(hash, job->former_names.items[j]);
        for (size_t j = 0; j < job->env.count; j++)
            hash = hash_text(hash, job->env.items[j]);
    }
    return hash;
}
