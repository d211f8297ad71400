#include "check/narrow.h"

#include "util/text.h"

/* A job that failed may have no series, and then goes by its own name. */
static bool wants_job(const struct stored_request *request, const struct view_settings *settings,
                      const char *job)
{
    const struct profile_list *const sides[] = {request->old, request->new};
    bool has_series = false;
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        const struct profile_list *profiles = sides[side];
        for (size_t i = 0; i < profiles->count; i++) {
            const struct profile *profile = &profiles->items[i];
            for (size_t j = 0; j < profile->series_count && text_equal(profile->header.job, job);
                 j++) {
                if (view_wants_series(settings, &profile->series[j]))
                    return true;
                has_series = true;
            }
        }
    }
    return !has_series && (!settings->series.count || strlist_matches(&settings->series, job));
}

void comparison_narrow(struct comparison *kept, const struct stored_request *request,
                       const struct view_settings *settings)
{
    struct comparison dropped = {0};
    size_t count = 0;
    for (size_t i = 0; i < kept->change_count; i++) {
        const struct change change = kept->changes[i];
        if (view_wants_series(settings, &(struct series){change.name, change.metric}))
            kept->changes[count++] = change;
        else
            *ARRAY_PUSH(dropped.changes, dropped.change_count, dropped.change_capacity) = change;
    }
    kept->change_count = count;
    count = 0;
    for (size_t i = 0; i < kept->remark_count; i++) {
        const struct job_remark remark = kept->remarks[i];
        if (wants_job(request, settings, remark.job))
            kept->remarks[count++] = remark;
        else
            *ARRAY_PUSH(dropped.remarks, dropped.remark_count, dropped.remark_capacity) = remark;
    }
    kept->remark_count = count;
    comparison_free(&dropped);
}
