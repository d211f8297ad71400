#include "history/acceptance.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "store/record.h"
#include "util/clock.h"
#include "util/text.h"
#include "vcs/commit_walk.h"

#define KIND_ACCEPT "accept"
#define KIND_UNDO "undo"
#define TRAILER "Perf-Accept"

/* Takes `job_glob` over. */
static struct acceptance *add(struct acceptance_list *out, const struct commit *commit,
                              char *job_glob, const char *reason)
{
    struct acceptance *added = ARRAY_PUSH(out->items, out->count, out->capacity);
    added->commit = commit->id;
    added->job_glob = job_glob;
    added->reason = xstrdup(reason ? reason : "");
    return added;
}

static bool is_undone(const struct record_list *records, const char *id)
{
    for (size_t i = 0; i < records->count; i++)
        if (text_equal(records->items[i].kind, KIND_UNDO) &&
            text_equal(strlist_lookup(&records->items[i].fields, "record"), id))
            return true;
    return false;
}

static void add_records(struct acceptance_list *out, struct store *store,
                        const struct commit *commit)
{
    struct record_list records;
    record_list_read(&records, store, commit->id.hex);
    for (size_t i = records.count; i-- > 0;) {
        const struct record *record = &records.items[i];
        const char *glob = strlist_lookup(&record->fields, "job");
        if (!text_equal(record->kind, KIND_ACCEPT) || !glob || is_undone(&records, record->id))
            continue;
        struct acceptance *added =
            add(out, commit, xstrdup(glob), strlist_lookup(&record->fields, "reason"));
        memcpy(added->record, record->id, sizeof(added->record));
    }
    record_list_free(&records);
}

/* A glob ends at a space or a comma, unless that is within quotes or a name's brackets. */
static const char *read_glob(struct strlist *globs, const char *text)
{
    const char *quote = *text && strchr("\"'`", *text) ? strchr(text + 1, *text) : NULL;
    if (quote) {
        strlist_take(globs, xstrndup(text + 1, (size_t)(quote - text - 1)));
        return quote + 1;
    }
    size_t length = strcspn(text, " ,[");
    if (text[length] == '[') {
        const char *close = strchr(text + length, ']');
        length = close ? (size_t)(close - text) : length;
        length += strcspn(text + length, " ,");
    }
    length -= length && text[length - 1] == ':'; /* as in "sort: the reason" */
    if (length)
        strlist_take(globs, xstrndup(text, length));
    return text + length;
}

static void add_trailer(struct acceptance_list *out, const struct commit *commit, const char *value)
{
    struct strlist globs = {0};
    do {
        value = read_glob(&globs, value + strspn(value, " ,"));
        value += strspn(value, " ");
    } while (*value == ',');
    const size_t separator = strspn(value, "-:#");
    if (!value[separator] || value[separator] == ' ')
        value += separator + (value[separator] == ' ');
    for (size_t i = 0; i < globs.count; i++)
        add(out, commit, xstrdup(globs.items[i]), value);
    strlist_free(&globs);
}

/* As in git, an indented line continues the value. Runs of white space become one space. */
static char *unfold_value(const char *text)
{
    struct buffer value = {0};
    for (; *text && (*text != '\n' || text[1] == ' ' || text[1] == '\t'); text++) {
        if (!isspace((unsigned char)*text))
            buffer_add_char(&value, *text);
        else if (value.length && value.data[value.length - 1] != ' ')
            buffer_add_char(&value, ' ');
    }
    buffer_trim(&value);
    return buffer_detach(&value);
}

/* Any paragraph counts, since a squash joins messages and leaves their trailers in the middle. */
static void add_trailers(struct acceptance_list *out, const struct commit *commit)
{
    for (const char *line = commit->message; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (strncasecmp(line, TRAILER, strlen(TRAILER)) != 0)
            continue;
        const char *colon = line + strlen(TRAILER);
        colon += strspn(colon, " \t");
        if (*colon != ':')
            continue;
        char *value = unfold_value(colon + 1);
        add_trailer(out, commit, value);
        free(value);
    }
}

void acceptance_read(struct acceptance_list *out, struct store *store, const struct commit *commit)
{
    add_records(out, store, commit);
    add_trailers(out, commit);
}

int acceptance_read_range(struct acceptance_list *out, struct store *store, struct repo *repo,
                          const char *const *revisions)
{
    struct commit_walk walk;
    int result = commit_walk_start(&walk, repo, &(struct walk_spec){revisions, .limit = -1});
    while (!result && (result = commit_walk_next(&walk)) > 0) {
        struct commit commit;
        result = commit_read(&commit, repo, &walk.id);
        if (!result)
            acceptance_read(out, store, &commit);
        commit_free(&commit);
    }
    commit_walk_end(&walk);
    return result;
}

void acceptance_list_free(struct acceptance_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].job_glob);
        free(list->items[i].reason);
    }
    free(list->items);
    *list = (struct acceptance_list){0};
}

const struct acceptance *acceptance_find(const struct acceptance_list *list, const char *job)
{
    for (size_t i = 0; i < list->count; i++)
        if (job_name_matches(list->items[i].job_glob, job))
            return &list->items[i];
    return NULL;
}

/* Frees the fields. */
static int put(struct store *store, const struct commit *commit, const char *kind,
               struct strlist *fields)
{
    struct record record = {.kind = xstrdup(kind),
                            .tree = xstrdup(commit->tree.hex),
                            .time_us = clock_epoch_ns() / 1000,
                            .fields = *fields};
    const int result = record_put(store, commit->id.hex, &record);
    record_free(&record);
    return result;
}

bool acceptance_bears_on(const struct acceptance *acceptance, const struct strlist *job_globs)
{
    for (size_t i = 0; job_globs && i < job_globs->count; i++)
        if (job_name_matches(acceptance->job_glob, job_globs->items[i]))
            return true;
    return job_is_selected(job_globs, acceptance->job_glob);
}

int acceptance_put(struct store *store, const struct commit *commit, const char *job_glob,
                   const char *reason)
{
    struct strlist fields = {0};
    strlist_take(&fields, xformat("job=%s", job_glob));
    if (reason)
        strlist_take(&fields, xformat("reason=%s", reason));
    return put(store, commit, KIND_ACCEPT, &fields);
}

int acceptance_undo(struct store *store, const struct commit *commit,
                    const struct acceptance *acceptance)
{
    struct strlist fields = {0};
    strlist_take(&fields, xformat("record=%s", acceptance->record));
    return put(store, commit, KIND_UNDO, &fields);
}
