#include "hunt/hunt.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "causes/source_change.h"
#include "instrument/counting.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/hash.h"
#include "util/text.h"

enum { STEADY_RUNS = 4, GIVEN_SYMBOLS_MAX = 512, NEAR_LINES = 2, SOURCE_BYTES_MAX = 16 << 20 };

/* In instructions: what a run in the search may cost beyond ten empty ones. */
static const double SEARCH_COST = 1e7;
/* How much the count of one input may differ from run to run, with a warning and at all. */
static const double UNSTEADY_SHARE = 0.005, RANDOM_SHARE = 0.2;

static int check_steadiness(struct examiner *examiner)
{
    const struct pattern_list *samples = &examiner->builds->samples;
    struct trial trials[STEADY_RUNS];
    for (size_t i = 0; i < STEADY_RUNS; i++)
        trials[i] = (struct trial){samples->count ? samples->items : examiner->empty.pattern, 0,
                                   10 * examiner->cost_limit};
    const int result = pool_run(examiner->pool, trials, STEADY_RUNS);
    double least = INFINITY, most = 0;
    for (const struct trial *trial = trials; trial < trials + STEADY_RUNS; trial++) {
        least = trial->is_over ? least : fmin(least, trial->cost);
        most = trial->is_over ? most : fmax(most, trial->cost);
    }
    trials_free(trials, STEADY_RUNS);
    const double spread = most > 0 ? 1 - least / most : 0;
    if (result < 0 || spread <= UNSTEADY_SHARE)
        return result;
    error_record(
        "it is not deterministic, as the count for one input differs by %.2g%% from run to "
        "run; fix its seeds, or keep it from reading the clock",
        100 * spread);
    strlist_add(&examiner->findings->warnings, error_message());
    return spread > RANDOM_SHARE ? ERROR_FAILED : 0;
}

static bool is_near_edit(const struct source_change *change, const char *file, uint32_t line)
{
    for (const struct edit *edit = change->edits; edit < change->edits + change->edit_count; edit++)
        if (edit->place.line + NEAR_LINES >= line && edit->place.line <= line + NEAR_LINES &&
            edit->place.state == LINE_CHANGED && text_equal(edit->place.file, file))
            return true;
    return false;
}

/* The cost of a changed line often lands elsewhere in its function, so all of that is wanted. */
static int want_changed_code(struct examiner *examiner, const struct hunt_request *request)
{
    const struct run_context *context = request->own->context;
    const struct counted_program *program = &examiner->pool->program;
    const struct object_id *old = NULL, *new = NULL;
    struct source_change change;
    if (workspaces_tree(&old, request->base) < 0 || workspaces_tree(&new, request->own) < 0)
        return ERROR_FAILED;
    const int result = source_change_read(&change, &(struct scratch){context->repo, context->state},
                                          context->prefix, old, new);
    bool *is_changed = xcalloc(program->functions.list.count, sizeof(*is_changed));
    for (const struct counter *counter = program->counters;
         counter < program->counters + program->count; counter++)
        if (counter->line && !is_changed[counter->function])
            is_changed[counter->function] =
                is_near_edit(&change, program->files.list.items[counter->file], counter->line);
    for (size_t i = 0; i < program->count; i++)
        examiner->corpus->records[i].is_wanted =
            program->counters[i].line && is_changed[program->counters[i].function];
    free(is_changed);
    source_change_free(&change);
    return result;
}

static void count_reach(struct findings *findings, const struct examiner *examiner)
{
    const struct counted_program *program = &examiner->pool->program;
    bool *is_chosen = xcalloc(program->count, sizeof(*is_chosen));
    const struct counter_record *records = examiner->corpus->records;
    findings->all.lines = counted_program_count_lines(program, NULL);
    for (size_t i = 0; i < program->count; i++)
        is_chosen[i] = records[i].at_rest || records[i].magnitudes;
    findings->all.reached = counted_program_count_lines(program, is_chosen);
    for (size_t i = 0; i < program->count; i++)
        is_chosen[i] &= records[i].is_wanted;
    findings->changed.reached = counted_program_count_lines(program, is_chosen);
    for (size_t i = 0; i < program->count; i++)
        is_chosen[i] = records[i].is_wanted;
    findings->changed.lines = counted_program_count_lines(program, is_chosen);
    free(is_chosen);
}

static void quote_source(struct finding *finding, const char *folder)
{
    struct buffer text = {0};
    struct strlist lines = {0};
    if (finding->place.line &&
        folder_read(&text, folder, finding->place.file, SOURCE_BYTES_MAX) == 0)
        tree_diff_split_lines(&lines, buffer_text(&text), text.length);
    if (finding->place.line && finding->place.line <= lines.count) {
        const char *line = lines.items[finding->place.line - 1];
        finding->source = xstrdup(line + strspn(line, " \t"));
    }
    strlist_free(&lines);
    buffer_free(&text);
}

static int keep_crash(struct finding *finding, const char *folder)
{
    struct buffer bytes = {0};
    pattern_write(&bytes, &finding->pattern, finding->size);
    finding->kept_path =
        xformat("%s/%s-%08" PRIx64, folder, finding->kind == FINDING_HANG ? "hang" : "crash",
                hash_bytes(HASH_START, bytes.data, bytes.length) >> 32);
    const int result = file_replace(finding->kept_path, buffer_text(&bytes), bytes.length, 0600);
    buffer_free(&bytes);
    return result;
}

/* The findings come first, so that the next hunt has them at once. */
static int keep(struct examiner *examiner, const char *folder, const struct pattern_list *untried)
{
    struct findings *findings = examiner->findings;
    struct pattern_list patterns = {0};
    char *path = path_join(folder, "corpus");
    for (size_t i = 0; i < findings->count; i++)
        pattern_copy(pattern_list_add(&patterns), &findings->items[i].pattern);
    corpus_list_holders(&patterns, examiner->corpus);
    for (size_t i = 0; i < untried->count; i++)
        pattern_copy(pattern_list_add(&patterns), &untried->items[i]);
    int result = pattern_list_store(&patterns, path);
    for (struct finding *finding = findings->items; finding < findings->items + findings->count;
         finding++) {
        quote_source(finding, examiner->pool->program.folder);
        if (!result && !finding_is_fault_of_growth(finding))
            result = keep_crash(finding, folder);
    }
    pattern_list_free(&patterns);
    free(path);
    return result;
}

static int search_and_keep(struct examiner *examiner, const struct hunt_request *request)
{
    char *folder = xformat(
        "%s/hunt/%016" PRIx64, request->own->context->state,
        hash_text(hash_text(HASH_START, request->own->context->prefix), request->job->full_name));
    char *path = path_join(folder, "corpus");
    struct pattern_list kept = {0}, starts = {0};
    pattern_list_load(&kept, path);
    /* A longer one serves only as a sample. */
    if (examiner->builds->given.length && examiner->builds->given.length <= GIVEN_SYMBOLS_MAX)
        pattern_copy(pattern_list_add(&starts), &examiner->builds->given);
    for (size_t i = 0; i < kept.count && !request->starts_afresh; i++)
        pattern_copy(pattern_list_add(&starts), &kept.items[i]);
    int result = search_run(examiner, &starts, &request->limits);
    count_reach(examiner->findings, examiner);
    if (examiner->findings->runs >= starts.count && !request->starts_afresh)
        pattern_list_free(&kept);
    if (keep(examiner, folder, &kept) < 0 && !result)
        result = ERROR_FAILED;
    pattern_list_free(&starts);
    pattern_list_free(&kept);
    free(path);
    free(folder);
    return result;
}

static int hunt_in_builds(struct examiner *examiner, const struct hunt_request *request)
{
    if (!counting_is_available())
        return error_set("it cannot be counted, as that needs an x86-64 processor");
    if (!request->job->definition->build || !request->job->definition->command ||
        request->job->definition->ctest_folder)
        return error_set("it cannot be counted without a 'build' and a 'command'; give it both");
    if (request->job->collector->timer)
        return error_set("it is a benchmark program, which makes its own inputs; add a job whose "
                         "command reads standard input or $input");
    int result = builds_find_pool(&examiner->pool, examiner->builds, BUILD_COUNTED);
    if (result < 0 || (result = pool_run(examiner->pool, &examiner->empty, 1)) < 0)
        return result;
    if (examiner->empty.is_over)
        return error_set("it takes too long even for an empty input; give it a command whose work "
                         "is all in reading standard input or $input");
    examiner->cost_limit = SEARCH_COST + 10 * examiner->empty.cost;
    corpus_init(examiner->corpus, &examiner->pool->program, &examiner->empty);
    if ((result = check_steadiness(examiner)) < 0 ||
        (request->base && (result = want_changed_code(examiner, request)) < 0))
        return result;
    return search_and_keep(examiner, request);
}

int hunt_job(struct findings *out, const struct hunt_request *request)
{
    *out = (struct findings){request->job};
    struct builds builds = {request->job, request->registry, request->own, request->base};
    struct corpus corpus = {0};
    struct examiner examiner = {
        &builds, NULL, &corpus, out, {&(struct pattern){0}, 0, EXAMINE_COST_LIMIT / 10}};
    const int result = hunt_in_builds(&examiner, request);
    if (result < 0 && result != ERROR_INTERRUPTED)
        out->refusal = xstrdup(error_message());
    trials_free(&examiner.empty, 1);
    corpus_free(&corpus);
    builds_free(&builds);
    return result == ERROR_INTERRUPTED ? result : 0;
}
