/*
 * `A | B` becomes this, in which the stages write their statuses to descriptor 8, and the judge
 * returns the first that is a failure. Descriptor 9 carries the real stdout past the judge.
 *
 *     { { stage 1; { { stage 8; ( A ) 8>&- 9>&-; } | ( B ) >&9 8>&- 9>&-; } 8>&1; } | judge; } 9>&1
 *
 * No guard holds a newline, so here-documents and the line numbers in messages stay in place.
 */
#include "config/pipes.h"

#include <stdlib.h>

#include "config/scan.h"
#include "util/text.h"

enum { NESTING_MAX = 64 };

/*
 * It takes the descriptor to report to, and keeps $? for the stage. It uses a trap so that `set -e`
 * cannot skip the report.
 */
#define STAGE_FUNCTION \
    "perf_stage() { set -- \"$?\" \"$1\"; trap 'echo \"$?\" >&'\"$2\" EXIT; return \"$1\"; }; "
#define JUDGE_FUNCTION                                             \
    "perf_judge() { set -- 0; while IFS= read -r perf_status; do " \
    "case $1 in 0|141) set -- \"$perf_status\";; esac; done; return \"$1\"; }; "

enum guard_part { OPEN_PIPELINE, OPEN_STAGE, OPEN_LAST, CLOSE_STAGE, CLOSE_PIPELINE };

struct guard {
    size_t at;
    enum guard_part part;
    size_t pipeline; /* where its pipeline starts */
    size_t order;    /* among the guards at one place */
};

struct span {
    size_t start, end;
};

struct parser {
    const char *text;
    const struct token *next, *end; /* of one list */
    size_t taken_end;               /* where the latest token ended */
    size_t depth;
    bool has_failed;
    struct guard *guards;
    size_t guard_count, guard_capacity;
    struct span *exempt;
    size_t exempt_count, exempt_capacity;
};

static bool is_done(const struct parser *parser)
{
    return parser->has_failed || parser->next == parser->end;
}

static bool sees(const struct parser *parser, const char *text)
{
    return !is_done(parser) && parser->next->end - parser->next->start == strlen(text) &&
           text_after(parser->text + parser->next->start, text);
}

static size_t position(const struct parser *parser)
{
    return is_done(parser) ? parser->taken_end : parser->next->start;
}

static void advance(struct parser *parser)
{
    if (is_done(parser))
        parser->has_failed = true;
    else
        parser->taken_end = parser->next++->end;
}

static bool accept(struct parser *parser, const char *text)
{
    const bool is_there = sees(parser, text);
    if (is_there)
        advance(parser);
    return is_there;
}

static void expect(struct parser *parser, const char *text)
{
    if (!accept(parser, text))
        parser->has_failed = true;
}

static void skip_newlines(struct parser *parser)
{
    while (accept(parser, "\n"))
        continue;
}

static void skip_words(struct parser *parser)
{
    while (!is_done(parser) && !parser->next->is_operator)
        advance(parser);
}

static bool sees_end_of_list(const struct parser *parser)
{
    static const char *const closers[] = {")",  "}",    ";;",   "then", "elif",
                                          "fi", "else", "done", "do",   "esac"};
    for (size_t i = 0; i < COUNT_OF(closers); i++)
        if (sees(parser, closers[i]))
            return true;
    return is_done(parser);
}

static void exempt_from(struct parser *parser, size_t start)
{
    *ARRAY_PUSH(parser->exempt, parser->exempt_count, parser->exempt_capacity) =
        (struct span){start, parser->taken_end};
}

static void add_guard(struct parser *parser, size_t at, enum guard_part part, size_t pipeline)
{
    const struct guard guard = {at, part, pipeline, parser->guard_count};
    *ARRAY_PUSH(parser->guards, parser->guard_count, parser->guard_capacity) = guard;
}

/* NOLINTBEGIN(misc-no-recursion): NESTING_MAX bounds it */
static void parse_list(struct parser *parser);

static void parse_branch(struct parser *parser, const char *opener)
{
    const size_t start = position(parser);
    parse_list(parser);
    exempt_from(parser, start);
    expect(parser, opener);
    parse_list(parser);
}

static void parse_if(struct parser *parser)
{
    do
        parse_branch(parser, "then");
    while (accept(parser, "elif"));
    if (accept(parser, "else"))
        parse_list(parser);
    expect(parser, "fi");
}

static void parse_for(struct parser *parser)
{
    advance(parser);
    skip_newlines(parser);
    if (accept(parser, "in"))
        skip_words(parser);
    accept(parser, ";");
    skip_newlines(parser);
    expect(parser, "do");
    parse_list(parser);
    expect(parser, "done");
}

static void parse_case(struct parser *parser)
{
    advance(parser);
    skip_newlines(parser);
    expect(parser, "in");
    skip_newlines(parser);
    while (!parser->has_failed && !accept(parser, "esac")) {
        while (!parser->has_failed && !accept(parser, ")"))
            advance(parser);
        parse_list(parser);
        accept(parser, ";;");
        skip_newlines(parser);
    }
}

static void parse_command(struct parser *parser)
{
    const struct token *first = parser->next;
    parser->has_failed |= ++parser->depth > NESTING_MAX || sees(parser, "[[");
    if (accept(parser, "(")) {
        parse_list(parser);
        expect(parser, ")");
    } else if (accept(parser, "{")) {
        parse_list(parser);
        expect(parser, "}");
    } else if (accept(parser, "if")) {
        parse_if(parser);
    } else if (accept(parser, "while") || accept(parser, "until")) {
        parse_branch(parser, "do");
        expect(parser, "done");
    } else if (accept(parser, "for")) {
        parse_for(parser);
    } else if (accept(parser, "case")) {
        parse_case(parser);
    } else {
        skip_words(parser);
        if (accept(parser, "(")) { /* a function's definition */
            expect(parser, ")");
            skip_newlines(parser);
            parse_command(parser);
        }
    }
    /* Redirections may follow a compound command, and so may the word that closes another. */
    while (!sees_end_of_list(parser) && !parser->next->is_operator)
        advance(parser);
    parser->has_failed |= parser->next == first;
    parser->depth--;
}

static void parse_pipeline(struct parser *parser)
{
    const bool is_negated = accept(parser, "!");
    const size_t start = position(parser);
    size_t stage = start;
    parse_command(parser);
    if (sees(parser, "|"))
        add_guard(parser, start, OPEN_PIPELINE, start);
    while (sees(parser, "|")) {
        add_guard(parser, stage, OPEN_STAGE, start);
        add_guard(parser, parser->taken_end, CLOSE_STAGE, start);
        advance(parser);
        skip_newlines(parser);
        stage = position(parser);
        parse_command(parser);
    }
    if (stage != start) {
        add_guard(parser, stage, OPEN_LAST, start);
        add_guard(parser, parser->taken_end, CLOSE_PIPELINE, start);
    }
    if (is_negated)
        exempt_from(parser, start);
}

static void parse_list(struct parser *parser)
{
    for (skip_newlines(parser); !sees_end_of_list(parser); skip_newlines(parser)) {
        const size_t start = position(parser);
        parse_pipeline(parser);
        while (sees(parser, "&&") || sees(parser, "||")) {
            if (sees(parser, "||"))
                exempt_from(parser, start);
            advance(parser);
            skip_newlines(parser);
            parse_pipeline(parser);
        }
        if (accept(parser, "&"))
            exempt_from(parser, start);
        else
            accept(parser, ";");
    }
}
/* NOLINTEND(misc-no-recursion) */

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_tokens(const void *left, const void *right)
{
    const struct token *a = left, *b = right;
    return a->list != b->list ? compare_sizes(a->list, b->list) : compare_sizes(a->start, b->start);
}

static int compare_guards(const void *left, const void *right)
{
    const struct guard *a = left, *b = right;
    return a->at != b->at ? compare_sizes(a->at, b->at) : compare_sizes(a->order, b->order);
}

/* The script and each of its substitutions is a list of its own. */
static void parse_lists(struct parser *parser, struct scan *scan)
{
    qsort(scan->tokens, scan->token_count, sizeof(*scan->tokens), compare_tokens);
    for (size_t i = 0; i < scan->token_count;) {
        const size_t guards_before = parser->guard_count;
        parser->next = &scan->tokens[i];
        parser->has_failed = false;
        for (; i < scan->token_count && scan->tokens[i].list == parser->next->list; i++)
            parser->has_failed |= scan->tokens[i].is_unclear;
        parser->end = scan->tokens + i;
        parse_list(parser);
        if (parser->has_failed || parser->next != parser->end)
            parser->guard_count = guards_before;
    }
}

static bool is_exempt(const struct parser *parser, const struct guard *guard)
{
    for (size_t i = 0; i < parser->exempt_count; i++)
        if (parser->exempt[i].start <= guard->pipeline && guard->pipeline < parser->exempt[i].end)
            return true;
    return false;
}

/* The highest descriptor below `limit` that the script does not redirect, or else 3. */
static char free_descriptor(const char *text, char limit)
{
    char digit = (char)(limit - 1);
    for (; digit > '3'; digit--) {
        const char output[] = {digit, '>', '\0'}, input[] = {digit, '<', '\0'};
        if (!strstr(text, output) && !strstr(text, input))
            break;
    }
    return digit;
}

static void write_guard(struct buffer *out, enum guard_part part, char statuses, char output)
{
    switch (part) {
    case OPEN_PIPELINE:
        buffer_add_text(out, "{ { { perf_stage 1 && :; { ");
        break;
    case OPEN_STAGE:
        buffer_printf(out, "{ perf_stage %c && :; ( ", statuses);
        break;
    case OPEN_LAST:
        buffer_add_text(out, "( ");
        break;
    case CLOSE_STAGE:
        buffer_printf(out, " ) %c>&- %c>&-; }", output, statuses);
        break;
    case CLOSE_PIPELINE: /* it ends in a brace, since no `fi` or `done` may follow a redirection */
        buffer_printf(out, " ) >&%c %c>&- %c>&-; } %c>&1; } | perf_judge; } %c>&1; } ", output,
                      output, statuses, statuses, output);
    }
}

char *pipes_guard(struct buffer *prelude, const char *command)
{
    if (!strchr(command, '|'))
        return xstrdup(command);
    struct scan scan;
    struct parser parser = {.text = command};
    scan_command(&scan, command);
    if (scan.token_count && !scan.problem)
        parse_lists(&parser, &scan);
    if (parser.guard_count)
        qsort(parser.guards, parser.guard_count, sizeof(*parser.guards), compare_guards);

    const char output = free_descriptor(command, '9' + 1);
    const char statuses = free_descriptor(command, output > '4' ? output : '4');
    struct buffer out = {0};
    size_t done = 0;
    for (size_t i = 0; i < parser.guard_count && statuses != output; i++) {
        const struct guard *guard = &parser.guards[i];
        if (is_exempt(&parser, guard))
            continue;
        buffer_add(&out, command + done, guard->at - done);
        write_guard(&out, guard->part, statuses, output);
        done = guard->at;
    }
    if (out.length)
        buffer_add_text(prelude, STAGE_FUNCTION JUDGE_FUNCTION);
    buffer_add_text(&out, command + done);
    free(parser.guards);
    free(parser.exempt);
    scan_free(&scan);
    return buffer_detach(&out);
}
