#include "run/measurement.h"

#include <stdlib.h>

#include "config/template.h"
#include "run/libraries.h"
#include "run/machine.h"
#include "run/test_jobs.h"
#include "run/workspace.h"
#include "util/error.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

enum {
    ATTEMPTS_MAX = 10,
    OWN_PAUSES_MAX = 2,      /* a command that alone is paused more often does it itself */
    FLOOD_BYTES = 256 << 10, /* reading less costs a run next to nothing */
};

static const int64_t *size_at(const struct job *job, size_t place)
{
    return job->definition->sizes.count ? &job->definition->sizes.items[place] : NULL;
}

int measurement_begin(struct measurement *out, struct profile *profile,
                      const struct run_context *context, const struct job *job, const char *folder)
{
    const size_t size_count = job->definition->sizes.count;
    *out = (struct measurement){
        .context = context, .job = job, .open_sizes = size_count ? size_count : 1};
    out->state = &out->own_state;
    if (folder_make_temporary(&out->scratch) < 0)
        return ERROR_FAILED;
    out->collection = (struct collection){
        .profile = profile,
        .options = job->options.values,
        .given = &job->options,
        .origin = job->origin,
        .name = job->definition->name,
        .folder = folder,
        .scratch = out->scratch,
        .was_built = job->definition->build != NULL,
        .is_in_place = !workspace_is_scratch(context, folder),
    };
    const int result = job->collector->start ? job->collector->start(&out->collection) : 0;
    if (result < 0) {
        folder_remove(out->scratch);
        replace_string(&out->scratch, NULL);
    }
    return result;
}

static void note_failure(struct measurement *measurement, size_t place, const int64_t *size)
{
    struct outcome *failure = &measurement->collection.failure;
    if (failure->kind == OUTCOME_OK)
        return;
    const bool names_size = size && !measurement->collection.failure_is_general;
    char *reason = names_size ? xformat("%s at size %lld", failure->reason, (long long)*size)
                              : xstrdup(failure->reason);
    outcome_set(&measurement->collection.profile->outcome, failure->kind, reason, failure->output);
    outcome_clear(failure);
    measurement->open_sizes = place;
    free(reason);
}

void job_state_end(struct job_state *state)
{
    keepers_end(&state->keepers);
    ctest_list_free(&state->tests);
    free(state->library_path);
    if (state->inputs)
        folder_remove(state->inputs);
    free(state->inputs);
    *state = (struct job_state){0};
}

static void offer_libraries(struct supervised_command *command,
                            const struct measurement *measurement)
{
    struct job_state *state = measurement->state;
    if (!measurement->job->definition->build)
        return;
    if (!state->library_path)
        state->library_path = libraries_find_path(command->folder, measurement->context->root);
    libraries_offer(&command->env, state->library_path);
}

/* The name has one length at all sizes, since a program's cost may depend on that. */
static int write_pattern(char **path, const struct measurement *measurement,
                         const struct strlist *variables, size_t place)
{
    struct job_state *state = measurement->state;
    if (!state->inputs && folder_make_temporary(&state->inputs) < 0)
        return ERROR_FAILED;
    *path = xformat("%s/input-%05zu", state->inputs, place);
    if (file_exists(*path))
        return 0;
    const int64_t size = size_at(measurement->job, place) ? *size_at(measurement->job, place) : 0;
    struct pattern pattern = {0};
    struct buffer bytes = {0};
    int result = config_make_pattern(&pattern, measurement->job->definition, variables,
                                     measurement->collection.folder, size);
    if (result == 0) {
        pattern_write(&bytes, &pattern, size);
        result = file_write(*path, bytes.data, bytes.length);
    }
    buffer_free(&bytes);
    pattern_free(&pattern);
    return result;
}

int measurement_find_input(char **out, const struct measurement *measurement, size_t place)
{
    const struct job *job = measurement->job;
    struct strlist variables = {0};
    int result = 0;
    *out = NULL;
    job_list_variables(&variables, job, measurement->context->root, size_at(job, place));
    if (job->definition->part_count)
        result = write_pattern(out, measurement, &variables, place);
    else if (job->definition->input)
        *out = template_expand(job->definition->input, &variables);
    strlist_free(&variables);
    return result;
}

/* An input that cannot be made, as when a commit lacks its file, is the job's failure. */
static bool find_input(char **out, struct measurement *measurement, size_t place)
{
    if (measurement_find_input(out, measurement, place) == 0)
        return true;
    outcome_set(&measurement->collection.failure, OUTCOME_FAILED, error_message(), NULL);
    return false;
}

static int plan_command(struct supervised_command *command, const struct measurement *measurement,
                        const char *text, const char *input, size_t place)
{
    const struct job *job = measurement->job;
    const char *root = measurement->context->root;
    struct strlist variables = {0};
    *command = (struct supervised_command){
        .folder = measurement->collection.folder,
        .timeout_ns = job_timeout_ns(job),
        .tick = progress_tick,
        .tick_context = measurement->context->progress,
    };
    strlist_take(&variables, xformat("input=%s", input ? input : "/dev/null"));
    job_list_variables(&variables, job, root, size_at(job, place));
    job_list_env(&command->env, job, root, size_at(job, place));
    run_context_offer_headers(&command->env);
    offer_libraries(command, measurement);
    const int result = text ? template_build_argv(&command->argv, text, &variables) : 0;
    strlist_free(&variables);
    return result;
}

static int find_test(const struct ctest_test **out, const struct measurement *measurement,
                     const struct supervised_command *command)
{
    const struct job *job = measurement->job;
    struct job_state *state = measurement->state;
    const char *name = job_test(job);
    if ((*out = ctest_list_find(&state->tests, name)))
        return 0;
    char *folder = job_ctest_folder(job, measurement->collection.folder);
    int result = ctest_list_read(&state->tests, folder);
    free(folder);
    *out = ctest_list_find(&state->tests, name);
    if (result < 0)
        result = error_prefix("cannot list the tests in %s", job->definition->ctest_folder);
    else if (!*out)
        result = name ? error_set("CTest has no test %s", name)
                      : error_set("no test in %s matches; 'ctest -N' there lists them",
                                  job->definition->ctest_folder);
    else if (!(*out)->argv.count)
        result = error_set("the build did not make the program of the test %s", name);
    else
        result = ctest_set_up(&state->tests, *out,
                              &(struct supervised_command){.env = command->env,
                                                           .timeout_ns = WORKSPACE_TIMEOUT_NS,
                                                           .keepers = &state->keepers});
    if (result < 0)
        ctest_list_free(&state->tests);
    return result;
}

int measurement_plan_run(struct supervised_command *out, const struct measurement *measurement,
                         const char *input, size_t place)
{
    const struct config_job *definition = measurement->job->definition;
    const int result = plan_command(
        out, measurement, definition->ctest_folder ? NULL : definition->command, input, place);
    out->input = xstrdup(input);
    const struct ctest_test *test = NULL;
    if (result < 0 || !definition->ctest_folder)
        return result;
    const int status = find_test(&test, measurement, out);
    if (status < 0)
        return status;
    ctest_plan(out, test, &definition->env);
    free(out->input);
    out->input = input ? path_join(measurement->collection.folder, input) : NULL;
    return 0;
}

int measurement_set_up(struct measurement *measurement, size_t place)
{
    const char *setup = measurement->job->definition->setup;
    if (!setup || place >= measurement->open_sizes)
        return 0;
    struct supervised_command command;
    struct supervised_result result = {0};
    char *input = NULL;
    const bool can_run = !template_uses(setup, "input") || find_input(&input, measurement, place);
    int status = plan_command(&command, measurement, setup, input, place);
    free(input);
    command.timeout_ns = WORKSPACE_TIMEOUT_NS;
    command.keepers = &measurement->state->keepers;
    if (can_run && !status)
        status = supervise_run(&result, &command);
    if (can_run && !status)
        outcome_set_from_result(&measurement->collection.failure, "the setup", &result);
    note_failure(measurement, place, size_at(measurement->job, place));
    supervised_result_free(&result);
    supervised_command_free(&command);
    return status;
}

struct attempt {
    size_t place;
    bool is_warmup;
    bool shows_output;
    bool may_pause_itself;
    int64_t timeout_ns; /* or 0 for the job's */
    struct supervised_trace trace;
};

static int try_run(struct measurement *measurement, struct attempt *attempt)
{
    const struct job *job = measurement->job;
    struct supervised_command command;
    const int64_t *size = size_at(job, attempt->place);
    struct strlist variables = {0};
    job_list_variables(&variables, job, measurement->context->root, size);
    const struct collector_run run = {&command, size != NULL, size ? (double)*size : 0,
                                      attempt->is_warmup, &variables};
    char *input = NULL;
    bool can_run = find_input(&input, measurement, attempt->place);
    int result = measurement_plan_run(&command, measurement, input, attempt->place);
    free(input);
    if (result == ERROR_FAILED && job->definition->ctest_folder) {
        outcome_set(&measurement->collection.failure, OUTCOME_FAILED, error_message(), NULL);
        measurement->collection.failure_is_general = true;
        can_run = false;
        result = 0;
    }
    command.is_measured = true;
    command.may_pause_itself = attempt->may_pause_itself;
    command.discards[OUTPUT_STDOUT] = !attempt->shows_output;
    command.discards[OUTPUT_STDERR] = !attempt->shows_output && measurement->state->floods_stderr;
    command.trace = &attempt->trace;
    if (attempt->timeout_ns)
        command.timeout_ns = attempt->timeout_ns;
    if (can_run && !result)
        result = job->collector->measure(&measurement->collection, &run);
    strlist_free(&variables);
    supervised_command_free(&command);
    return result;
}

static void add_output(struct outcome *failure, const char *heading, const char *text)
{
    const char *first = failure->output;
    char *output = xformat("%s%s%s%s", first ? first : "", first ? "\n" : "", heading, text);
    free(failure->output);
    failure->output = output;
}

static void merge_output(struct outcome *failure, const struct outcome *again, bool was_cut)
{
    if (again->kind != failure->kind)
        add_output(failure, "(its stdout was discarded, and it did not fail in this way again)",
                   "");
    else if (!again->output || text_equal(again->output, failure->output))
        return;
    else if (was_cut)
        add_output(failure, "(from the start of another run)\n", again->output);
    else if (failure->output && !strstr(again->output, failure->output))
        add_output(failure, "(from another run)\n", again->output);
    else
        replace_string(&failure->output, again->output);
}

/*
 * Runs a failed command once more with its output shown. That run is a collection of its own, so
 * that nothing else of it is kept. A timeout is not waited for a second time.
 */
static int recover_output(struct measurement *measurement, size_t place)
{
    struct outcome *failure = &measurement->collection.failure;
    const int64_t timeout_ns = job_timeout_ns(measurement->job);
    const bool is_cut = failure->kind == OUTCOME_TIMEOUT && timeout_ns > NS_PER_SECOND;
    struct attempt attempt = {.place = place,
                              .is_warmup = true,
                              .shows_output = true,
                              .may_pause_itself = true,
                              .timeout_ns = is_cut ? NS_PER_SECOND : 0};
    struct profile unused = {0};
    struct measurement again;
    profile_header_copy(&unused.header, &measurement->collection.profile->header);
    int result = measurement_begin(&again, &unused, measurement->context, measurement->job,
                                   measurement->collection.folder);
    if (!result) {
        again.state = measurement->state;
        result = try_run(&again, &attempt);
        if (!result)
            merge_output(failure, &again.collection.failure, is_cut);
        result = measurement_end(&again, result);
    }
    profile_free(&unused);
    return result == ERROR_INTERRUPTED ? result : 0;
}

int measurement_run(struct measurement *measurement, size_t place, bool is_warmup)
{
    if (place >= measurement->open_sizes)
        return 0;
    const struct collection *collection = &measurement->collection;
    struct attempt attempt = {.place = place, .is_warmup = is_warmup};
    int result = SUPERVISED_SPOILT;
    for (int count = 0; result == SUPERVISED_SPOILT && count < ATTEMPTS_MAX; count++) {
        attempt.may_pause_itself = count >= OWN_PAUSES_MAX;
        result = try_run(measurement, &attempt);
    }
    measurement->round_count += place + 1 == measurement->open_sizes;
    measurement->state->floods_stderr |= attempt.trace.printed_bytes > FLOOD_BYTES;
    if (!result && collection->failure.kind != OUTCOME_OK && !collection->failure_is_general &&
        attempt.trace.has_lost_output)
        result = recover_output(measurement, place);
    note_failure(measurement, place, size_at(measurement->job, place));
    return result == SUPERVISED_SPOILT ? ERROR_FAILED : result;
}

int measurement_end(struct measurement *measurement, int result)
{
    const struct collector *collector = measurement->job->collector;
    struct collection *collection = &measurement->collection;
    char *first_error = result < 0 ? xstrdup(error_message()) : NULL;
    const int finished = collector->finish ? collector->finish(collection) : 0;
    if (collection->is_bound_to_processor)
        machine_add_processor(&collection->profile->header.conditions);
    if (collection->profile->outcome.kind == OUTCOME_OK)
        note_failure(measurement, 0, NULL);
    outcome_clear(&collection->failure);
    job_state_end(&measurement->own_state);
    folder_remove(measurement->scratch);
    replace_string(&measurement->scratch, NULL);
    if (first_error)
        error_record("%s", first_error);
    free(first_error);
    return result < 0 ? result : finished;
}

char *job_find_unused_library(const struct job *job, const struct run_context *context,
                              const char *folder)
{
    if (!job->definition->build || job->collector->needs_no_command ||
        job->definition->ctest_folder)
        return NULL;
    struct job_state state = {0};
    const struct measurement planned = {
        .context = context, .job = job, .collection.folder = folder, .state = &state};
    struct supervised_command command;
    const int result = plan_command(&command, &planned, job->definition->command, NULL, 0);
    char *warning = result ? NULL : libraries_find_unused(&command);
    supervised_command_free(&command);
    job_state_end(&state);
    return warning;
}

/* Adds the words that may name a file. "-o", "$size" and "${size}k" do not. */
static void list_file_names(struct strlist *names, const char *text)
{
    static const char separators[] = " \t\n\"'<>|;&()=";
    while (text && *text) {
        char *word = xstrndup(text, strcspn(text, separators));
        text += strlen(word);
        text += strspn(text, separators);
        const char *name = text_after(word, "./") ? word + 2 : word;
        const char *after =
            text_after(name, "$size") ? text_after(name, "$size") : text_after(name, "${size}");
        if (*name && (*name != '-' || template_uses(name, "size")) &&
            (!after || strpbrk(after, "./")))
            strlist_add(names, name);
        free(word);
    }
}

bool job_needs_sizes_in_turn(const struct job *job)
{
    const struct config_job *definition = job->definition;
    bool varies = template_uses(definition->setup, "size") ||
                  (template_uses(definition->setup, "input") &&
                   (definition->part_count || template_uses(definition->input, "size")));
    for (size_t i = 0; definition->setup && i < definition->env.count; i++)
        varies |= template_uses(definition->env.items[i], "size");
    if (!varies)
        return false;
    struct strlist written = {0};
    struct strlist read = {0};
    list_file_names(&written, definition->setup);
    list_file_names(&read, definition->command);
    list_file_names(&read, definition->part_count ? NULL : definition->input);
    bool has_own_files = false, shares_files = false;
    for (size_t i = 0; i < read.count; i++) {
        const bool is_sized = template_uses(read.items[i], "size");
        has_own_files |= is_sized && strlist_has(&written, read.items[i]);
        /* A program that both begin with was made by the build. */
        shares_files |= !is_sized && strlist_has(&written, read.items[i]) &&
                        (i || !text_equal(read.items[0], written.items[0]));
    }
    strlist_free(&written);
    strlist_free(&read);
    return !has_own_files || shares_files;
}
