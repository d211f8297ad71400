#include "site/cells.h"

#include <math.h>
#include <stdlib.h>

#include "profile/conditions.h"
#include "timeline/change_words.h"
#include "util/number.h"
#include "util/text.h"

enum { SHORT_SUBJECT_BYTES = 100 };

/* Some projects write a paragraph as a subject. The commit's page and its list have it whole. */
static void add_short_subject(struct page *page, size_t commit)
{
    const char *subject = page->site->pages[commit].source.subject;
    const char *cut =
        strlen(subject) > SHORT_SUBJECT_BYTES ? memrchr(subject, ' ', SHORT_SUBJECT_BYTES) : NULL;
    char *text = cut ? xformat("%.*s …", (int)(cut - subject), subject) : xstrdup(subject);
    svg_content(&page->html, text);
    free(text);
}

void link_commit(struct page *page, size_t commit, const struct profile_summary *job)
{
    const struct view_source *source = &page->site->pages[commit].source;
    if (site_has_page(page->site, commit))
        page_link(page, "id", page_of_job(source->commit, job).text, source->label);
    else
        page_text(page, "span", "id", source->label);
}

void cell_commit(struct page *page, size_t commit, const struct profile_summary *job)
{
    svg_open(&page->html, "td", NULL);
    link_commit(page, commit, job);
    page_close(page);
}

void cell_open_commit_row(struct page *page, size_t commit)
{
    const struct view_source *source = &page->site->pages[commit].source;
    char *words =
        xformat("%s %.*s", source->commit, (int)strcspn(source->author, "<"), source->author);
    svg_open(&page->html, "tr", NULL);
    svg_attribute(&page->html, "data-words", words);
    free(words);
}

void cell_subject(struct page *page, size_t commit)
{
    const struct view_source *source = &page->site->pages[commit].source;
    svg_open(&page->html, "td", "name");
    if (source->tags)
        page_textf(page, "b", NULL, "(%s)", source->tags);
    if (page->site->pages[commit].merge != SIZE_MAX)
        page_text(page, "span", "grey", "↳ merged:");
    svg_content(&page->html, source->subject);
    page_close(page);
}

void cell_series(struct page *page, const struct profile_summary *profile,
                 const struct series_summary *series)
{
    const bool has_machines = page->site->status.machine_count > 1 && *profile->machine;
    char *name = site_series_name(profile, series);
    svg_open(&page->html, "td", "name");
    if (site_has_series(page->site, profile, series))
        page_link(page, NULL, page_of_series(site_series_id(profile, series)).text, name);
    else
        page_text(page, "span", NULL, name);
    page_textf(page, "span", "grey", "%s%s%s", series->metric, has_machines ? " on " : "",
               has_machines ? profile->machine : "");
    page_close(page);
    free(name);
}

void cell_value(struct page *page, const struct series_summary *series)
{
    const struct size_median *top = &series->points[0];
    page_text(page, "td", "number", number_human(top->median, series->unit).text);
    if (isnan(top->size))
        page_text(page, "td", NULL, "");
    else
        page_textf(page, "td", "grey", "at n = %s%s%s", number_exact(top->size).text,
                   *series->class_name ? ", " : "", series->class_name);
}

static void add_amount(struct page *page, enum verdict verdict, const char *amount)
{
    if (policy_is_change(verdict))
        page_text(page, "b", verdict == VERDICT_REGRESSION ? "worse" : "better", amount);
    else
        page_text(page, "span", "grey", amount);
}

static void add_command(struct page *page, const char *command, const char *job)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s --job ", command);
    text_add_shell_quoted(&text, job);
    page_text(page, "code", NULL, buffer_text(&text));
    buffer_free(&text);
}

static void add_remarks(struct page *page, const struct timeline_point *point, bool tells_place)
{
    const struct timeline_change *change = &point->change;
    const struct change_words words = change_words_of(point);
    const struct view_acceptance *acceptance = status_find_acceptance(&page->site->commits, point);
    const bool is_change = policy_is_change(change->verdict);
    struct strlist remarks = {0};
    if (is_change && change->evidence == EVIDENCE_STORED)
        strlist_add(&remarks, "stored timings");
    else if (is_change)
        strlist_take(&remarks,
                     xformat("%s, %s", change->verdict == VERDICT_REGRESSION ? "worse" : "better",
                             evidence_name(change->evidence)));
    if (*words.place && tells_place)
        strlist_take(&remarks,
                     xformat("%s%s", change->kind == TIMELINE_DRIFT ? "drift " : "", words.place));
    if (point->old_class)
        strlist_take(&remarks, xformat("%s, was %s", point->series->class_name, point->old_class));
    if (acceptance && change->verdict == VERDICT_REGRESSION)
        strlist_take(&remarks,
                     xformat("accepted%s%s", *acceptance->reason ? ": " : "", acceptance->reason));
    char *text = strlist_join(&remarks, "; ");
    if (*text)
        page_text(page, "span", NULL, text);
    if (*words.command)
        add_command(page, words.command, point->profile->job);
    free(text);
    strlist_free(&remarks);
}

void cell_change(struct page *page, const struct timeline_point *point)
{
    svg_open(&page->html, "td", "number");
    add_amount(page, point->change.verdict, change_words_of(point).amount);
    page_close(page);
    svg_open(&page->html, "td", "remarks grey");
    add_remarks(page, point, true);
    page_close(page);
}

void events_open_table(struct page *page, enum event_view view)
{
    const char *const headings[] = {"Series",
                                    ">Change",
                                    "Old → new",
                                    view == EVENTS_TODAY ? "Commit" : "Evidence",
                                    view == EVENTS_TODAY ? "Evidence" : NULL,
                                    NULL};
    page_open_table(page, "events", headings);
}

/* Paired timings were taken apart from the stored ones, so only the levels agree with their ratio.
 */
static void cell_old_and_new(struct page *page, const struct event *event, bool shows_rest)
{
    const struct series_summary *old = event->before->series;
    const struct series_summary *new = event->point->series;
    struct size_median from = old->points[0];
    struct size_median to = new->points[0];
    if (event->kind != EVENT_UNLIKE && event->point->change.evidence == EVIDENCE_PAIRED) {
        from.median = event->before->level;
        to.median = event->point->level;
    } else if (!size_medians_match(&from, &to, old->points, old->point_count, new->points,
                                   new->point_count)) {
        from = old->points[0];
        to = new->points[0];
    }
    page_textf(page, "td", NULL, "%s → %s%s", number_human(from.median, old->unit).text,
               number_human(to.median, new->unit).text, shows_rest ? " at first" : "");
}

static void add_unlikeness(struct page *page, const struct event *event)
{
    const struct view_source *sources = page->site->commits.sources;
    const struct profile_summary *old = event->before->profile;
    const struct profile_summary *new = event->point->profile;
    char *difference = conditions_difference(old->conditions, new->conditions);
    page_textf(page, "span", NULL, "%s changed, so the values do not compare",
               old->key != new->key ? "the job's definition"
               : difference         ? difference
                                    : "the sizes");
    free(difference);
    if (history_pipeline(page->site->request->range.history, new->job))
        add_command(page,
                    page_path_format("perf check %s %s", sources[event->before->commit].label,
                                     sources[event->point->commit].label)
                        .text,
                    new->job);
}

void events_add_amount(struct page *page, const struct event *event)
{
    add_amount(page, VERDICT_REGRESSION,
               change_words_amount(VERDICT_REGRESSION, event->evidence, event->ratio).amount);
}

static void add_mender(struct page *page, const struct event *event)
{
    svg_open(&page->html, "div", NULL);
    if (event->kind == EVENT_MENDED)
        page_text(page, "b", "better", "mended by");
    else
        page_textf(page, "span", NULL, "at first %s; partly mended by",
                   change_words_of(event->point).amount);
    link_commit(page, event->mender->commit, NULL);
    add_short_subject(page, event->mender->commit);
    page_close(page);
}

/* The commit that ends a gap or a drift is no more to blame than the others in it. */
static bool is_spread(const struct event *event)
{
    return event->kind != EVENT_UNLIKE && *change_words_of(event->point).place;
}

void events_add_place(struct page *page, const struct event *event)
{
    const struct timeline_point *point = event->point;
    const struct view_source *sources = page->site->commits.sources;
    const struct change_words words = change_words_of(point);
    if (!is_spread(event))
        link_commit(page, point->commit, NULL);
    else if (point->change.kind == TIMELINE_DRIFT)
        page_link(page, NULL, page_of_commit(sources[point->commit].commit).text,
                  page_path_format("drift %s, %s..%s", words.place,
                                   sources[event->before->commit].label,
                                   sources[point->commit].label)
                      .text);
    else
        page_link(page, NULL, page_of_commit(sources[point->commit].commit).text, words.place);
}

static void cell_cause(struct page *page, const struct event *event)
{
    svg_open(&page->html, "td", "cause");
    events_add_place(page, event);
    if (!is_spread(event))
        add_short_subject(page, event->point->commit);
    if (event->mender)
        add_mender(page, event);
    page_close(page);
}

void events_add_row(struct page *page, const struct event *event, enum event_view view)
{
    const struct timeline_point *point = event->point;
    /* Of a regression that was partly mended, the amount is what remains. */
    const bool shows_rest = view == EVENTS_TODAY && event->mender && event->kind != EVENT_MENDED;
    cell_open_commit_row(page, point->commit);
    cell_series(page, point->profile, point->series);
    svg_open(&page->html, "td", "number");
    if (event->kind == EVENT_UNLIKE)
        page_text(page, "span", "grey", "not known");
    else if (view == EVENTS_TODAY && event->kind == EVENT_MENDED)
        page_text(page, "span", "grey", change_words_of(point).amount);
    else if (shows_rest)
        events_add_amount(page, event);
    else
        add_amount(page, point->change.verdict, change_words_of(point).amount);
    page_close(page);
    cell_old_and_new(page, event, shows_rest);
    if (view == EVENTS_TODAY)
        cell_cause(page, event);
    svg_open(&page->html, "td", "remarks grey");
    if (event->kind == EVENT_UNLIKE)
        add_unlikeness(page, event);
    else
        add_remarks(page, point, view == EVENTS_OF_COMMIT);
    page_close(page);
    page_close(page);
}

const char *job_failure(const struct profile_summary *profile)
{
    return *profile->reason ? profile->reason : outcome_name(profile->outcome);
}

void job_add_state(struct page *page, const struct job_status *job)
{
    if (job->state == JOB_CURRENT)
        return;
    if (job->state == JOB_FAILING) {
        page_textf(page, "b", "worse", "failing for %zu commit%s, since", job->failures,
                   text_plural(job->failures));
        link_commit(page, job->first_failure, job->profile);
        return;
    }
    page_text(page, "span", NULL,
              job->state == JOB_REMOVED ? "removed after" : "not measured since");
    link_commit(page, job->newest, job->profile);
}
