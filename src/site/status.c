#include "site/status.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "site/model.h"
#include "util/hash.h"
#include "util/text.h"

struct id_text {
    char text[17];
};

static struct id_text id_text(uint64_t id)
{
    struct id_text out;
    snprintf(out.text, sizeof(out.text), "%" PRIx64, id);
    return out;
}

static struct id_text id_of_job(const struct profile_summary *profile)
{
    return id_text(site_job_id(profile->job, profile->collector, profile->machine));
}

/* The commits that one machine has measured so far. */
struct machine_turns {
    size_t count, newest;
};

static void add_outcome(struct status *status, const struct profile_summary *profile, size_t commit,
                        size_t machine, size_t turn)
{
    if (names_intern(&status->job_ids, id_of_job(profile).text) == status->job_count)
        *ARRAY_PUSH(status->jobs, status->job_count, status->job_capacity) =
            (struct job_status){.newest_success = SIZE_MAX, .machine = machine, .turn = turn};
    struct job_status *job = &status->jobs[status_of_job(status, profile) - status->jobs];
    if (turn > job->turn + job->most_missed)
        job->most_missed = turn - job->turn - 1;
    job->turn = turn;
    job->profile = profile;
    job->newest = commit;
    if (profile->outcome == OUTCOME_OK) {
        job->newest_success = commit;
        job->failures = 0;
    } else if (job->failures++ == 0) {
        job->first_failure = commit;
    }
}

static void follow_jobs(struct status *status, const struct commit_range *commits,
                        const struct history *history)
{
    struct names machines = {0};
    struct machine_turns *turns = NULL;
    size_t capacity = 0;
    for (size_t commit = 0; commit < commits->count; commit++) {
        const struct commit_summary *summary = &commits->summaries[commit];
        for (size_t i = 0; i < summary->count; i++) {
            const size_t machine = names_intern(&machines, summary->profiles[i].machine);
            struct machine_turns *own = turns && machine < status->machine_count
                                            ? &turns[machine]
                                            : ARRAY_PUSH(turns, status->machine_count, capacity);
            own->count += !own->count || own->newest != commit;
            own->newest = commit;
            add_outcome(status, &summary->profiles[i], commit, machine, own->count);
        }
    }
    for (size_t i = 0; turns && i < status->job_count; i++) {
        struct job_status *job = &status->jobs[i];
        job->missed = turns[job->machine].count - job->turn;
        const bool is_overdue = job->missed > job->most_missed;
        if (is_overdue && !history_pipeline(history, job->profile->job))
            job->state = JOB_REMOVED;
        else if (job->failures)
            job->state = JOB_FAILING;
        else if (is_overdue)
            job->state = JOB_OVERDUE;
    }
    free(turns);
    names_free(&machines);
}

/* Whether pairs show a change of a detail, such as CPU time, that noise hid in the main series. */
static bool is_sole_witness(const struct timeline *timeline, const struct timeline_point *point)
{
    if (point->change.evidence != EVIDENCE_PAIRED || !policy_is_change(point->change.verdict))
        return false;
    for (size_t i = 0; i < point->profile->series_count; i++) {
        const struct series_summary *other = &point->profile->series[i];
        if (other->traits.is_detail || other->traits.noise != NOISE_TIMING ||
            !text_equal(other->name, point->series->name))
            continue;
        const struct timeline_point *same =
            timeline_point_at(timeline_find(timeline, other), point->commit);
        if (same && same->own.verdict == VERDICT_UNKNOWN &&
            same->change.verdict != point->change.verdict)
            return true;
    }
    return false;
}

static bool is_shown(const struct timeline *timeline, const struct timeline_series *line)
{
    bool has_news = !timeline_newest(line)->series->traits.is_detail;
    for (size_t i = 0; i < line->count && !has_news; i++)
        has_news = is_sole_witness(timeline, &line->points[i]);
    return has_news;
}

static void gather_tracks(struct status *status, const struct timeline *timeline, size_t first)
{
    struct names ids = {0};
    for (size_t i = 0; i < timeline->count; i++) {
        const struct timeline_series *line = &timeline->series[i];
        const struct timeline_point *newest = timeline_newest(line);
        if (!is_shown(timeline, line))
            continue;
        const uint64_t id =
            hash_text(site_series_id(line->profile, newest->series), line->profile->machine);
        const size_t number = names_intern(&ids, id_text(id).text);
        struct track *track =
            number < status->track_count
                ? &status->tracks[number]
                : ARRAY_PUSH(status->tracks, status->track_count, status->track_capacity);
        track->job = status_of_job(status, line->profile);
        track->points = array_reserve(track->points, &track->capacity, track->count + line->count,
                                      sizeof(struct timeline_point *));
        for (size_t j = 0; j < line->count; j++)
            track->points[track->count++] = &line->points[j];
    }
    names_free(&ids);

    size_t kept = 0;
    for (size_t i = 0; i < status->track_count; i++) {
        struct track *track = &status->tracks[i];
        qsort(track->points, track->count, sizeof(struct timeline_point *), site_compare_points);
        if (track_newest(track)->commit >= first)
            status->tracks[kept++] = *track;
        else
            free(track->points);
    }
    status->track_count = kept;
}

/* The verdict on several changes together. The errors of timings add up, as in a drift. */
static enum verdict judge_sum(const struct event *event, const struct timeline_change *change)
{
    const struct traits *traits = &event->point->series->traits;
    const struct step_rules rules = policy_step_rules(traits);
    const enum evidence weaker =
        event->evidence < change->evidence ? event->evidence : change->evidence;
    const double threshold = weaker == EVIDENCE_EXACT ? rules.exact_step - 1
                             : weaker == EVIDENCE_PAIRED
                                 ? M_SQRT2 * policy_threshold(traits, weaker, NULL)
                                 : rules.confirmed_step - 1;
    return policy_judge(traits, event->ratio * change->ratio, threshold);
}

static bool still_holds(const struct event *event)
{
    return event->kind == EVENT_WORSE || event->kind == EVENT_ACCEPTED;
}

/*
 * An improvement mends the regression that it undoes, as a revert does, or else the newest ones as
 * far as it goes. Returns whether that is all that it does.
 */
static bool mend(struct track *track, const struct timeline_point *point)
{
    struct timeline_change left = point->change;
    for (size_t i = track->event_count; i-- > 0;) {
        struct event *event = &track->events[i];
        if (still_holds(event) && judge_sum(event, &left) == VERDICT_UNCHANGED) {
            event->kind = EVENT_MENDED;
            event->mender = point;
            return true;
        }
    }
    for (size_t i = track->event_count; i-- > 0;) {
        struct event *event = &track->events[i];
        if (!still_holds(event))
            continue;
        const enum verdict verdict = judge_sum(event, &left);
        left.ratio *= event->ratio;
        left.evidence = left.evidence < event->evidence ? left.evidence : event->evidence;
        event->mender = point;
        if (verdict == VERDICT_REGRESSION) {
            event->ratio = left.ratio;
            event->evidence = left.evidence;
            return true;
        }
        event->kind = EVENT_MENDED;
        if (verdict != VERDICT_IMPROVEMENT)
            return true;
    }
    return false;
}

static void add_event(struct track *track, enum event_kind kind, const struct timeline_point *point,
                      const struct timeline_point *before)
{
    *ARRAY_PUSH(track->events, track->event_count, track->event_capacity) = (struct event){
        kind, track, point, before, NULL, point->change.ratio, point->change.evidence};
}

static void follow_changes(struct track *track, const struct commit_range *commits, size_t first)
{
    for (size_t i = 1; i < track->count; i++) {
        const struct timeline_point *point = track->points[i];
        const struct timeline_point *before = track->points[i - 1];
        const struct timeline_change *change = &point->change;
        if (point->commit < first)
            continue;
        if (change->verdict == VERDICT_REGRESSION && change->base)
            add_event(track, status_find_acceptance(commits, point) ? EVENT_ACCEPTED : EVENT_WORSE,
                      point, change->base);
        else if (change->verdict == VERDICT_IMPROVEMENT && change->base)
            add_event(track, mend(track, point) ? EVENT_MENDING : EVENT_BETTER, point,
                      change->base);
        else if (!change->base && (point->is_break || point->profile->key != before->profile->key))
            add_event(track, EVENT_UNLIKE, point, before);
    }
    /* A detail's other changes have mended what they could, and are told by the main series. */
    size_t kept = 0;
    for (size_t i = 0; i < track->event_count; i++) {
        const struct timeline_point *point = track->events[i].point;
        if (!point->series->traits.is_detail || is_sole_witness(&commits->timeline, point))
            track->events[kept++] = track->events[i];
    }
    track->event_count = kept;
    for (size_t i = 0; i < track->event_count; i++) {
        struct event *event = &track->events[i];
        const double severity = policy_severity(&event->point->series->traits, event->ratio, false);
        event->weight = policy_weight(fmax(severity, 1 / severity), event->evidence);
        if (event->kind == EVENT_WORSE && track_has_ended(track))
            event->kind = EVENT_PAST;
    }
}

void status_build(struct status *out, const struct commit_range *commits, size_t first,
                  const struct history *history)
{
    *out = (struct status){0};
    follow_jobs(out, commits, history);
    gather_tracks(out, &commits->timeline, first);
    for (size_t i = 0; i < out->track_count; i++)
        follow_changes(&out->tracks[i], commits, first);
}

void status_free(struct status *status)
{
    for (size_t i = 0; i < status->track_count; i++) {
        free(status->tracks[i].points);
        free(status->tracks[i].events);
    }
    free(status->tracks);
    free(status->jobs);
    names_free(&status->job_ids);
}

const struct job_status *status_of_job(const struct status *status,
                                       const struct profile_summary *profile)
{
    size_t number = 0;
    names_find(&number, &status->job_ids, id_of_job(profile).text);
    return &status->jobs[number];
}

const struct timeline_point *track_newest(const struct track *track)
{
    return track->points[track->count - 1];
}

bool track_has_ended(const struct track *track)
{
    return track->job->state == JOB_REMOVED ||
           track_newest(track)->commit < track->job->newest_success;
}

const struct view_acceptance *status_find_acceptance(const struct commit_range *commits,
                                                     const struct timeline_point *point)
{
    const struct view_acceptance *found = NULL;
    for (size_t back = 0; !found && back <= point->change.unmeasured && back <= point->commit;
         back++)
        found = view_find_acceptance(&commits->sources[point->commit - back], point->profile->job);
    return found;
}

int event_compare_weights(const void *left, const void *right)
{
    const struct event *a = *(const struct event *const *)left;
    const struct event *b = *(const struct event *const *)right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    if (a->track != b->track)
        return a->track > b->track ? 1 : -1;
    return (a > b) - (a < b);
}
