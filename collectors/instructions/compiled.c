#include "collectors/instructions/compiled.h"

#include <math.h>
#include <stdlib.h>

#include "collectors/instructions/metrics.h"
#include "counts/attribution.h"
#include "instrument/counting.h"
#include "util/error.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

enum { NAMED_MAX = 3 };

/* The CPU timer strikes only every few milliseconds, so less than this tells nothing. */
static const double UNCOUNTED_NS_MIN = 30e6;
static const double UNCOUNTED_SHARE_MIN = 0.5;
/* What a modelled instruction is taken to account for. It is generous, as libraries wait for
 * memory. */
static const double MODELLED_NS = 1;

static void record_regions(struct collection *collection, const struct collector_run *run,
                           const struct counted_run *counted)
{
    struct names names = {0};
    for (size_t i = 1; i < COUNTS_SLOTS; i++)
        if (counted->ledger->is_region_ready[i])
            names_intern(&names, counted->ledger->regions[i].name);
    strlist_sort(&names.list);
    for (size_t i = 0; i < names.list.count; i++) {
        const char *name = names.list.items[i];
        char *label =
            text_equal(name, collection->name) ? xformat("%s (region)", name) : xstrdup(name);
        collection_record(collection, run, label, &region_instructions,
                          counted_run_cost(counted, name));
        free(label);
    }
    names_free(&names);
}

static void record_run(struct compiled_counts *counts, struct collection *collection,
                       const struct collector_run *run, const struct counted_run *counted,
                       const struct supervised_result *result)
{
    collection_record(collection, run, collection->name, &all_instructions,
                      counted_run_cost(counted, NULL));
    collection_record(collection, run, collection->name, &library_instructions,
                      counted->library_cost);
    record_regions(collection, run, counted);
    const double sampled_ns = counted->ledger->wants_samples ? counted_run_sampled_ns(counted) : -1;
    if (sampled_ns >= 0) {
        const double cpu_ns = (double)(result->user_ns + result->system_ns);
        counts->cpu_ns += cpu_ns;
        counts->uncounted_ns += fmax(cpu_ns - sampled_ns - counted->library_cost * MODELLED_NS, 0);
    }
    if (counted->ledger->lacks_slots)
        profile_warn(
            collection->profile,
            "the program has more than %d threads, processes and regions at once; those past "
            "that share their counters, may lose counts, and count for no region",
            COUNTS_SLOTS - 1);
}

/* Part of a count would pass for a faster program. */
static void refuse_incomplete(struct collection *collection, const struct counted_run *counted)
{
    char *reason =
        counted->unreadable.count
            ? xformat("the counts of %s cannot be read, as it was stripped or deleted; keep "
                      "it as the linker wrote it",
                      counted->unreadable.items[0])
            : xstrdup(
                  "the program could not map its counters; give TMPDIR a folder with more room");
    outcome_set(&collection->failure, OUTCOME_FAILED, reason, NULL);
    collection->failure_is_general = true;
    free(reason);
}

static void keep_lines(struct compiled_counts *counts, struct collection *collection,
                       const struct collector_run *run, struct counted_run *counted)
{
    names_intern(&counts->sizes, number_exact(run->size).text);
    call_tree_free(&collection->profile->tree); /* sizes come in ascending order the first time */
    attribution_add(collection->profile, &counts->inline_assembly, counted,
                    run->has_size ? run->size : NAN, collection->folder);
    call_tree_set_cost(&collection->profile->tree, all_instructions.name, all_instructions.unit);
    for (size_t i = 0; i < counted->foreign_files.count; i++)
        if (!strlist_has(&counts->foreign_files, counted->foreign_files.items[i]))
            strlist_add(&counts->foreign_files, counted->foreign_files.items[i]);
}

static int take_counts(struct compiled_counts *counts, struct collection *collection,
                       const struct collector_run *run, const struct supervised_result *result,
                       const char *folder)
{
    struct counted_run counted;
    int status = counted_run_read(&counted, folder);
    const bool has_failed = collection->failure.kind != OUTCOME_OK;
    if (status < 0 || (!counted.count && !counted.ledger->has_failed)) {
        status = status < 0 ? status : !has_failed;
    } else if (counted.unreadable.count || counted.ledger->has_failed) {
        if (!has_failed)
            refuse_incomplete(collection, &counted);
    } else {
        if (!counted.ledger->wants_samples)
            keep_lines(counts, collection, run, &counted);
        if (!has_failed)
            record_run(counts, collection, run, &counted, result);
        else if (!counted.ledger->wants_samples)
            collection_record(collection, run, collection->name, &unfinished_instructions,
                              counted_run_cost(&counted, NULL));
    }
    counted_run_free(&counted);
    return status;
}

/* The first run at a size is left in peace, and the later ones are sampled. */
int compiled_count(struct compiled_counts *counts, struct collection *collection,
                   const struct collector_run *run)
{
    char *folder = path_join(collection->scratch, "counts");
    struct supervised_result result = {0};
    int status =
        counted_run_prepare(folder, names_has(&counts->sizes, number_exact(run->size).text));
    if (status < 0 || (status = counting_prepare_run(run->command, collection->scratch)) < 0)
        goto done;
    strlist_take(&run->command->env, xformat(COUNTS_FOLDER_VARIABLE "=%s", folder));
    status = collection_execute(&result, collection, run);
    if (status == 0 && !run->is_warmup)
        status = take_counts(counts, collection, run, &result, folder);
done:
    supervised_result_free(&result);
    free(folder);
    return status;
}

static void warn_of_some(struct profile *profile, const char *what, const struct strlist *places)
{
    struct buffer text = {0};
    for (size_t i = 0; i < places->count && i < NAMED_MAX; i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", places->items[i]);
    if (places->count > NAMED_MAX)
        buffer_printf(&text, " and %zu more", places->count - NAMED_MAX);
    if (places->count)
        profile_warn(profile, "%s is not counted: %s", what, text.data);
    buffer_free(&text);
}

void compiled_finish(struct compiled_counts *counts, struct profile *profile)
{
    warn_of_some(profile, "inline assembly", &counts->inline_assembly);
    warn_of_some(profile, "assembly that no compiler wrote, or that cannot be rewritten,",
                 &counts->foreign_files);
    const double share = counts->uncounted_ns / counts->cpu_ns;
    if (counts->uncounted_ns >= UNCOUNTED_NS_MIN && share >= UNCOUNTED_SHARE_MIN)
        profile_warn(
            profile,
            "about %.0f%% of the CPU time is in code that is not counted, such as other libraries, "
            "other programs or the kernel; go by the time collector as well",
            10 * round(10 * share));
    names_free(&counts->sizes);
    strlist_free(&counts->inline_assembly);
    strlist_free(&counts->foreign_files);
}
