#include "causes/source_change.h"

#include <ctype.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "vcs/tree_file.h"

enum {
    MOVE_LETTERS_MIN = 20, /* as in git: a shorter run of equal lines may be chance */
    MOVE_TRIES_MAX = 64,
    QUOTE_CONTEXT = 2,
    QUOTE_REMOVED_MAX = 6,
};

/* A line in a hunk. Those of one side stand in the order of the diff. */
struct loose_line {
    size_t file, text; /* equal texts have equal numbers */
    uint32_t number;
    size_t next_alike; /* among added lines: the place of another with this text, plus 1 */
    bool is_moved;
};

struct loose_lines {
    struct loose_line *items;
    size_t count, capacity;
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static size_t count_letters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += isalnum((unsigned char)*text) != 0;
    return count;
}

static void add_loose(struct loose_lines *out, struct names *texts, size_t file,
                      const struct strlist *lines, uint32_t start, uint32_t count)
{
    for (uint32_t line = start; line < start + count && line <= lines->count; line++)
        *ARRAY_PUSH(out->items, out->count, out->capacity) = (struct loose_line){
            file, names_intern(texts, skip_blanks(lines->items[line - 1])), line};
}

static void place_old_lines(struct line_fate *fates, const struct diff_file *file, const char *path)
{
    uint32_t old = 1, new = 1;
    for (size_t i = 0; i < file->hunk_count; i++) {
        const struct diff_hunk *hunk = &file->hunks[i];
        for (; old < hunk->old_start && old <= file->old.count; old++)
            fates[old] = (struct line_fate){path, new ++, LINE_KEPT};
        for (uint32_t j = 0; j < hunk->old_count && old <= file->old.count; j++) {
            const uint32_t last = hunk->new_count ? hunk->new_count - 1 : 0;
            fates[old++] =
                (struct line_fate){path, hunk->new_start + (j < last ? j : last), LINE_CHANGED};
        }
        new = hunk->new_start + hunk->new_count;
    }
    for (; old <= file->old.count; old++)
        fates[old] = (struct line_fate){path, new ++, LINE_KEPT};
}

static size_t run_length(const struct loose_lines *removed, size_t from,
                         const struct loose_lines *added, size_t to)
{
    size_t length = 0;
    while (from + length < removed->count && to + length < added->count &&
           !added->items[to + length].is_moved &&
           removed->items[from + length].text == added->items[to + length].text)
        length++;
    return length;
}

static void match_moves(struct source_change *change, struct loose_lines *removed,
                        struct loose_lines *added, const struct names *texts)
{
    size_t *firsts = xcalloc(texts->list.count, sizeof(*firsts));
    for (size_t i = added->count; i--;) {
        added->items[i].next_alike = firsts[added->items[i].text];
        firsts[added->items[i].text] = i + 1;
    }
    for (size_t from = 0; from < removed->count; from++) {
        size_t best = 0, longest = 0, letters = 0;
        size_t next = firsts[removed->items[from].text];
        for (size_t tries = 0; next && tries < MOVE_TRIES_MAX; tries++) {
            const size_t length = run_length(removed, from, added, next - 1);
            best = length > longest ? next - 1 : best;
            longest = length > longest ? length : longest;
            next = added->items[next - 1].next_alike;
        }
        for (size_t i = 0; i < longest; i++)
            letters += count_letters(texts->list.items[removed->items[from + i].text]);
        if (letters < MOVE_LETTERS_MIN)
            continue;
        for (size_t i = 0; i < longest; i++) {
            const struct loose_line *old = &removed->items[from + i];
            struct loose_line *new = &added->items[best + i];
            new->is_moved = true;
            change->fates[old->file][old->number] =
                (struct line_fate){change->paths.list.items[new->file], new->number, LINE_MOVED};
        }
        from += longest - 1;
    }
    free(firsts);
}

static void add_edit(struct source_change *change, struct edit edit, const char *code)
{
    if (count_letters(code) && !text_after(skip_blanks(code), "#include"))
        *ARRAY_PUSH(change->edits, change->edit_count, change->edit_capacity) = edit;
}

static void list_removed(struct source_change *change, size_t number)
{
    const struct diff_file *file = &change->diff.files[number];
    const struct line_fate *fates = change->fates[number];
    struct line_range *old = c_source_declarations(&file->old, file->path);
    bool *is_left = xcalloc(file->old.count + 1, sizeof(bool));
    for (size_t line = 1; line <= file->old.count; line++)
        is_left[old[line].first] |=
            fates[line].state == LINE_KEPT && count_letters(file->old_code.items[line - 1]);
    for (size_t line = 1; line <= file->old.count; line++)
        if (fates[line].state == LINE_CHANGED)
            add_edit(change,
                     (struct edit){fates[line], file->old.items[line - 1],
                                   is_left[old[line].first]
                                       ? change->declarations[number][fates[line].line]
                                       : (struct line_range){0}},
                     file->old_code.items[line - 1]);
    free(is_left);
    free(old);
}

static void list_edits(struct source_change *change, const struct loose_lines *added)
{
    for (size_t i = 0; i < added->count; i++) {
        const struct loose_line *line = &added->items[i];
        const struct diff_file *file = &change->diff.files[line->file];
        const struct line_fate place = {change->paths.list.items[line->file], line->number,
                                        line->is_moved ? LINE_MOVED : LINE_CHANGED};
        add_edit(change,
                 (struct edit){place, file->new.items[line->number - 1],
                               change->declarations[line->file][line->number]},
                 file->new_code.items[line->number - 1]);
    }
    for (size_t i = 0; i < change->diff.count; i++)
        if (change->diff.files[i].new.count)
            list_removed(change, i);
}

static char *path_in_project(const char *path, const char *prefix)
{
    struct buffer out = {0};
    while (*prefix) {
        const size_t length = strcspn(prefix, "/");
        if (!out.length && strncmp(path, prefix, length) == 0 && path[length] == '/')
            path += length + 1;
        else
            buffer_add_text(&out, "../");
        prefix += length + (prefix[length] == '/');
    }
    buffer_add_text(&out, path);
    return buffer_detach(&out);
}

int source_change_read(struct source_change *out, const struct scratch *scratch, const char *prefix,
                       const struct object_id *old_tree, const struct object_id *new_tree)
{
    *out = (struct source_change){.scratch = *scratch, .prefix = prefix, .new_tree = *new_tree};
    if (tree_diff_read(&out->diff, scratch, old_tree->hex, new_tree->hex, c_source_strip) < 0)
        return ERROR_FAILED;
    struct loose_lines removed = {0}, added = {0};
    struct names texts = {0};
    out->fates = xcalloc(out->diff.count, sizeof(struct line_fate *));
    out->declarations = xcalloc(out->diff.count, sizeof(struct line_range *));
    for (size_t i = 0; i < out->diff.count; i++) {
        const struct diff_file *file = &out->diff.files[i];
        char *path = path_in_project(file->path, prefix);
        /* A file that became a link is listed twice, and each entry needs a number of its own. */
        char *name = names_has(&out->paths, path) ? xformat("%s/", path) : xstrdup(path);
        out->fates[i] = xcalloc(file->old.count + 1, sizeof(struct line_fate));
        out->declarations[i] = c_source_declarations(&file->new, file->path);
        place_old_lines(out->fates[i], file, names_keep(&out->paths, name));
        for (size_t j = 0; j < file->hunk_count; j++) {
            const struct diff_hunk *hunk = &file->hunks[j];
            add_loose(&removed, &texts, i, &file->old_code, hunk->old_start, hunk->old_count);
            add_loose(&added, &texts, i, &file->new_code, hunk->new_start, hunk->new_count);
        }
        free(name);
        free(path);
    }
    match_moves(out, &removed, &added, &texts);
    list_edits(out, &added);
    names_free(&texts);
    free(removed.items);
    free(added.items);
    return 0;
}

void source_change_free(struct source_change *change)
{
    for (size_t i = 0; change->fates && i < change->diff.count; i++) {
        free(change->fates[i]);
        free(change->declarations[i]);
    }
    for (size_t i = 0; i < change->read_count; i++)
        strlist_free(&change->read[i]);
    free(change->fates);
    free(change->declarations);
    free(change->read);
    free(change->edits);
    names_free(&change->read_paths);
    names_free(&change->paths);
    tree_diff_free(&change->diff);
}

struct line_fate source_change_follow(const struct source_change *change, const char *old_file,
                                      uint32_t old_line)
{
    size_t file = 0;
    if (old_line && names_find(&file, &change->paths, old_file) &&
        old_line <= change->diff.files[file].old.count)
        return change->fates[file][old_line];
    return (struct line_fate){old_file, old_line, LINE_KEPT};
}

static const struct strlist *new_lines(struct source_change *change, const char *file)
{
    size_t number = 0;
    if (names_find(&number, &change->paths, file))
        return &change->diff.files[number].new;
    number = names_intern(&change->read_paths, file);
    if (number == change->read_count) {
        struct strlist *lines = ARRAY_PUSH(change->read, change->read_count, change->read_capacity);
        struct buffer text = {0};
        char *path = path_join(change->prefix, file);
        if (*file != '/' && tree_file_read(&text, &change->scratch, change->new_tree.hex, path) > 0)
            tree_diff_split_lines(lines, buffer_text(&text), text.length);
        free(path);
        buffer_free(&text);
    }
    return &change->read[number];
}

const char *source_change_text(struct source_change *change, const char *file, uint32_t line)
{
    const struct strlist *lines = new_lines(change, file);
    return line && line <= lines->count ? lines->items[line - 1] : NULL;
}

/* Adds what was removed before a new line, and returns whether that line was added. */
static bool quote_removed(struct strlist *out, const struct diff_file *file, uint32_t line)
{
    bool is_added = false;
    for (size_t i = 0; i < file->hunk_count; i++) {
        const struct diff_hunk *hunk = &file->hunks[i];
        is_added |= line >= hunk->new_start && line < hunk->new_start + hunk->new_count;
        for (uint32_t j = 0; hunk->new_start == line && j < hunk->old_count; j++) {
            if (j == QUOTE_REMOVED_MAX) {
                strlist_take(out, xformat("%5s - (%u more)", "", hunk->old_count - j));
                break;
            }
            strlist_take(out, xformat("%5s - %s", "", file->old.items[hunk->old_start + j - 1]));
        }
    }
    return is_added;
}

void source_change_quote(struct strlist *out, struct source_change *change, const char *file,
                         uint32_t line)
{
    size_t number = 0;
    const bool has_changed = names_find(&number, &change->paths, file);
    for (uint32_t at = line > QUOTE_CONTEXT ? line - QUOTE_CONTEXT : 1;
         line && at <= line + QUOTE_CONTEXT; at++) {
        const bool is_added = has_changed && quote_removed(out, &change->diff.files[number], at);
        const char *text = source_change_text(change, file, at);
        if (text)
            strlist_take(out, xformat("%5u %c %s", at, is_added ? '+' : ' ', text));
    }
}
