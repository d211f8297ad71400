#include "verdict/findings.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "symbols/scope.h"
#include "util/number.h"
#include "util/terminal.h"
#include "util/text.h"
#include "verdict/report.h"

static const char *const kind_names[] = {"time", "memory", "stack", "crash", "hang"};

struct writer {
    struct buffer *out;
    bool is_markdown, colour;
};

static size_t count_findings(const struct findings *findings, bool is_in_base)
{
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++)
        count += finding_is_fault_of_growth(&findings->items[i]) &&
                 findings->items[i].is_in_base == is_in_base;
    return count;
}

size_t hunt_report_count(const struct hunt_report *report)
{
    size_t count = 0;
    for (size_t i = 0; i < report->job_count; i++)
        count += count_findings(&report->jobs[i], false);
    return count;
}

/* Takes `text`. */
static void add_line(const struct writer *writer, bool is_detail, enum style style, char *text)
{
    buffer_add_text(writer->out, !writer->is_markdown ? (is_detail ? "  " : "")
                                 : is_detail          ? "  - "
                                                      : "- ");
    if (writer->is_markdown) {
        verdict_add_escaped(writer->out, text);
    } else {
        terminal_add(writer->out, writer->colour, style, text);
        free(text);
    }
    buffer_add_char(writer->out, '\n');
}

static char *heading(const struct finding *finding, const char *job)
{
    const struct source_place *place = &finding->place;
    /* The line tells overloads apart, and the parameters of a C++ function may fill a screen. */
    const char *name = place->function;
    char *where = place->file
                      ? xformat(" in %.*s at %s:%u", (int)(name_last_part(name).arguments - name),
                                name, place->file, place->line)
                      : xstrdup("");
    char *what = finding->kind == FINDING_STACK ? xstrdup("the stack overflows")
                 : finding->kind == FINDING_CRASH
                     ? xformat("a crash (%s)", strsignal(finding->signal))
                 : finding->kind == FINDING_HANG ? xstrdup("a run that does not end")
                 : text_equal(finding->class_name, "power")
                     ? xformat("%s grows as n^%.1f", kind_names[finding->kind], finding->exponent)
                     : xformat("%s %s", finding->class_name, kind_names[finding->kind]);
    char *text = xformat("%s: %s%s", job, what, where);
    free(what);
    free(where);
    return text;
}

static double two_digits(double value)
{
    const double step = pow(10, floor(log10(fmax(value, 1))) - 1);
    return round(value / step) * step;
}

/* An extrapolation is good for two digits at most. */
static struct number_text roughly(double value, const char *unit)
{
    const bool is_long = text_equal(unit, "ns") && value >= 100e9;
    const struct unit_scale scale =
        is_long ? (struct unit_scale){60e9, "min"} : number_scale(two_digits(value), unit);
    struct number_text text;
    snprintf(text.text, sizeof(text.text), "%g %s", two_digits(value / scale.factor), scale.label);
    return text;
}

static char *meaning(const struct finding *finding, const struct findings *findings)
{
    const char *unit = finding->kind == FINDING_MEMORY ? "B" : "ns";
    struct buffer text = {0};
    if (finding->kind == FINDING_STACK)
        return xformat("an input of %s overflows a stack of %d MiB, in the plain build too",
                       roughly(finding->bytes, "B").text, HUNT_STACK_BYTES >> 20);
    if (finding->kept_path)
        return xformat("at size %" PRId64 "; kept as %s", finding->size, finding->kept_path);
    buffer_printf(&text, "a %s input would take about %s",
                  roughly(finding->example_bytes, "B").text,
                  roughly(finding->example_amount, unit).text);
    if (findings->usual_bytes > 0)
        buffer_printf(
            &text, "; a usual one of %s takes %s", roughly(findings->usual_bytes, "B").text,
            roughly(finding->kind == FINDING_MEMORY ? findings->usual_rss : findings->usual_ns,
                    unit)
                .text);
    return buffer_detach(&text);
}

static void add_finding(const struct writer *writer, const struct finding *finding,
                        const struct findings *findings)
{
    char *pattern = pattern_text(&finding->pattern);
    add_line(writer, false, finding_is_fault_of_growth(finding) ? STYLE_RED : STYLE_YELLOW,
             heading(finding, findings->job->full_name));
    if (finding->source)
        add_line(writer, true, STYLE_FAINT,
                 xformat("%u | %.160s", finding->place.line, finding->source));
    add_line(writer, true, STYLE_BOLD, xformat("input: %s", pattern));
    add_line(writer, true, STYLE_PLAIN, meaning(finding, findings));
    if (finding->class_name)
        add_line(
            writer, true, STYLE_FAINT,
            xformat("counted at sizes %" PRId64 " to %" PRId64
                    " (%s), where the plain build takes %s",
                    finding->least_size, finding->size, roughly(finding->bytes, "B").text,
                    roughly(finding->amount, finding->kind == FINDING_MEMORY ? "B" : "ns").text));
    if (finding->saved_job)
        add_line(writer, true, STYLE_GREEN, xformat("the job '%s' watches it", finding->saved_job));
    buffer_add_text(writer->out, writer->is_markdown ? "" : "\n");
    free(pattern);
}

static char *summary(const struct findings *findings, const struct hunt_report *report)
{
    const size_t count = count_findings(findings, false), old = count_findings(findings, true);
    struct buffer text = {0};
    buffer_printf(&text, "%s: ", findings->job->full_name);
    if (count)
        buffer_printf(&text, "%zu %sfinding%s", count, report->base ? "new " : "",
                      text_plural(count));
    else
        buffer_printf(&text, "nothing %sfound", report->base ? "new " : "");
    buffer_printf(&text, " in %zu runs and %s, which reached %zu of %zu lines", findings->runs,
                  roughly((double)findings->elapsed_ns, "ns").text, findings->all.reached,
                  findings->all.lines);
    if (findings->changed.lines)
        buffer_printf(&text, ", and %zu of the %zu in changed functions", findings->changed.reached,
                      findings->changed.lines);
    if (old && report->base)
        buffer_printf(&text, "; left out %zu that %s has as well", old, report->base->label);
    return buffer_detach(&text);
}

void hunt_report_add_text(struct buffer *out, const struct hunt_report *report, bool is_markdown,
                          bool colour)
{
    const struct writer writer = {out, is_markdown, colour};
    if (is_markdown)
        buffer_printf(out, "### perf hunt at %s: %s\n\n", report->own->label,
                      hunt_report_count(report) ? "an input's cost grows too fast"
                                                : "nothing found");
    for (const struct findings *job = report->jobs; job < report->jobs + report->job_count; job++) {
        for (enum finding_kind kind = FINDING_TIME; kind <= FINDING_HANG; kind++)
            for (size_t i = 0; i < job->count; i++)
                if (job->items[i].kind == kind && !job->items[i].is_in_base)
                    add_finding(&writer, &job->items[i], job);
        for (size_t i = 0; i < job->warnings.count && !job->refusal; i++)
            add_line(&writer, false, STYLE_YELLOW,
                     xformat("%s: %s", job->job->full_name, job->warnings.items[i]));
        if (!job->refusal)
            add_line(&writer, false, STYLE_PLAIN, summary(job, report));
        else if (is_markdown)
            add_line(&writer, false, STYLE_PLAIN,
                     xformat("%s was not hunted: %.*s", job->job->full_name,
                             (int)strcspn(job->refusal, "\n"), job->refusal));
    }
}

static void add_findings_json(struct json *json, const char *key, const struct hunt_report *report,
                              bool is_growth)
{
    json_open_array(json, key);
    for (const struct findings *job = report->jobs; job < report->jobs + report->job_count; job++) {
        for (const struct finding *finding = job->items; finding < job->items + job->count;
             finding++) {
            if (finding->is_in_base || finding_is_fault_of_growth(finding) != is_growth)
                continue;
            char *sentence = meaning(finding, job);
            json_open_object(json, NULL);
            json_text(json, "job", job->job->full_name);
            json_text(json, "kind", kind_names[finding->kind]);
            json_text(json, "function", finding->place.function);
            json_text(json, "file", finding->place.file);
            json_number(json, "line", finding->place.line ? (double)finding->place.line : NAN);
            json_text(json, "class", finding->class_name);
            json_number(json, "exponent", finding->class_name ? finding->exponent : NAN);
            pattern_add_json(json, "input", &finding->pattern);
            json_int(json, "size", finding->size);
            json_number(json, "bytes", finding->bytes);
            json_text(json, "meaning", sentence);
            json_text(json, is_growth ? "saved" : "path",
                      is_growth ? finding->saved_job : finding->kept_path);
            json_close_object(json);
            free(sentence);
        }
    }
    json_close_array(json);
}

void hunt_report_add_json(struct json *json, const struct hunt_report *report)
{
    size_t runs = 0;
    json_open_object(json, NULL);
    json_text(json, "old", report->base ? report->base->name : NULL);
    json_text(json, "new", report->own->name);
    json_int(json, "seed", (int64_t)report->seed);
    json_open_array(json, "jobs");
    for (const struct findings *job = report->jobs; job < report->jobs + report->job_count; job++) {
        runs += job->runs;
        json_open_object(json, NULL);
        json_text(json, "job", job->job->full_name);
        json_int(json, "runs", (int64_t)job->runs);
        json_number(json, "seconds", (double)job->elapsed_ns / NS_PER_SECOND);
        json_int(json, "lines", (int64_t)job->all.lines);
        json_int(json, "reached", (int64_t)job->all.reached);
        json_text(json, "error", job->refusal);
        json_strings(json, "warnings", &job->warnings);
        json_close_object(json);
    }
    json_close_array(json);
    json_int(json, "runs", (int64_t)runs);
    add_findings_json(json, "findings", report, true);
    add_findings_json(json, "crashes", report, false);
    json_close_object(json);
}
