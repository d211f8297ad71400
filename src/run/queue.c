#include "run/queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"

#define QUEUED "queue"
#define HELD "held"

/* An entry is called TIME-COMMIT and holds "REPLACED SNAPSHOT\nROOT". */
enum { TIME_DIGITS = 20, NAME_LENGTH = TIME_DIGITS + 1 + OBJECT_ID_LENGTH };
enum { NOTICES_MAX = 5 };

int queue_add(const char *state, const char *root, const char *snapshot,
              const struct object_id *commit, const struct object_id *replaced)
{
    char *folder = path_join(state, QUEUED);
    char *path =
        xformat("%s/%0*lld-%s", folder, TIME_DIGITS, (long long)clock_epoch_ns(), commit->hex);
    char *text =
        xformat("%s %s\n%s", replaced ? replaced->hex : "", snapshot ? snapshot : "", root);
    const int result = folder_make(folder) < 0 ? ERROR_FAILED : file_replace_text(path, text);
    free(text);
    free(path);
    free(folder);
    return result;
}

static void list_entries(struct strlist *paths, const char *state, const char *kind)
{
    struct strlist names = {0};
    char *folder = path_join(state, kind);
    folder_list(&names, folder); /* no folder is an empty queue */
    for (size_t i = 0; i < names.count; i++)
        if (strlen(names.items[i]) == NAME_LENGTH)
            strlist_take(paths, path_join(folder, names.items[i]));
    strlist_free(&names);
    free(folder);
}

static void read_entries(struct queue *out, const char *state, const char *kind)
{
    struct strlist paths = {0};
    *out = (struct queue){0};
    list_entries(&paths, state, kind);
    for (size_t i = 0; i < paths.count; i++) {
        struct queue_entry *entry = ARRAY_PUSH(out->entries, out->count, out->capacity);
        char *text = file_read_trimmed(paths.items[i]);
        const char *line_end = text ? strchr(text, '\n') : NULL;
        entry->path = xstrdup(paths.items[i]);
        entry->root = xstrdup(line_end ? line_end + 1 : "");
        object_id_parse(&entry->commit, path_base(entry->path) + TIME_DIGITS + 1);
        object_id_parse(&entry->replaced, text ? text : "");
        const char *blank = line_end ? memchr(text, ' ', (size_t)(line_end - text)) : NULL;
        const size_t length = blank ? strspn(blank + 1, "0123456789-") : 0;
        entry->snapshot = length ? xstrndup(blank + 1, length) : NULL;
        free(text);
    }
    strlist_free(&paths);
}

void queue_read(struct queue *out, const char *state)
{
    read_entries(out, state, QUEUED);
}

void queue_read_held(struct queue *out, const char *state)
{
    read_entries(out, state, HELD);
}

static size_t count_entries(const char *state, const char *kind)
{
    struct strlist paths = {0};
    list_entries(&paths, state, kind);
    const size_t length = paths.count;
    strlist_free(&paths);
    return length;
}

size_t queue_length(const char *state)
{
    return count_entries(state, QUEUED);
}

bool queue_has_held(const char *state)
{
    return count_entries(state, HELD) > 0;
}

int queue_hold(const char *state, const struct queue_entry *entry)
{
    char *folder = path_join(state, HELD);
    char *path = path_join(folder, path_base(entry->path));
    int result = folder_make(folder);
    if (!result && rename(entry->path, path) < 0 && file_exists(entry->path))
        result = error_set_errno("cannot write %s", path);
    free(path);
    free(folder);
    return result;
}

int queue_remove(const struct queue_entry *entry)
{
    return folder_remove(entry->path) < 0 && file_exists(entry->path) ? ERROR_FAILED : 0;
}

void queue_free(struct queue *queue)
{
    for (size_t i = 0; i < queue->count; i++) {
        free(queue->entries[i].path);
        free(queue->entries[i].root);
        free(queue->entries[i].snapshot);
    }
    free(queue->entries);
    *queue = (struct queue){0};
}

void queue_set_trouble(const char *state, const char *message)
{
    char *path = path_join(state, "trouble");
    char *text =
        xstrdup(message); /* it may be the error message, which a failure here would change */
    if (text)
        file_replace_text(path, text);
    else
        unlink(path);
    free(text);
    free(path);
}

char *queue_read_trouble(const char *state)
{
    char *path = path_join(state, "trouble");
    char *text = file_read_trimmed(path);
    free(path);
    return text;
}

static const char *const notice_files[] = {
    [NOTICE_FOR_STATUS] = "notices-status", [NOTICE_FOR_HOOK] = "notices-hook"};

/* Renaming claims the file, so that no two processes get the same lines. */
void queue_take_notices(struct strlist *lines, const char *state, enum notice_reader reader)
{
    char *path = path_join(state, notice_files[reader]);
    char *claimed = xformat("%s.%ld", path, (long)getpid());
    if (rename(path, claimed) == 0) {
        char *text = file_read_trimmed(claimed);
        if (text && *text)
            strlist_split(lines, text, strlen(text), '\n');
        unlink(claimed);
        free(text);
    }
    free(claimed);
    free(path);
}

void queue_add_notice(const char *state, const char *line)
{
    for (size_t reader = 0; reader < COUNT_OF(notice_files); reader++) {
        struct strlist lines = {0};
        struct buffer text = {0};
        char *path = path_join(state, notice_files[reader]);
        queue_take_notices(&lines, state, (enum notice_reader)reader);
        strlist_add(&lines, line);
        for (size_t i = lines.count > NOTICES_MAX ? lines.count - NOTICES_MAX : 0; i < lines.count;
             i++)
            buffer_printf(&text, "%s\n", lines.items[i]);
        file_replace_text(path, buffer_text(&text));
        free(path);
        buffer_free(&text);
        strlist_free(&lines);
    }
}
