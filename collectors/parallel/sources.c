#include "collectors/parallel/sources.h"

#include <ctype.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "util/decode.h"
#include "util/file.h"
#include "util/text.h"

enum { SOURCE_BYTES_MAX = 16 << 20, LINE_BYTES_MAX = 200, ENTRIES_SEARCHED_MAX = 100000 };

static bool is_plain_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool has_tail(const char *path, const char *tail)
{
    const size_t head = strlen(path) - strlen(tail);
    return text_ends_with(path, tail) && head && path[head - 1] == '/';
}

/* The compiler may have run in any folder. Of two files that fit, neither is taken. */
static char *search(char *folder, const char *tail)
{
    while (text_after(tail, "./") || text_after(tail, "../"))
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
    const char *rest = found && folder ? text_after(found, folder) : NULL;
    file->name = xstrdup(rest && *rest == '/' ? rest + 1 : path);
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
    const char *rest = text_after(text, UTF8_BYTE_ORDER_MARK);
    return rest ? rest : text;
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
        const char *name = text_after(at, "int ");
        const char *rest = text_after(name ? name : at, "main");
        if (rest && rest[strspn(rest, " ")] == '(')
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
