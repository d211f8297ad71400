#include "collectors/parallel/sources.h"

#include <ctype.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "util/file.h"

enum { SOURCE_BYTES_MAX = 16 << 20, LINE_BYTES_MAX = 200, ENTRIES_SEARCHED_MAX = 100000 };

static bool is_plain_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool has_tail(const char *path, const char *tail)
{
    const size_t length = strlen(path);
    const size_t tail_length = strlen(tail);
    return length > tail_length && path[length - tail_length - 1] == '/' &&
           strcmp(path + length - tail_length, tail) == 0;
}

/* The compiler may have run in any folder. Of two files that fit, neither is taken. */
static char *search(char *folder, const char *tail)
{
    while (strncmp(tail, "./", 2) == 0 || strncmp(tail, "../", 3) == 0)
        tail = strchr(tail, '/') + 1;
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    char *found = NULL;
    size_t matches = 0;
    FTSENT *entry = NULL;
    for (size_t i = 0; walk && i < ENTRIES_SEARCHED_MAX && (entry = fts_read(walk)); i++) {
        if (entry->fts_info == FTS_D && entry->fts_level && *entry->fts_name == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && has_tail(entry->fts_path, tail))
            replace_string(&found, matches++ ? NULL : entry->fts_path);
    }
    if (walk)
        fts_close(walk);
    return found;
}

static void load(struct source_file *file, const char *project, const char *path)
{
    char *folder = realpath(project, NULL);
    char *joined = path_join(project, path);
    char *found = is_plain_file(joined)             ? realpath(joined, NULL)
                  : folder && *path && *path != '/' ? search(folder, path)
                                                    : NULL;
    const size_t length = folder ? strlen(folder) : 0;
    const bool is_inside =
        found && folder && !strncmp(found, folder, length) && found[length] == '/';
    file->name = xstrdup(is_inside ? found + length + 1 : path);
    if (found && file_read(&file->text, found, SOURCE_BYTES_MAX) < 0)
        buffer_free(&file->text);
    free(found);
    free(joined);
    free(folder);
}

static const struct source_file *find_file(struct sources *sources, const char *path)
{
    const size_t number = names_intern(&sources->paths, path);
    if (number == sources->count)
        load(ARRAY_PUSH(sources->files, sources->count, sources->capacity), sources->folder, path);
    return &sources->files[number];
}

static const char *first_line(const struct source_file *file)
{
    const char *text = buffer_text(&file->text);
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

/* Lines end as they do for a compiler: in LF, CRLF or CR. NULL after the last. */
static const char *next_line(const char *line)
{
    line += strcspn(line, "\r\n");
    return *line ? line + 1 + (line[0] == '\r' && line[1] == '\n') : NULL;
}

static char *copy_line(const char *line)
{
    line += strspn(line, " \t");
    size_t length = strcspn(line, "\r\n");
    if (length > LINE_BYTES_MAX)
        for (length = LINE_BYTES_MAX; length && (line[length] & 0xc0) == 0x80;)
            length--;
    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    return xstrndup(line, length);
}

struct source_line sources_find(struct sources *sources, const char *path, uint32_t line)
{
    const struct source_file *file = find_file(sources, path);
    const char *at = line && file->text.length ? first_line(file) : NULL;
    for (uint32_t i = 1; at && i < line; i++)
        at = next_line(at);
    return (struct source_line){file->name, at ? copy_line(at) : NULL};
}

uint32_t sources_find_main(struct sources *sources, const char *path)
{
    uint32_t line = 1;
    for (const char *at = first_line(find_file(sources, path)); at; at = next_line(at), line++) {
        const char *name = strncmp(at, "int ", 4) == 0 ? at + 4 : at;
        if (strncmp(name, "main", 4) == 0 && name[4 + strspn(name + 4, " ")] == '(')
            return line;
    }
    return 0;
}

void sources_free(struct sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        free(sources->files[i].name);
        buffer_free(&sources->files[i].text);
    }
    free(sources->files);
    places_free(&sources->places);
    names_free(&sources->paths);
}
