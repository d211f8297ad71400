#include "hunt/builds.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "config/template.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

enum { SAMPLES_MAX = 256, SAMPLE_BYTES_MAX = 1 << 16, SAMPLE_END_BYTES = 1 << 12 };
enum { GIVEN_SIZE = 3, PROBED_SAMPLES = 2 };

static int add_sample(struct builds *builds, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set_errno("cannot read %s", path);
    char *bytes = xmalloc(SAMPLE_BYTES_MAX);
    size_t length = fread(bytes, 1, SAMPLE_BYTES_MAX, file);
    /* A longer one keeps its end, which closes what its start opened. */
    if (length == SAMPLE_BYTES_MAX && fseek(file, -SAMPLE_END_BYTES, SEEK_END) == 0) {
        length -= SAMPLE_END_BYTES;
        length += fread(bytes + length, 1, SAMPLE_END_BYTES, file);
    }
    fclose(file);
    if (length)
        pattern_add_bytes(pattern_list_add(&builds->samples), bytes, length);
    if (length && !builds->suffix)
        builds->suffix = xstrdup(strrchr(path_base(path), '.'));
    free(bytes);
    return 0;
}

static int add_input(struct builds *builds, const struct measurement *measurement,
                     const struct strlist *variables)
{
    const struct config_job *definition = builds->job->definition;
    const char *folder = measurement->collection.folder;
    struct buffer bytes = {0};
    char *name = NULL;
    int result = 0;
    if (definition->part_count) {
        result = config_make_pattern(&builds->given, definition, variables, folder, GIVEN_SIZE);
        pattern_write(&bytes, &builds->given, result ? 0 : GIVEN_SIZE);
        if (bytes.length)
            pattern_add_bytes(pattern_list_add(&builds->samples), bytes.data,
                              bytes.length < SAMPLE_BYTES_MAX ? bytes.length : SAMPLE_BYTES_MAX);
    } else if ((result = measurement_find_input(&name, measurement, 0)) == 0 && name) {
        char *path = path_join(folder, name);
        result = add_sample(builds, path);
        free(path);
    }
    buffer_free(&bytes);
    free(name);
    return result;
}

/* Samples that are not committed are as good, so the user's own folder is tried next. */
static int add_matches(struct builds *builds, const struct measurement *measurement,
                       const char *wanted)
{
    const char *const folders[] = {measurement->collection.folder, measurement->context->root};
    glob_t found = {0};
    for (size_t i = 0; i < COUNT_OF(folders) && !found.gl_pathc; i++) {
        struct buffer escaped = {0};
        for (const char *at = folders[i]; *at; at++)
            buffer_printf(&escaped, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
        char *path = path_join(buffer_text(&escaped), wanted);
        glob(path, 0, NULL, &found);
        free(path);
        buffer_free(&escaped);
    }
    int result =
        found.gl_pathc ? 0 : error_set("no file matches '%s' in its 'hunt.samples'", wanted);
    for (size_t i = 0; i < found.gl_pathc && builds->samples.count < SAMPLES_MAX && !result; i++)
        result = add_sample(builds, found.gl_pathv[i]);
    globfree(&found);
    return result;
}

static int find_samples(struct builds *builds, const struct measurement *measurement)
{
    const struct config_job *definition = builds->job->definition;
    struct strlist variables = {0};
    job_list_variables(&variables, builds->job, measurement->context->root,
                       definition->sizes.count ? definition->sizes.items : NULL);
    int result = add_input(builds, measurement, &variables);
    for (size_t i = 0; i < definition->samples.count && !result; i++) {
        char *wanted = template_expand(definition->samples.items[i], &variables);
        result = add_matches(builds, measurement, wanted);
        free(wanted);
    }
    strlist_free(&variables);
    return result;
}

static int open_pool(struct builds *builds, enum build_kind kind)
{
    static const char text[] = "An input, 1 + 2 = (3) [\"four\"]\n<five> {six: 7.8}\n\nnine\n";
    struct build *build = &builds->items[kind];
    struct pattern_list probes = {0};
    for (size_t i = 0; i < builds->samples.count && i < PROBED_SAMPLES; i++)
        pattern_copy(pattern_list_add(&probes), &builds->samples.items[i]);
    pattern_add_bytes(pattern_list_add(&probes), text, strlen(text));
    pattern_list_add(&probes);
    const int result = pool_open(&build->pool, &build->measurement, kind != BUILD_PLAIN,
                                 probes.items, probes.count, builds->suffix ? builds->suffix : "");
    pattern_list_free(&probes);
    return result;
}

static int refuse_failure(const struct outcome *outcome, const struct workspaces *workspaces)
{
    if (outcome->kind == OUTCOME_OK)
        return 0;
    return error_set("at %s, %s%s%s", workspaces->target->label, outcome->reason,
                     outcome->output ? "\n" : "", outcome->output ? outcome->output : "");
}

static int open_build(struct builds *builds, enum build_kind kind)
{
    struct build *build = &builds->items[kind];
    struct workspaces *workspaces = kind == BUILD_BASE ? builds->base : builds->own;
    const struct workspace *workspace = NULL;
    job_borrow(&build->job, builds->job,
               plugin_find(builds->registry, PLUGIN_COLLECTOR,
                           kind == BUILD_PLAIN ? "time" : "instructions"));
    int result = workspaces_renew(&workspace, workspaces, &build->job);
    if (result < 0 || (result = refuse_failure(&workspace->outcome, workspaces)) < 0 ||
        (result = measurement_begin(&build->measurement, &build->profile, workspaces->context,
                                    &build->job, workspace->folder)) < 0)
        return result;
    build->is_begun = true;
    if ((result = measurement_set_up(&build->measurement, 0)) < 0 ||
        (result = refuse_failure(&build->profile.outcome, workspaces)) < 0 ||
        (kind == BUILD_COUNTED && (result = find_samples(builds, &build->measurement)) < 0))
        return result;
    return open_pool(builds, kind);
}

int builds_find_pool(struct pool **out, struct builds *builds, enum build_kind kind)
{
    struct build *build = &builds->items[kind];
    *out = kind == BUILD_BASE && !builds->base ? NULL : &build->pool;
    if (!*out || build->is_open)
        return 0;
    const int64_t start = clock_steady_ns();
    const int result = open_build(builds, kind);
    const int64_t building_ns = clock_steady_ns() - start;
    struct pool *counted = &builds->items[BUILD_COUNTED].pool;
    builds->building_ns += building_ns;
    counted->deadline_ns += counted->deadline_ns ? building_ns : 0;
    build->is_open = result == 0;
    return result;
}

void builds_free(struct builds *builds)
{
    for (struct build *build = builds->items; build < builds->items + BUILD_KINDS; build++) {
        pool_close(&build->pool);
        if (build->is_begun)
            measurement_end(&build->measurement, 0);
        profile_free(&build->profile);
        job_return(&build->job);
    }
    pattern_list_free(&builds->samples);
    pattern_free(&builds->given);
    free(builds->suffix);
}
