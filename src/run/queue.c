#include "run/queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"

/* An entry is called TIME-COMMIT and holds "REPLACED\nROOT". */
enum { TIME_DIGITS = 20, NAME_LENGTH = TIME_DIGITS + 1 + OBJECT_ID_LENGTH };
enum { NOTICES_MAX = 5 };

int queue_add(const char *state, const char *root, const struct object_id *commit,
              const struct object_id *replaced)
{
    char *folder = path_join(state, "queue");
    char *path =
        xformat("%s/%0*lld-%s", folder, TIME_DIGITS, (long long)clock_epoch_ns(), commit->hex);
    char *text = xformat("%s\n%s", replaced ? replaced->hex : "", root);
    const int result = folder_make(folder) < 0 ? ERROR_FAILED : file_replace_text(path, text);
    free(text);
    free(path);
    free(folder);
    return result;
}

static void list_entries(struct strlist *paths, const char *state)
{
    struct strlist names = {0};
    char *folder = path_join(state, "queue");
    folder_list(&names, folder); /* no folder is an empty queue */
    for (size_t i = 0; i < names.count; i++)
        if (strlen(names.items[i]) == NAME_LENGTH)
            strlist_take(paths, path_join(folder, names.items[i]));
    strlist_free(&names);
    free(folder);
}

void queue_read(struct queue *out, const char *state)
{
    struct strlist paths = {0};
    *out = (struct queue){0};
    list_entries(&paths, state);
    for (size_t i = 0; i < paths.count; i++) {
        struct queue_entry *entry = ARRAY_PUSH(out->entries, out->count, out->capacity);
        char *text = file_read_trimmed(paths.items[i]);
        const char *line_end = text ? strchr(text, '\n') : NULL;
        entry->path = xstrdup(paths.items[i]);
        entry->root = xstrdup(line_end ? line_end + 1 : "");
        object_id_parse(&entry->commit, path_base(entry->path) + TIME_DIGITS + 1);
        object_id_parse(&entry->replaced, text ? text : "");
        free(text);
    }
    strlist_free(&paths);
}

size_t queue_length(const char *state)
{
    struct strlist paths = {0};
    list_entries(&paths, state);
    const size_t length = paths.count;
    strlist_free(&paths);
    return length;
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
