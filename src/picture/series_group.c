#include "picture/series_group.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/text.h"

/* What can tell two series apart, in the order in which a label tries them. */
enum trait { TRAIT_SOURCE, TRAIT_JOB, TRAIT_NAME, TRAIT_COLLECTOR, TRAIT_MACHINE, TRAIT_COUNT };

static const char *trait_of(const struct group_member *member, enum trait trait)
{
    const struct profile_header *header = &member->profile->header;
    const char *const traits[] = {member->source->label, header->job, member->series->name,
                                  header->collector, header->machine};
    return traits[trait] ? traits[trait] : "";
}

/* Marks the traits in which two members first differ. */
static void choose_traits(bool is_telling[TRAIT_COUNT], const struct series_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        for (size_t j = 0; j < i; j++) {
            enum trait trait = TRAIT_SOURCE;
            while (trait < TRAIT_COUNT &&
                   text_equal(trait_of(&group->items[i], trait), trait_of(&group->items[j], trait)))
                trait++;
            if (trait < TRAIT_COUNT)
                is_telling[trait] = true;
        }
    }
}

/* The length of "sort[", if all the jobs are that one with variables; or else 0. */
static size_t shared_job_length(const struct series_group *group)
{
    const char *first = trait_of(group->items, TRAIT_JOB);
    const size_t length = strcspn(first, "[") + 1;
    for (size_t i = 0; i < group->count; i++) {
        const char *job = trait_of(&group->items[i], TRAIT_JOB);
        if (strlen(job) <= length || strncmp(job, first, length) != 0 ||
            job[strlen(job) - 1] != ']')
            return 0;
    }
    return length;
}

static char *make_label(const struct group_member *member, const bool is_telling[TRAIT_COUNT],
                        size_t shared_length)
{
    struct buffer label = {0};
    for (enum trait trait = TRAIT_SOURCE; trait < TRAIT_COUNT; trait++) {
        const char *text = trait_of(member, trait);
        if (!is_telling[trait] || !*text)
            continue;
        buffer_add_text(&label, label.length ? " · " : "");
        if (trait == TRAIT_JOB && shared_length)
            buffer_add(&label, text + shared_length, strlen(text) - shared_length - 1);
        else
            buffer_add_text(&label, text);
    }
    if (!label.length)
        buffer_add_text(&label, member->series->name);
    return buffer_detach(&label);
}

static void label_members(struct series_group *group, size_t source_count)
{
    bool is_telling[TRAIT_COUNT] = {[TRAIT_SOURCE] = source_count > 1};
    choose_traits(is_telling, group);
    const size_t shared_length = shared_job_length(group);
    for (size_t i = 0; i < group->count; i++) {
        char *label = make_label(&group->items[i], is_telling, shared_length);
        bool is_taken = false;
        for (size_t j = 0; j < i; j++)
            is_taken = is_taken || text_equal(group->items[j].label, label);
        group->items[i].label = is_taken ? xformat("%s (%zu)", label, i + 1) : xstrdup(label);
        free(label);
    }
}

/* The group that a series belongs in, which may be a new and empty one; NULL if none is left. */
static struct series_group *find_series_group(struct series_groups *groups,
                                              const struct series *series)
{
    for (size_t i = 0; i < groups->count; i++) {
        const struct series *first = groups->items[i].items->series;
        if (text_equal(first->metric, series->metric) && text_equal(first->unit, series->unit) &&
            !first->sizes == !series->sizes)
            return &groups->items[i];
    }
    return groups->count < SERIES_GROUPS_MAX ? &groups->items[groups->count++] : NULL;
}

/* Each source gets an equal share of the places, so that the first cannot take them all. */
static bool enter(struct series_groups *groups, struct group_member member, size_t source_count)
{
    struct series_group *group = find_series_group(groups, member.series);
    if (!group || group->count == GROUP_MEMBERS_MAX)
        return false;
    size_t taken = 0;
    for (size_t i = 0; i < group->count; i++)
        taken += group->items[i].source == member.source;
    if (taken * source_count >= GROUP_MEMBERS_MAX)
        return false;
    member.levels = levels_of(member.series);
    size_t at = group->count;
    for (size_t i = 0; i < group->count; i++)
        if (members_correspond(&group->items[i], &member))
            at = i + 1;
    memmove(&group->items[at + 1], &group->items[at], (group->count++ - at) * sizeof(member));
    group->items[at] = member;
    return true;
}

/* The metric that is drawn already, if the source has it, or else the source's first. */
static const char *find_main_metric(const struct series_groups *groups,
                                    const struct view_source *source,
                                    const struct view_settings *settings)
{
    const char *first = NULL;
    for (size_t i = 0; i < source->profile_count; i++) {
        for (size_t j = 0; j < source->profiles[i].series_count; j++) {
            const struct series *series = &source->profiles[i].series[j];
            if (!series->count || !view_wants_series(settings, series))
                continue;
            if (!groups->count || text_equal(series->metric, groups->items->items->series->metric))
                return series->metric;
            first = first ? first : series->metric;
        }
    }
    return first;
}

/* A NULL `metric` takes all. Returns how many series found no place. */
static size_t add_profile(struct series_groups *groups, const struct view_input *input,
                          const struct view_source *source, const struct profile *profile,
                          const char *metric)
{
    size_t left_out = 0;
    bool is_drawn = false;
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        if (!series->count || !view_wants_series(input->settings, series))
            continue;
        if (metric && !text_equal(series->metric, metric))
            continue;
        if (enter(groups, (struct group_member){source, profile, series}, input->source_count))
            is_drawn = true;
        else
            left_out++;
    }
    if (is_drawn)
        caption_add_drawn(&groups->caption, source, profile);
    if (is_drawn || !profile->series_count) {
        char *owner = caption_name_profile(input, source, profile);
        caption_add_trouble(&groups->caption, owner, profile);
        free(owner);
    }
    return left_out;
}

int series_groups_gather(struct series_groups *out, const struct view_input *input)
{
    *out = (struct series_groups){0};
    size_t left_out = 0;
    for (size_t i = 0; i < input->source_count; i++) {
        const struct view_source *source = &input->sources[i];
        const char *metric =
            input->settings->metrics.count ? NULL : find_main_metric(out, source, input->settings);
        for (size_t j = 0; j < source->profile_count; j++)
            left_out += add_profile(out, input, source, &source->profiles[j], metric);
    }
    if (!out->count)
        return error_set("no series matches; 'perf show' without a view lists those that --series "
                         "and --metric can choose");
    if (left_out)
        strlist_take(&out->caption.notices,
                     xformat("%zu more series are left out; choose with --job, --series or "
                             "--metric",
                             left_out));
    for (size_t i = 0; i < out->count; i++)
        label_members(&out->items[i], input->source_count);
    return 0;
}

void series_groups_free(struct series_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        for (size_t j = 0; j < groups->items[i].count; j++) {
            free(groups->items[i].items[j].label);
            free(groups->items[i].items[j].levels.items);
        }
    }
    caption_free(&groups->caption);
}

bool members_correspond(const struct group_member *left, const struct group_member *right)
{
    if (left->source == right->source || !series_same_subject(left->series, right->series))
        return false;
    return (left->source->profile_count == 1 && right->source->profile_count == 1) ||
           (text_equal(left->profile->header.job, right->profile->header.job) &&
            text_equal(left->profile->header.collector, right->profile->header.collector));
}

const char *member_better_word(const struct group_member *member)
{
    const struct series *series = member->series;
    if (series->traits.higher_is_better)
        return "higher";
    if (text_equal(series->unit, "ns"))
        return "faster";
    return text_equal(series->unit, "B") ? "smaller" : "lower";
}
