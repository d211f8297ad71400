#include "plugin/postprocessor.h"

#include <stdlib.h>

#include "util/error.h"

struct options *pipeline_add(struct pipeline *pipeline, const struct plugin *postprocessor)
{
    struct pipeline_step *step = ARRAY_PUSH(pipeline->steps, pipeline->count, pipeline->capacity);
    step->postprocessor = (const struct postprocessor *)postprocessor;
    options_init(&step->options, postprocessor->options);
    return &step->options;
}

void pipeline_init_default(struct pipeline *pipeline, const struct registry *registry)
{
    *pipeline = (struct pipeline){.needs_sizes = true};
    const struct plugin *regression = plugin_find(registry, PLUGIN_POSTPROCESSOR, "regression");
    if (regression)
        pipeline_add(pipeline, regression);
}

void pipeline_describe(struct strlist *steps, const struct pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->count; i++) {
        struct strlist words = {0};
        strlist_add(&words, pipeline->steps[i].postprocessor->about.name);
        options_describe(&words, &pipeline->steps[i].options);
        strlist_take(steps, strlist_join(&words, " "));
        strlist_free(&words);
    }
}

bool pipeline_affects(const struct pipeline *pipeline, const struct profile *profile)
{
    if (profile->outcome.kind != OUTCOME_OK && !profile->series_count)
        return false;
    return pipeline->count && (!pipeline->needs_sizes || profile_has_sizes(profile));
}

int pipeline_apply(struct profile *profile, const struct pipeline *pipeline)
{
    if (!pipeline_affects(pipeline, profile))
        return 0;
    for (size_t i = 0; i < pipeline->count; i++) {
        const struct pipeline_step *step = &pipeline->steps[i];
        if (step->postprocessor->apply(profile, step->options.values) < 0)
            return error_prefix("%s", step->postprocessor->about.name);
    }
    pipeline_describe(&profile->header.postprocessors, pipeline);
    return 0;
}

void pipeline_free(struct pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->count; i++)
        options_free(&pipeline->steps[i].options);
    free(pipeline->steps);
    *pipeline = (struct pipeline){0};
}
