/* The front page, and the list of all commits. */
#include <math.h>
#include <stdlib.h>

#include "site/page.h"
#include "site/pages.h"
#include "svg/shapes.h"
#include "util/number.h"
#include "util/text.h"

enum { SPARK_WIDTH = 150, SPARK_HEIGHT = 28, SPARK_MARGIN = 4, SPARK_POINTS = 60 };
enum { FRONT_COMMITS = 15 };

/* A sparkline spans at least this share of its values, so that noise looks flat. */
#define SPARK_LEAST_SPAN 0.25

struct row {
    const struct site_series *series;
    const struct timeline_series *line;
    const struct timeline_point *point; /* where the change happened */
    struct timeline_change change;
    double weight; /* rows are ordered by it */
};

struct spark {
    const struct timeline_point *first, *last;
    double middle, half_span;
};

static struct spark spark_of(const struct timeline_series *line)
{
    const size_t count = line->count < SPARK_POINTS ? line->count : SPARK_POINTS;
    struct spark spark = {.first = &line->points[line->count - count],
                          .last = timeline_newest(line)};
    double low = INFINITY;
    double high = -INFINITY;
    for (const struct timeline_point *point = spark.first; point <= spark.last; point++) {
        low = fmin(low, point->value);
        high = fmax(high, point->value);
    }
    spark.middle = low / 2 + high / 2;
    spark.half_span = fmax(high / 2 - low / 2, fabs(spark.middle) * SPARK_LEAST_SPAN / 2);
    return spark;
}

static struct point spark_place(const struct spark *spark, const struct timeline_point *point)
{
    const double steps = (double)(spark->last - spark->first);
    const double along = steps > 0 ? (double)(point - spark->first) / steps : 1;
    const double up = spark->half_span > 0 ? (point->value - spark->middle) / spark->half_span : 0;
    return (struct point){SPARK_MARGIN + along * (SPARK_WIDTH - 2 * SPARK_MARGIN),
                          SPARK_HEIGHT / 2.0 - up * (SPARK_HEIGHT / 2.0 - SPARK_MARGIN)};
}

static void add_sparkline(struct svg *svg, const struct row *row)
{
    const struct spark spark = spark_of(row->line);
    struct buffer path = {0};
    for (const struct timeline_point *point = spark.first; point <= spark.last; point++) {
        const struct point at = spark_place(&spark, point);
        buffer_add_char(&path, point == spark.first || point->is_break ? 'M' : 'L');
        svg_add_coordinate(svg, &path, at.x);
        buffer_add_char(&path, ' ');
        svg_add_coordinate(svg, &path, at.y);
    }
    svg_open(svg, "svg", "spark blue");
    svg_number(svg, "width", SPARK_WIDTH);
    svg_number(svg, "height", SPARK_HEIGHT);
    svg_attribute(svg, "aria-hidden", "true");
    svg_open(svg, "path", NULL);
    svg_attribute(svg, "d", buffer_text(&path));
    svg_close(svg);
    const struct point mark = spark_place(&spark, row->point);
    svg_open(svg, "circle", NULL);
    svg_number(svg, "cx", mark.x);
    svg_number(svg, "cy", mark.y);
    svg_number(svg, "r", 2.5);
    svg_close(svg);
    svg_close(svg);
    buffer_free(&path);
}

static void add_row(struct page *page, const struct row *row)
{
    const struct profile_summary *profile = row->line->profile;
    const struct series_summary *newest = timeline_newest(row->line)->series;
    const bool has_machines = page->site->has_machines;
    char *name = site_series_name(profile, newest);
    svg_open(&page->html, "tr", NULL);
    svg_attribute(&page->html, "data-words", profile->collector);
    svg_open(&page->html, "td", "name");
    page_link(page, NULL, page_of_series(row->series->id).text, name);
    page_textf(page, "span", "grey", "%s%s%s", newest->metric, has_machines ? " on " : "",
               has_machines ? profile->machine : "");
    page_close(page);
    svg_open(&page->html, "td", NULL);
    add_sparkline(&page->html, row);
    page_close(page);
    cell_value(page, newest);
    cell_change(page, row->point, row->change);
    cell_commit(page, row->point->commit, profile);
    page_close(page);
    free(name);
}

/* Whether the job was defined anew, so that another line goes on where this one ends. */
static bool is_superseded(const struct site_series *series, const struct timeline_series *line)
{
    for (size_t i = 0; i < series->count; i++)
        if (text_equal(series->lines[i]->profile->machine, line->profile->machine) &&
            timeline_newest(series->lines[i])->commit > timeline_newest(line)->commit)
            return true;
    return false;
}

/* Doubling and halving weigh the same. An unknown change, or one of a tiny function, weighs least.
 */
static double weigh_change(const struct timeline_point *point)
{
    const struct traits *traits = &point->series->traits;
    if (!(point->change.ratio >= 0) || (point->change.kind == TIMELINE_PLAIN &&
                                        point->series->is_slight && point[-1].series->is_slight))
        return -1;
    return policy_weight(policy_severity(traits, point->change.ratio, false),
                         policy_evidence(traits, false));
}

/* A row shows the largest recent step or drift, or else the newest change if that is recent. */
static struct row make_row(const struct site *site, const struct site_series *series,
                           const struct timeline_series *line)
{
    struct row row = {series, line, timeline_newest(line), {.ratio = NAN}, -1};
    for (size_t i = line->count; i-- > 0 && line->points[i].commit >= site->first_recent;) {
        const struct timeline_point *point = &line->points[i];
        const double weight = weigh_change(point);
        const bool is_larger = row.change.kind == TIMELINE_PLAIN || weight > row.weight;
        if (point == row.point || (point->change.kind != TIMELINE_PLAIN && is_larger))
            row = (struct row){series, line, point, point->change, weight};
    }
    return row;
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    const int order = (a->weight < b->weight) - (a->weight > b->weight);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static void add_series(struct page *page)
{
    const struct site *site = page->site;
    struct row *rows = xcalloc(site->commits.timeline.count, sizeof(*rows));
    size_t count = 0;
    for (size_t i = 0; i < site->series_count; i++) {
        const struct site_series *series = &site->series[i];
        for (size_t j = 0; j < series->count; j++)
            if (!is_superseded(series, series->lines[j]))
                rows[count++] = make_row(site, series, series->lines[j]);
    }
    qsort(rows, count, sizeof(*rows), compare_rows);
    page_text(page, "h2", NULL, "Series");
    page_textf(page, "p", "grey",
               "The largest recent changes come first: a step or a drift within the last %d "
               "measured commits, or else, in grey, the newest change, which may be noise.",
               SITE_RECENT_COMMITS);
    page_open_table(
        page, "series",
        (const char *const[]){"Series", "Trend", ">Newest", "", ">Change", "", "Commit", NULL});
    for (size_t i = 0; i < count; i++)
        add_row(page, &rows[i]);
    page_close_table(page);
    free(rows);
}

static void add_outcomes(struct page *page, const struct commit_summary *summary)
{
    size_t failed = 0;
    for (size_t i = 0; i < summary->count; i++)
        failed += summary->profiles[i].outcome != OUTCOME_OK;
    if (failed)
        page_textf(page, "td", "worse", "%zu of %zu failed", failed, summary->count);
    else if (summary->count)
        page_textf(page, "td", "grey", "%zu profile%s", summary->count,
                   text_plural(summary->count));
    else
        page_text(page, "td", "grey", "not measured");
}

static void add_commits(struct page *page, size_t limit)
{
    const struct commit_range *commits = &page->site->commits;
    page_open_table(page, "commits",
                    (const char *const[]){"Commit", "Subject", "Date", "Results", NULL});
    for (size_t shown = 0; shown < commits->count && shown < limit; shown++) {
        const size_t commit = commits->count - 1 - shown;
        cell_open_commit_row(page, commit);
        cell_commit(page, commit, NULL);
        cell_subject(page, commit);
        page_text(page, "td", "grey", number_date(commits->sources[commit].time).text);
        add_outcomes(page, &commits->summaries[commit]);
        page_close(page);
    }
    page_close_table(page);
}

int overview_write(struct site_files *files, const struct site *site)
{
    const struct commit_range *commits = &site->commits;
    struct page page;
    page_open(&page, site, files, SITE_FRONT_PAGE, NULL);
    page_text(&page, "h1", NULL, site->request->title);
    page_textf(&page, "p", "grey", "%zu series over %zu measured commit%s, from %s to %s.",
               site->series_count, site->measured_count, text_plural(site->measured_count),
               number_date(commits->sources[0].time).text,
               number_date(commits->sources[commits->count - 1].time).text);
    page_search(&page, "Search series and commits", true);
    if (site->series_count)
        add_series(&page);
    page_text(&page, "h2", NULL, "Newest commits");
    add_commits(&page, FRONT_COMMITS);
    return page_save(&page);
}

int commit_list_write(struct site_files *files, const struct site *site)
{
    struct page page;
    page_open(&page, site, files, PAGE_COMMITS, "Commits");
    page_text(&page, "h1", NULL, "Commits");
    page_search(&page, "Search by subject, id, author, tag or date", false);
    add_commits(&page, SIZE_MAX);
    return page_save(&page);
}
