/*
 * A log may hold several runs, one appended to the other. A new run starts where time steps back at
 * main or at a new root, or more than half the way back at another call of the open root. One also
 * starts where main is called after a pause while main is open. If surplus ENDs then show that main
 * called itself, a file is read again that way, and a pipe is refused.
 */
#include "formats/profile_log.h"

#include <stdlib.h>

#include "formats/profile_log_line.h"
#include "profile/call_summary.h"
#include "util/number.h"
#include "util/text.h"

enum {
    /* No program restarts this quickly, so a main that follows sooner is a recursive call. */
    RESTART_LEAST_NS = 100000,
    /* This many lines of other text may stand before the first call. */
    TITLE_LINES_MAX = 20,
    NEGATIVE_LINES_SHOWN = 5,
};

#define EXPECTED_LINE "expected 'NAME -- time : 12.345678s' or 'END -- time : 12.345678s'"

enum repair { REPAIR_TITLE, REPAIR_UNPADDED, REPAIR_CUT, REPAIR_APPENDED, REPAIR_OPEN, REPAIRS };

struct repair_count {
    size_t count, first_line;
};

struct open_call {
    size_t line;
    size_t record; /* in the profile's calls, while those are kept */
};

struct log_reader {
    struct profile *profile;
    struct input *input;
    struct log_spelling spelling;
    struct repair_count repairs[REPAIRS];

    uint32_t node; /* of the innermost open call, or CALL_NONE */
    uint32_t root; /* of the latest outermost call, or CALL_NONE */
    uint32_t first_open_function;
    struct open_call *open;
    size_t depth, open_capacity;

    int64_t time_ns, root_ns; /* of the latest line, and of the root's */
    uint64_t origin_ns;       /* the time at which a call's start is 0 */
    bool keeps_calls;

    bool main_recurses;
    size_t jump_line;    /* where a later main was first taken for another run */
    bool was_jump_wrong; /* more ENDs followed than that run had calls */
};

static void note_repair(struct log_reader *reader, enum repair kind, size_t line, size_t count)
{
    struct repair_count *repair = &reader->repairs[kind];
    repair->first_line = repair->count ? repair->first_line : line;
    repair->count += count;
}

static void warn_of_repairs(const struct log_reader *reader)
{
    static const char *const words[REPAIRS][2] = {
        [REPAIR_TITLE] = {"line", "of text before the first call, skipped"},
        [REPAIR_UNPADDED] = {"time", "without leading zeros in the fraction, padded"},
        [REPAIR_CUT] = {"line", "cut off, dropped"},
        [REPAIR_APPENDED] = {"appended run", "added to the first"},
        [REPAIR_OPEN] = {"call", "left open, closed at the last time seen"},
    };
    const struct names *functions = &reader->profile->tree.functions;
    for (size_t i = 0; i < REPAIRS; i++) {
        const struct repair_count *repair = &reader->repairs[i];
        if (repair->count)
            profile_warn(reader->profile, "%s:%zu: %s%s%zu %s%s %s", reader->input->name,
                         repair->first_line,
                         i == REPAIR_OPEN ? functions->list.items[reader->first_open_function] : "",
                         i == REPAIR_OPEN ? " has no END: " : "", repair->count, words[i][0],
                         text_plural(repair->count), words[i][1]);
    }
}

/* The time since the line before belongs to the innermost open call. */
static void advance(struct log_reader *reader, int64_t time_ns)
{
    if (reader->depth)
        reader->profile->tree.nodes[reader->node].self += (double)(time_ns - reader->time_ns);
    reader->time_ns = time_ns;
}

static int64_t elapsed_ns(const struct log_reader *reader)
{
    return (int64_t)((uint64_t)reader->time_ns - reader->origin_ns);
}

static void record_call(struct log_reader *reader)
{
    struct call_log *calls = &reader->profile->calls;
    reader->keeps_calls = calls->count < CALL_LOG_MAX;
    if (reader->keeps_calls)
        *ARRAY_PUSH(calls->items, calls->count, calls->capacity) =
            (struct call_record){reader->node, elapsed_ns(reader)};
    else
        call_log_free(calls);
}

static void open_call(struct log_reader *reader, uint32_t node)
{
    if (!reader->depth) {
        reader->root = node;
        reader->root_ns = reader->time_ns;
    }
    *ARRAY_PUSH(reader->open, reader->depth, reader->open_capacity) =
        (struct open_call){reader->input->line, reader->profile->calls.count};
    reader->node = node;
    reader->profile->tree.nodes[node].calls++;
    if (reader->keeps_calls)
        record_call(reader);
}

static void close_call(struct log_reader *reader)
{
    reader->depth--;
    reader->node = reader->profile->tree.nodes[reader->node].parent;
    if (reader->keeps_calls) {
        struct call_record *call =
            &reader->profile->calls.items[reader->open[reader->depth].record];
        call->duration_ns = (int64_t)((uint64_t)elapsed_ns(reader) - (uint64_t)call->start_ns);
    }
}

static void close_open_calls(struct log_reader *reader)
{
    if (!reader->depth)
        return;
    if (!reader->repairs[REPAIR_OPEN].count)
        reader->first_open_function = reader->profile->tree.nodes[reader->root].function;
    note_repair(reader, REPAIR_OPEN, reader->open[0].line, reader->depth);
    while (reader->depth)
        close_call(reader);
}

static uint32_t find_callee(struct log_reader *reader, const struct log_line *line)
{
    struct call_tree *tree = &reader->profile->tree;
    const size_t function = names_intern_bytes(&tree->functions, line->name, line->name_length);
    return call_tree_child(tree, reader->node, (uint32_t)function);
}

static bool is_named(const struct log_line *line, const char *name, size_t length)
{
    return line->name_length == length && memcmp(line->name, name, length) == 0;
}

static bool is_end(const struct log_reader *reader, const struct log_line *line)
{
    return is_named(line, reader->spelling.end_word, sizeof(reader->spelling.end_word) - 1);
}

static bool is_main(const struct log_line *line)
{
    return is_named(line, "main", strlen("main"));
}

/* Whether this call is the first of another run of the program. */
static bool starts_run(struct log_reader *reader, const struct log_line *line)
{
    const int64_t step_ns = line->time_ns - reader->time_ns;
    if (step_ns >= 0 && !is_main(line))
        return false;
    const char *root = call_tree_name(&reader->profile->tree, reader->root);
    const bool is_like_root = is_named(line, root, strlen(root));
    /* The root may call itself, so its time must fall more than halfway back to the run's start. */
    if (step_ns < 0)
        return !reader->depth || is_main(line) ||
               (is_like_root && line->time_ns - reader->root_ns < -step_ns);
    if (!is_like_root)
        return false;
    if (!reader->depth)
        return true;
    reader->main_recurses |= step_ns < RESTART_LEAST_NS;
    if (!reader->main_recurses && !reader->jump_line)
        reader->jump_line = reader->input->line;
    return !reader->main_recurses;
}

static void start_run(struct log_reader *reader, int64_t time_ns)
{
    close_open_calls(reader);
    if (reader->root != CALL_NONE)
        note_repair(reader, REPAIR_APPENDED, reader->input->line, 1);
    reader->origin_ns += (uint64_t)(time_ns - reader->time_ns);
    reader->time_ns = time_ns;
}

static int refuse_end(struct log_reader *reader)
{
    reader->was_jump_wrong = reader->jump_line != 0;
    if (reader->was_jump_wrong)
        return input_error(reader->input,
                           "an END with no call open, as the main on line %zu was taken for "
                           "another run; if main calls itself, read the log from a file",
                           reader->jump_line);
    return input_error(reader->input, "an END with no call open; remove the line, or look for a "
                                      "function that logs its end but not its start");
}

static int take_event(struct log_reader *reader, struct log_line *line)
{
    if (log_line_is_spliced(line)) {
        const size_t length = strlen("main");
        line->name += line->name_length - length;
        line->name_length = length;
        if (!is_main(line))
            return input_error(reader->input, "two lines run into each other; give each thread "
                                              "and process a log of its own");
        note_repair(reader, REPAIR_CUT, reader->input->line, 1);
    }
    const bool closes = is_end(reader, line);
    if (closes && !reader->depth)
        return refuse_end(reader);
    if (!closes && (reader->root == CALL_NONE || starts_run(reader, line)))
        start_run(reader, line->time_ns);
    if (line->time_ns < reader->time_ns)
        return input_error(reader->input,
                           "time runs backwards by %s; correct the line, or if several threads "
                           "or processes wrote the log, give each its own",
                           number_human((double)(reader->time_ns - line->time_ns), "ns").text);
    if (line->is_unpadded)
        note_repair(reader, REPAIR_UNPADDED, reader->input->line, 1);
    advance(reader, line->time_ns);
    if (closes)
        close_call(reader);
    else
        open_call(reader, find_callee(reader, line));
    return 0;
}

/* A line that stops early is forgiven when only blank ones follow. */
static int take_cut_line(struct log_reader *reader)
{
    const size_t number = reader->input->line;
    struct line text;
    int result;
    while ((result = input_next_line(&text, reader->input)) > 0)
        if (text.text[strspn(text.text, " \t")])
            return error_set("%s:%zu: " EXPECTED_LINE, reader->input->name, number);
    note_repair(reader, REPAIR_CUT, number, 1);
    return result;
}

/* Such a line's time is unknown. All of them are listed, so that one edit mends the log. */
static int refuse_negative_times(struct log_reader *reader)
{
    const size_t first = reader->input->line;
    struct buffer others = {0};
    struct line text;
    size_t count = 0;
    while (input_next_line(&text, reader->input) > 0) {
        struct log_line line;
        if (log_line_parse(&line, &reader->spelling, text.text, text.length) == LOG_LINE_NEGATIVE &&
            count++ < NEGATIVE_LINES_SHOWN)
            buffer_printf(&others, "%s%zu", count > 1 ? ", " : ", as on ", reader->input->line);
    }
    if (count > NEGATIVE_LINES_SHOWN)
        buffer_printf(&others, " and %zu more", count - NEGATIVE_LINES_SHOWN);
    error_record("%s:%zu: the time is negative%s; the logger printed a time that it never took, "
                 "so mend it, or copy in the time of the line before",
                 reader->input->name, first, buffer_text(&others));
    buffer_free(&others);
    return ERROR_FAILED;
}

static int take_line(struct log_reader *reader, const struct line *text)
{
    struct log_line line;
    const enum log_line_kind kind =
        log_line_parse(&line, &reader->spelling, text->text, text->length);
    if (kind == LOG_LINE_EVENT)
        return take_event(reader, &line);
    if (kind == LOG_LINE_BLANK)
        return 0;
    if (kind == LOG_LINE_NEGATIVE)
        return refuse_negative_times(reader);
    if (kind == LOG_LINE_CUT || (kind == LOG_LINE_TEXT && text->is_cut))
        return take_cut_line(reader);
    if (kind != LOG_LINE_TEXT || reader->root != CALL_NONE ||
        reader->repairs[REPAIR_TITLE].count == TITLE_LINES_MAX)
        return input_error(reader->input, EXPECTED_LINE);
    note_repair(reader, REPAIR_TITLE, reader->input->line, 1);
    return 0;
}

static int read_lines(struct log_reader *reader)
{
    struct line text;
    int result;
    log_spelling_init(&reader->spelling, input_peek(reader->input));
    while ((result = input_next_line(&text, reader->input)) > 0)
        if ((result = take_line(reader, &text)) < 0)
            break;
    const struct repair_count *title = &reader->repairs[REPAIR_TITLE];
    if (!result && title->count && reader->root == CALL_NONE)
        result = error_set("%s:%zu: " EXPECTED_LINE, reader->input->name, title->first_line);
    close_open_calls(reader);
    free(reader->open);
    return result;
}

int profile_log_add(struct profile *profile, struct input *input)
{
    struct profile log = {0};
    const struct log_reader fresh = {
        .profile = &log, .input = input, .node = CALL_NONE, .root = CALL_NONE, .keeps_calls = true};
    struct log_reader reader = fresh;
    int result = read_lines(&reader);
    if (reader.was_jump_wrong && input_rewind(input)) {
        profile_free(&log);
        log = (struct profile){0};
        reader = fresh;
        reader.main_recurses = true;
        result = read_lines(&reader);
    }
    warn_of_repairs(&reader);
    for (size_t i = 0; i < log.warnings.count; i++)
        profile_warn(profile, "%s", log.warnings.items[i]);
    profile_merge_calls(profile, &log);
    if (profile->tree.count)
        call_tree_set_cost(&profile->tree, "wall", "ns");
    profile_free(&log);
    return result;
}

static int read_log(struct profile *profile, struct input *input)
{
    const int result = profile_log_add(profile, input);
    return result < 0 || profile->tree.count
               ? result
               : error_set("%s holds no whole call; " EXPECTED_LINE, input->name);
}

static enum format_confidence detect_log(const char *start)
{
    for (size_t i = 0; *start && i <= TITLE_LINES_MAX;) {
        struct log_spelling spelling = {0};
        struct log_line line;
        const size_t length = strcspn(start, "\n");
        const enum log_line_kind kind = log_line_parse(&line, &spelling, start, length);
        if (kind != LOG_LINE_BLANK && kind != LOG_LINE_TEXT)
            return kind == LOG_LINE_EVENT ? FORMAT_CERTAIN : FORMAT_LIKELY;
        i += kind == LOG_LINE_TEXT;
        start += length + (start[length] == '\n');
    }
    return FORMAT_NO;
}

const struct format profile_log_format = {
    .name = "profile-log",
    .summary = "the calls that PROFILE macros log: profile.log",
    .detect = detect_log,
    .read = read_log,
    .write = call_events_write_log,
    .ending = ".log",
};
