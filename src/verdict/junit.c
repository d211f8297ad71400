/* A comparison as a JUnit report, a test case for each series. The SVG writer writes any XML. */
#include "verdict/report.h"

#include <stdlib.h>

#include "svg/writer.h"

enum result { RESULT_PASSED, RESULT_FAILURE, RESULT_ERROR, RESULT_SKIPPED, RESULT_KINDS };

static enum result result_of_change(const struct change *change)
{
    if (change->verdict == VERDICT_REGRESSION && !change->accepted)
        return RESULT_FAILURE;
    return change->verdict == VERDICT_UNKNOWN ? RESULT_SKIPPED : RESULT_PASSED;
}

static enum result result_of_remark(const struct job_remark *remark)
{
    if (remark->needs_acceptance)
        return remark->accepted ? RESULT_PASSED : RESULT_FAILURE;
    return job_fate_is_error(remark->fate) ? RESULT_ERROR : RESULT_SKIPPED;
}

/* Takes `name` and `message`. */
static void add_case(struct svg *xml, const char *job, char *name, enum result result,
                     char *message, const char *output)
{
    static const char *const tags[] = {"system-out", "failure", "error", "skipped"};
    svg_open(xml, "testcase", NULL);
    svg_attribute(xml, "classname", job);
    svg_attribute(xml, "name", name);
    svg_open(xml, tags[result], NULL);
    svg_attribute(xml, "message", result == RESULT_PASSED ? NULL : message);
    svg_content(xml, output ? output : message);
    svg_close(xml);
    svg_close(xml);
    free(name);
    free(message);
}

int verdict_add_junit(struct buffer *out, const struct verdict_report *report)
{
    const struct comparison *comparison = report->comparison;
    struct svg xml = {.out = out};
    double counts[RESULT_KINDS] = {0};
    for (size_t i = 0; i < comparison->change_count; i++)
        counts[result_of_change(&comparison->changes[i])]++;
    for (size_t i = 0; i < comparison->remark_count; i++)
        counts[result_of_remark(&comparison->remarks[i])]++;
    /* A report without cases would read as a pass. */
    const size_t case_count = comparison->change_count + comparison->remark_count;
    counts[RESULT_SKIPPED] += !case_count;
    buffer_add_text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    svg_open(&xml, "testsuites", NULL);
    svg_open(&xml, "testsuite", NULL);
    svg_attribute(&xml, "name", "perf");
    svg_number(&xml, "tests", case_count ? (double)case_count : 1);
    svg_number(&xml, "failures", counts[RESULT_FAILURE]);
    svg_number(&xml, "errors", counts[RESULT_ERROR]);
    svg_number(&xml, "skipped", counts[RESULT_SKIPPED]);
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        add_case(&xml, change->job, verdict_subject(change), result_of_change(change),
                 verdict_sentence(change), NULL);
    }
    for (size_t i = 0; i < comparison->remark_count; i++) {
        const struct job_remark *remark = &comparison->remarks[i];
        add_case(&xml, remark->job,
                 xformat("%s %s", remark->job, remark->collector ? remark->collector : "job"),
                 result_of_remark(remark), verdict_remark(remark), remark->output);
    }
    if (!case_count)
        add_case(&xml, "perf", xstrdup("verdict"), RESULT_SKIPPED, verdict_headline(comparison),
                 NULL);
    struct strlist cautions = {0};
    verdict_list_cautions(&cautions, comparison);
    char *notes = strlist_join(&cautions, ". ");
    svg_open(&xml, "system-out", NULL);
    svg_content(&xml, notes);
    svg_close(&xml);
    svg_close(&xml);
    svg_close(&xml);
    free(notes);
    strlist_free(&cautions);
    return svg_finish(&xml);
}
