#include "ci/annotations.h"

#include <inttypes.h>
#include <stdlib.h>

#include "check/words.h"
#include "run/run_context.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/text.h"
#include "verdict/causes.h"
#include "verdict/overview.h"

/* GitHub keeps ten errors and ten warnings of a step, and cuts a message at 4096 characters. */
enum { SHOWN_MAX = 10, MESSAGE_BYTES_MAX = 4096, TITLE_BYTES_MAX = 255 };

struct placing {
    struct annotations *list;
    const char *prefix;
    bool is_error;
};

void annotations_add(struct annotations *list, bool is_error, const char *title,
                     const char *message)
{
    *ARRAY_PUSH(list->items, list->count, list->capacity) =
        (struct annotation){NULL, 0, xstrdup(title), xstrdup(message), is_error};
}

/* Returns false for a place outside the project. Each line gets one annotation. */
static bool add_at(const struct placing *placing, const char *file, uint32_t line,
                   const char *title, const char *message)
{
    if (!file || !line || *file == '/')
        return false;
    struct annotations *list = placing->list;
    char *path = path_join(placing->prefix, file);
    for (size_t i = 0; i < list->count; i++) {
        struct annotation *item = &list->items[i];
        if (item->line != line || !text_equal(item->file, path))
            continue;
        if (strlen(item->message) < MESSAGE_BYTES_MAX && !strstr(item->message, message)) {
            char *both = xformat("%s\n%s", item->message, message);
            free(item->message);
            item->message = both;
        }
        free(path);
        return true;
    }
    *ARRAY_PUSH(list->items, list->count, list->capacity) =
        (struct annotation){path, line, xstrdup(title), xstrdup(message), placing->is_error};
    return true;
}

/* At the changed line that led to each cause, or else where the cost is. */
static bool add_causes(const struct placing *placing, const struct change *change,
                       const char *title, const char *sentence)
{
    bool is_placed = false;
    for (size_t i = 0; i < change->causes.count && i < VERDICT_CAUSES_MAX; i++) {
        const struct cause *cause = &change->causes.items[i];
        const struct code_place *place = cause->origin.file ? &cause->origin : &cause->place;
        char *detail = cause_sentence(cause, change->unit);
        char *message = xformat("%s\n%s", sentence, detail);
        is_placed |= cause->share > 0 && add_at(placing, place->file, place->line, title, message);
        free(message);
        free(detail);
    }
    return is_placed;
}

static void add_regression(const struct placing *placing, const struct change *change,
                           const struct comparison *explanation)
{
    char *subject = verdict_subject(change);
    char *title = xformat("%s got worse", subject);
    char *sentence = verdict_sentence(change);
    bool is_placed = add_causes(placing, change, title, sentence);
    for (size_t i = 0; i < change->superlinear_count && !is_placed; i++)
        is_placed = add_at(placing, change->superlinear[i].file, change->superlinear[i].number,
                           title, sentence);
    for (size_t i = 0; i < explanation->change_count && !is_placed; i++) {
        const struct change *other = &explanation->changes[i];
        is_placed = text_equal(other->job, change->job) && causes_belong_in_verdict(other) &&
                    add_causes(placing, other, title, sentence);
    }
    if (!is_placed)
        annotations_add(placing->list, placing->is_error, title, sentence);
    free(sentence);
    free(title);
    free(subject);
}

void annotations_add_verdict(struct annotations *list, const struct comparison *comparison,
                             const struct comparison *explanation, const char *prefix,
                             bool are_errors)
{
    const struct placing placing = {list, prefix, are_errors};
    size_t *order = overview_order(comparison);
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[order[i]];
        if (change->verdict == VERDICT_REGRESSION && !change->accepted)
            add_regression(&placing, change, explanation);
    }
    for (size_t i = 0; i < comparison->remark_count; i++) {
        char *remark = verdict_remark(&comparison->remarks[i]);
        if (job_fate_is_error(comparison->remarks[i].fate))
            annotations_add(list, are_errors, "A job fails", remark);
        else if (remark_blocks(&comparison->remarks[i]))
            add_at(&placing, PROJECT_CONFIG, 1, "The change weakens the gate", remark);
        free(remark);
    }
    free(order);
}

/* Reads "START" or "START,COUNT" of a hunk's heading, and returns the line after that side. */
static long read_hunk_end(const char **cursor)
{
    char *end = NULL;
    const long start = strtol(*cursor + strlen(" -"), &end, 10);
    const long count = *end == ',' ? strtol(end + 1, &end, 10) : 1;
    *cursor = end;
    return start + (count ? count : 1);
}

void annotations_move(struct annotations *list, const struct repo *repo,
                      const struct object_id *from, const struct object_id *to)
{
    for (size_t i = 0; i < list->count; i++) {
        struct annotation *item = &list->items[i];
        struct strlist lines = {0};
        long shift = 0;
        if (item->file)
            repo_git_list(&lines, repo, '\n',
                          GIT_ARGS("diff-tree", "-p", "-U0", from->hex, to->hex, "--", item->file));
        for (size_t j = 0; j < lines.count; j++) {
            const char *cursor = text_after(lines.items[j], "@@");
            const long old_end = cursor ? read_hunk_end(&cursor) : 0;
            if (cursor && old_end <= (long)item->line)
                shift = read_hunk_end(&cursor) - old_end;
        }
        item->line = (uint32_t)((long)item->line + shift);
        strlist_free(&lines);
    }
}

void annotations_free(struct annotations *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].file);
        free(list->items[i].title);
        free(list->items[i].message);
    }
    free(list->items);
    *list = (struct annotations){0};
}

/* The runner reads `specials` as the command's own syntax. `limit` is at most a message's. */
static void add_escaped(struct buffer *out, const char *text, const char *specials, size_t limit)
{
    struct buffer clean = {0};
    char cut[MESSAGE_BYTES_MAX];
    text_add_clean_lines(&clean, text, "");
    buffer_trim(&clean);
    text_copy_valid(cut, limit, buffer_text(&clean));
    for (const char *at = cut; *at; at++)
        buffer_printf(out, strchr(specials, *at) ? "%%%02X" : "%c", *at);
    buffer_free(&clean);
}

void annotations_add_workflow_commands(struct buffer *out, const struct annotations *list)
{
    size_t shown[2] = {0};
    for (size_t i = 0; i < list->count; i++) {
        const struct annotation *item = &list->items[i];
        if (shown[item->is_error]++ >= SHOWN_MAX)
            continue;
        buffer_add_text(out, item->is_error ? "::error " : "::warning ");
        if (item->file) {
            buffer_add_text(out, "file=");
            add_escaped(out, item->file, "%\n:,", MESSAGE_BYTES_MAX);
            buffer_printf(out, ",line=%" PRIu32 ",", item->line);
        }
        buffer_add_text(out, "title=");
        add_escaped(out, item->title, "%\n:,", TITLE_BYTES_MAX);
        buffer_add_text(out, "::");
        add_escaped(out, item->message, "%\n", MESSAGE_BYTES_MAX);
        buffer_add_char(out, '\n');
    }
}

void annotations_add_code_quality(struct buffer *out, const struct annotations *list)
{
    struct json json = {.out = out};
    json_open_array(&json, NULL);
    for (size_t i = 0; i < list->count; i++) {
        const struct annotation *item = &list->items[i];
        if (!item->file)
            continue;
        /* GitLab hides a finding whose fingerprint the target branch has too. */
        const uint64_t hash = hash_text(hash_text(HASH_START, item->file), item->message);
        char *fingerprint = xformat("%016" PRIx64 "-%" PRIu32, hash, item->line);
        json_open_object(&json, NULL);
        json_text(&json, "description", item->message);
        json_text(&json, "check_name", "perf-history");
        json_text(&json, "fingerprint", fingerprint);
        json_text(&json, "severity", item->is_error ? "major" : "minor");
        json_open_object(&json, "location");
        json_text(&json, "path", item->file);
        json_open_object(&json, "lines");
        json_int(&json, "begin", item->line);
        json_close_object(&json);
        json_close_object(&json);
        json_close_object(&json);
        free(fingerprint);
    }
    json_close_array(&json);
    buffer_add_char(out, '\n');
}
