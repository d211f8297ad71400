#include "run/queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/error.h"
#include "util/folder.h"

#define QUEUED "queue"
#define HELD "held"
#define TROUBLE "trouble"

/* An entry is called TIME-COMMIT and holds "REPLACED SNAPSHOT\nROOT". */
enum { TIME_DIGITS = 20, NAME_LENGTH = TIME_DIGITS + 1 + OBJECT_ID_LENGTH };
enum { NOTICES_MAX = 5 };

int queue_add(const char *state, const char *root, const char *snapshot,
              const struct object_id *commit, const struct object_id *replaced)
{
    char *name =
        xformat(QUEUED "/%0*lld-%s", TIME_DIGITS, (long long)clock_epoch_ns(), commit->hex);
    const int result = folder_create_file(state, name, "%s %s\n%s", replaced ? replaced->hex : "",
                                          snapshot ? snapshot : "", root);
    free(name);
    return result;
}

static void list_entries(struct strlist *paths, const char *state, const char *kind)
{
    struct strlist all = {0};
    folder_list_paths(&all, state, kind);
    for (size_t i = 0; i < all.count; i++)
        if (strlen(path_base(all.items[i])) == NAME_LENGTH)
            strlist_add(paths, all.items[i]);
    strlist_free(&all);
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
    char *path = xformat("%s/" HELD "/%s", state, path_base(entry->path));
    int result = folder_make_parent(path);
    if (!result && rename(entry->path, path) < 0 && file_exists(entry->path))
        result = error_set_errno("cannot write %s", path);
    free(path);
    return result;
}

size_t queue_clear(const char *state)
{
    struct strlist paths = {0};
    list_entries(&paths, state, QUEUED);
    list_entries(&paths, state, HELD);
    const size_t count = paths.count;
    for (size_t i = 0; i < count; i++)
        folder_remove(paths.items[i]);
    strlist_free(&paths);
    return count;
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
    if (message)
        folder_write(state, TROUBLE, "%s", message);
    else
        folder_remove_entry(state, TROUBLE);
}

char *queue_read_trouble(const char *state)
{
    return folder_read_text(state, TROUBLE);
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
        queue_take_notices(&lines, state, (enum notice_reader)reader);
        strlist_add(&lines, line);
        for (size_t i = lines.count > NOTICES_MAX ? lines.count - NOTICES_MAX : 0; i < lines.count;
             i++)
            buffer_printf(&text, "%s\n", lines.items[i]);
        folder_write(state, notice_files[reader], "%s", buffer_text(&text));
        buffer_free(&text);
        strlist_free(&lines);
    }
}
