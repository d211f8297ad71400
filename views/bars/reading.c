#include "views/bars/reading.h"

#include <math.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/number.h"
#include "util/order.h"
#include "util/text.h"

enum { LISTED_MAX = 20 };

/* Distinct and ascending. */
struct sizes {
    double *items;
    size_t count;
};

/* A series that is asked for. */
struct subject {
    struct reading origin;
    struct sizes sizes;
    size_t job; /* the number of its job's name */
};

struct subjects {
    struct subject *items;
    size_t count, capacity;
    struct names jobs;
};

bool reading_variable_is_built_in(const char *name)
{
    static const char *const names[] = {"job",      "name",      "metric",  "size",
                                        "revision", "collector", "machine", NULL};
    return text_is_one_of(name, names);
}

/* Takes ownership of `values`. */
static struct sizes sizes_of(double *values, size_t count)
{
    struct sizes sizes = {values, 0};
    order_sort(values, count);
    for (size_t i = 0; i < count; i++)
        if (!sizes.count || values[i] != values[sizes.count - 1])
            values[sizes.count++] = values[i];
    return sizes;
}

static struct sizes sizes_copy(const double *values, size_t count)
{
    return sizes_of(xmemdup(values, count, sizeof(*values)), count);
}

/* Sizes without items have met no others yet. */
static void sizes_keep_shared(struct sizes *sizes, const struct sizes *other)
{
    if (!sizes->items) {
        *sizes = sizes_copy(other->items, other->count);
        return;
    }
    size_t kept = 0;
    for (size_t i = 0, j = 0; i < sizes->count; i++) {
        while (j < other->count && other->items[j] < sizes->items[i])
            j++;
        if (j < other->count && other->items[j] == sizes->items[i])
            sizes->items[kept++] = sizes->items[i];
    }
    sizes->count = kept;
}

static int sizes_parse(struct sizes *out, const struct strlist *texts)
{
    out->items = xcalloc(texts->count + 1, sizeof(*out->items));
    for (size_t i = 0; i < texts->count; i++) {
        int64_t whole;
        if (number_parse_int(&whole, texts->items[i]))
            out->items[i] = (double)whole;
        else if (!number_parse_real(&out->items[i], texts->items[i]))
            return error_set("--size: expected a number, not '%s'", texts->items[i]);
    }
    *out = sizes_of(out->items, texts->count);
    return 0;
}

static bool is_part_of_cpu_time(const struct series *series)
{
    return text_equal(series->metric, "user") || text_equal(series->metric, "system");
}

static void add_subjects(struct subjects *subjects, struct reading origin,
                         const struct view_settings *settings, bool stacks_metrics)
{
    const struct profile *profile = origin.profile;
    /* Wall and CPU time overlap, so their sum would mean nothing. */
    char *parts[] = {(char[]){"user"}, (char[]){"system"}, NULL};
    struct view_settings wanted = *settings;
    for (size_t i = 0; i < profile->series_count; i++)
        if (stacks_metrics && !settings->metrics.count && is_part_of_cpu_time(&profile->series[i]))
            wanted.metrics = (struct strlist){parts, COUNT_OF(parts) - 1, COUNT_OF(parts)};

    const char *job = profile->header.job ? profile->header.job : "unnamed job";
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = origin.series = &profile->series[i];
        if (!series->count || !view_wants_series(&wanted, series))
            continue;
        struct subject *subject = ARRAY_PUSH(subjects->items, subjects->count, subjects->capacity);
        subject->origin = origin;
        subject->job = names_intern_bytes(&subjects->jobs, job, strcspn(job, "["));
        if (series->sizes)
            subject->sizes = sizes_copy(series->sizes, series->count);
    }
}

static void add_variable(struct reading *reading, const char *name, const char *value)
{
    if (value)
        strlist_take(&reading->variables, xformat("%s=%s", name, value));
}

static void add_variables(struct reading *reading, const char *job, const char *size)
{
    const struct profile_header *header = &reading->profile->header;
    const char *name = reading->series->name;
    /* An imported job may have brackets in its name, and no variables. */
    add_variable(reading, "job", header->job && !header->variables.count ? header->job : job);
    for (size_t i = 0; i < header->variables.count; i++) {
        const char *pair = header->variables.items[i];
        char *variable = xstrndup(pair, strcspn(pair, "="));
        strlist_take(&reading->variables,
                     xformat("%s%s", reading_variable_is_built_in(variable) ? "$" : "", pair));
        free(variable);
    }
    add_variable(reading, "name", name);
    add_variable(reading, "metric", reading->series->metric);
    add_variable(reading, "size", size);
    add_variable(reading, "collector", header->collector);
    add_variable(reading, "machine", header->machine);
    add_variable(reading, "revision", reading->source->label);
}

/* Adds the runs at the sizes `from` to `to`, if there are any. */
static void add_reading(struct readings *readings, const struct subject *subject, const char *job,
                        double from, double to)
{
    struct reading reading = subject->origin;
    const struct series *series = reading.series;
    size_t capacity = 0;
    for (size_t i = 0; i < series->count; i++)
        if (!series->sizes || (series->sizes[i] >= from && series->sizes[i] <= to))
            *ARRAY_PUSH(reading.runs, reading.run_count, capacity) = series->values[i];
    if (!reading.run_count)
        return;
    reading.lower_quartile = order_quantile(reading.runs, reading.run_count, 0.25);
    reading.median = order_quantile(reading.runs, reading.run_count, 0.5);
    reading.upper_quartile = order_quantile(reading.runs, reading.run_count, 0.75);
    order_sort(reading.runs, reading.run_count);

    char *size = from < to ? xformat("%s–%s", number_exact(from).text, number_exact(to).text)
                           : xstrdup(number_exact(to).text);
    add_variables(&reading, job, series->sizes ? size : NULL);
    free(size);
    *ARRAY_PUSH(readings->items, readings->count, readings->capacity) = reading;
}

static bool is_dense(const struct subject *subject)
{
    return subject->sizes.count > SIZE_MEDIANS_MAX;
}

/* At the largest size that all share; failing that, the job's series; failing that, its own. */
static void read_at_shared_size(struct readings *readings, const struct subjects *subjects)
{
    const struct strlist *jobs = &subjects->jobs.list;
    struct sizes of_all = {0};
    struct sizes *of_job = xcalloc(jobs->count, sizeof(*of_job));
    for (size_t i = 0; i < subjects->count; i++) {
        const struct subject *subject = &subjects->items[i];
        if (!subject->sizes.count)
            continue;
        sizes_keep_shared(&of_all, &subject->sizes);
        sizes_keep_shared(&of_job[subject->job], &subject->sizes);
    }
    for (size_t i = 0; i < subjects->count; i++) {
        const struct subject *subject = &subjects->items[i];
        const struct sizes *sizes = of_all.count ? &of_all : &of_job[subject->job];
        if (!sizes->count)
            sizes = &subject->sizes;
        const double to = sizes->count ? sizes->items[sizes->count - 1] : 0;
        /* Among very many sizes, one alone has too few runs. */
        const double from = is_dense(subject) ? fmin(ceil(to * SIZE_MEDIANS_DENSE_SHARE), to) : to;
        add_reading(readings, subject, jobs->items[subject->job], from, to);
    }
    for (size_t i = 0; i < jobs->count; i++)
        free(of_job[i].items);
    free(of_job);
    free(of_all.items);
}

static int refuse_sizes(const struct subjects *subjects)
{
    struct sizes known = {0};
    for (size_t i = 0; i < subjects->count && !known.count; i++)
        known = subjects->items[i].sizes;
    if (!known.count)
        return error_set("--size: these series have no sizes; leave it out");
    struct buffer list = {0};
    const size_t first = known.count > LISTED_MAX ? known.count - LISTED_MAX : 0;
    for (size_t i = first; i < known.count; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", number_exact(known.items[i]).text);
    const int result = error_set("--size: nothing was measured at that size; choose from %s%s",
                                 first ? "..." : "", buffer_text(&list));
    buffer_free(&list);
    return result;
}

/* At the `chosen` sizes, or at every size if there are none. */
static int read_at_sizes(struct readings *readings, const struct subjects *subjects,
                         const struct sizes *chosen)
{
    for (size_t i = 0; i < subjects->count; i++) {
        const struct subject *subject = &subjects->items[i];
        const char *job = subjects->jobs.list.items[subject->job];
        if (!chosen->count && is_dense(subject))
            return error_set("%s has %zu sizes, and bars take %d; choose some with --size",
                             subject->origin.series->name, subject->sizes.count, SIZE_MEDIANS_MAX);
        const struct sizes *sizes = chosen->count ? chosen : &subject->sizes;
        const size_t count_before = readings->count;
        if (!sizes->count)
            add_reading(readings, subject, job, 0, 0);
        for (size_t j = 0; j < sizes->count && subject->sizes.count; j++)
            add_reading(readings, subject, job, sizes->items[j], sizes->items[j]);
        readings->skipped_count += readings->count == count_before;
    }
    return readings->count ? 0 : refuse_sizes(subjects);
}

static int check_variable(const struct readings *readings, const char *option, const char *name)
{
    if (!name)
        return 0;
    struct names known = {0};
    for (size_t i = 0; i < readings->count; i++) {
        const struct strlist *pairs = &readings->items[i].variables;
        for (size_t j = 0; j < pairs->count; j++)
            names_intern_bytes(&known, pairs->items[j], strcspn(pairs->items[j], "="));
    }
    int result = 0;
    if (!strlist_has(&known.list, name)) {
        char *list = strlist_join(&known.list, ", ");
        result = error_set("--%s: there is no variable '%s'; choose from %s", option, name, list);
        free(list);
    }
    names_free(&known);
    return result;
}

static int read_subjects(struct readings *out, const struct subjects *subjects,
                         const struct bars_options *options)
{
    struct sizes chosen = {0};
    int result = sizes_parse(&chosen, &options->sizes);
    if (result == 0) {
        if (chosen.count || text_equal(options->group, "size") ||
            text_equal(options->stack, "size"))
            result = read_at_sizes(out, subjects, &chosen);
        else
            read_at_shared_size(out, subjects);
    }
    free(chosen.items);
    if (result < 0 || check_variable(out, "group", options->group) < 0)
        return ERROR_FAILED;
    return check_variable(out, "stack", options->stack);
}

int readings_gather(struct readings *out, const struct view_input *input,
                    const struct bars_options *options)
{
    struct subjects subjects = {0};
    for (size_t i = 0; i < input->source_count; i++) {
        const struct view_source *source = &input->sources[i];
        for (size_t j = 0; j < source->profile_count; j++)
            add_subjects(&subjects, (struct reading){source, &source->profiles[j]}, input->settings,
                         text_equal(options->stack, "metric"));
    }
    const int result =
        subjects.count
            ? read_subjects(out, &subjects, options)
            : error_set("no series matches --series and --metric; the summary view lists them");
    for (size_t i = 0; i < subjects.count; i++)
        free(subjects.items[i].sizes.items);
    free(subjects.items);
    names_free(&subjects.jobs);
    return result;
}

void readings_free(struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++) {
        strlist_free(&readings->items[i].variables);
        free(readings->items[i].runs);
    }
    free(readings->items);
}
