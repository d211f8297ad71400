#include "ci/reports.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "svg/writer.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/text.h"
#include "verdict/causes.h"

/* GitHub drops the whole of a larger summary. */
enum { SUMMARY_BYTES_MAX = 1 << 20 };

#define FOLD_START "<details"
#define FOLD_END "</details>"
#define CUT_NOTE "\nThe rest did not fit here. The job's log has the whole report.\n"

bool ci_explanation_add(struct buffer *out, const struct comparison *explanation)
{
    const size_t before = out->length;
    for (size_t i = 0; i < explanation->change_count; i++) {
        const struct change *change = &explanation->changes[i];
        if (!causes_belong_in_verdict(change))
            continue;
        char *sentence = verdict_sentence(change);
        text_add_clean(out, sentence);
        buffer_add_char(out, '\n');
        causes_add_text(out, change, VERDICT_CAUSES_MAX, false);
        free(sentence);
    }
    return out->length > before;
}

/* Indented code, unlike a fence, cannot be closed by the text in it. */
static void add_quoted(struct buffer *out, const char *heading, const char *text)
{
    buffer_printf(out, "%s\n\n", heading);
    text_add_clean_lines(out, text, "    ");
    buffer_add_char(out, '\n');
}

int ci_reports_set_verdict(struct ci_reports *reports, const struct verdict_report *verdict,
                           const struct comparison *explanation)
{
    struct buffer causes = {0};
    buffer_resize(&reports->markdown, 0);
    buffer_resize(&reports->causes, 0);
    buffer_resize(&reports->junit, 0);
    verdict_add_markdown(&reports->markdown, verdict);
    if (ci_explanation_add(&causes, explanation))
        add_quoted(&reports->causes, "\n#### Why", buffer_text(&causes));
    buffer_free(&causes);
    return verdict_add_junit(&reports->junit, verdict);
}

static void set_only_case(struct buffer *junit, bool is_error, const char *message)
{
    struct svg xml = {.out = junit};
    buffer_resize(junit, 0);
    svg_open(&xml, "testsuites", NULL);
    svg_open(&xml, "testsuite", NULL);
    svg_attribute(&xml, "name", "perf ci");
    svg_attribute(&xml, "tests", "1");
    svg_attribute(&xml, is_error ? "errors" : "skipped", "1");
    svg_open(&xml, "testcase", NULL);
    svg_attribute(&xml, "classname", "perf");
    svg_attribute(&xml, "name", "verdict");
    svg_open(&xml, is_error ? "error" : "skipped", NULL);
    svg_content(&xml, message);
    for (int i = 0; i < 4; i++)
        svg_close(&xml);
    svg_finish(&xml);
}

void ci_reports_set_note(struct ci_reports *reports, const char *note)
{
    buffer_printf(&reports->markdown, "### Performance\n\n%s\n", note);
    set_only_case(&reports->junit, false, note);
}

void ci_reports_add_error(struct ci_reports *reports, const char *message)
{
    add_quoted(&reports->errors, "### Performance: error", message);
    annotations_add(&reports->annotations, true, "perf-history", message);
    set_only_case(&reports->junit, true, message);
}

void ci_reports_free(struct ci_reports *reports)
{
    buffer_free(&reports->errors);
    buffer_free(&reports->markdown);
    buffer_free(&reports->causes);
    buffer_free(&reports->junit);
    annotations_free(&reports->annotations);
}

/* Cuts between lines and closes the open folds. Users' text never starts a line with a tag. */
static void add_fitted(struct buffer *out, const struct buffer *markdown, size_t limit)
{
    const char *text = buffer_text(markdown);
    size_t kept = markdown->length <= limit ? markdown->length : 0;
    size_t folds = 0;
    while (kept < markdown->length) {
        const char *line = text + kept;
        const size_t length = strcspn(line, "\n") + 1;
        const size_t ending = (folds + 1) * strlen("\n" FOLD_END "\n") + strlen(CUT_NOTE);
        if (kept + length + ending > limit)
            break;
        folds += text_after(line, FOLD_START) != NULL;
        folds -= folds && text_after(line, FOLD_END);
        kept += length;
    }
    buffer_add(out, text, kept);
    for (; folds; folds--)
        buffer_add_text(out, "\n" FOLD_END "\n");
    if (kept < markdown->length && strlen(CUT_NOTE) <= limit)
        buffer_add_text(out, CUT_NOTE);
}

/* The errors and the causes get a quarter each at most, so that neither pushes out the verdict. */
void ci_reports_add_markdown(struct buffer *out, const struct ci_reports *reports, size_t limit)
{
    struct buffer causes = {0};
    const size_t start = out->length;
    add_fitted(&causes, &reports->causes, limit / 4);
    add_fitted(out, &reports->errors, limit / 4);
    add_fitted(out, &reports->markdown, limit - causes.length - (out->length - start));
    buffer_add_text(out, buffer_text(&causes));
    buffer_free(&causes);
}

int ci_reports_write(const struct ci_reports *reports, const char *folder)
{
    struct buffer comment = {0};
    struct buffer quality = {0};
    ci_reports_add_markdown(&comment, reports, CI_COMMENT_BYTES_MAX);
    annotations_add_code_quality(&quality, &reports->annotations);
    const bool is_written =
        folder_create_file(folder, "comment.md", "%s", buffer_text(&comment)) == 0 &&
        folder_write(folder, "junit.xml", "%s", buffer_text(&reports->junit)) == 0 &&
        folder_write(folder, "code-quality.json", "%s", buffer_text(&quality)) == 0;
    buffer_free(&quality);
    buffer_free(&comment);
    return is_written ? 0 : ERROR_FAILED;
}

int ci_reports_append_summary(const struct ci_reports *reports, const char *path)
{
    struct buffer summary = {0};
    struct stat status;
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    bool is_written = fd >= 0 && fstat(fd, &status) == 0;
    if (is_written && status.st_size < SUMMARY_BYTES_MAX) {
        buffer_add_text(&summary, status.st_size ? "\n" : "");
        ci_reports_add_markdown(&summary, reports, SUMMARY_BYTES_MAX - 1 - (size_t)status.st_size);
        is_written = file_write_fd(fd, summary.data, summary.length);
    }
    const int result = is_written ? 0 : error_set_errno("cannot write the summary to %s", path);
    file_close(&fd);
    buffer_free(&summary);
    return result;
}
