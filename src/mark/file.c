#include "mark/file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "mark/edit.h"
#include "util/error.h"
#include "util/file.h"
#include "util/terminal.h"
#include "util/text.h"

enum { SOURCE_BYTES_MAX = 256 << 20, NAME_SHOWN_MAX = 200 };

bool mark_is_c_file(const char *path)
{
    static const char *const endings[] = {".c", ".h", ".inc", ".inl", NULL};
    const char *dot = strrchr(path, '.');
    return dot && text_is_one_of(dot, endings);
}

static int read_source(struct mark_file *file)
{
    const char *path = file->path;
    file->real_path = realpath(path, NULL);
    if (!file->real_path || stat(file->real_path, &file->status) < 0)
        return error_set_errno("cannot read %s", path);
    if (!S_ISREG(file->status.st_mode))
        return error_set("%s is not a file; name the C sources themselves, as in src/*.c", path);
    if (!mark_is_c_file(path))
        return error_set("%s is not C source (.c, .h, .inc or .inl); leave it out, or write "
                         "PROFILE into it by hand",
                         path);
    if (file_read_or_advise(&file->before, path, SOURCE_BYTES_MAX, "leave it out") < 0)
        return ERROR_FAILED;
    if (strlen(buffer_text(&file->before)) < file->before.length)
        return error_set("%s holds NUL bytes; if it is UTF-16, save it as UTF-8", path);
    return 0;
}

int mark_file_plan(struct mark_file *out, const char *path, enum mark_action action)
{
    *out = (struct mark_file){.path = xstrdup(path)};
    if (read_source(out) < 0)
        return ERROR_FAILED;
    if (action == MARK_REMOVE) {
        out->changed_functions = mark_remove(&out->after, &out->before);
    } else {
        mark_scan(&out->sites, &out->before);
        out->changed_functions = mark_insert(&out->after, &out->before, &out->sites);
    }
    return 0;
}

bool mark_file_changes(const struct mark_file *file)
{
    return file->after.length != file->before.length;
}

int mark_file_write(const struct mark_file *file)
{
    const char *path = file->real_path;
    const mode_t mode = file->status.st_mode & ~(mode_t)S_IFMT;
    if (!mark_file_changes(file))
        return 0;
    if (file_replace(path, buffer_text(&file->after), file->after.length, mode) < 0)
        return ERROR_FAILED;
    /* Only root may give a file away. The umask has had its say in the mode. */
    if ((chown(path, file->status.st_uid, file->status.st_gid) < 0 && errno != EPERM) ||
        chmod(path, mode) < 0)
        warn_user("cannot keep the owner and mode of %s: %s", file->path, strerror(errno));
    return 0;
}

void mark_file_list_skipped(const struct mark_file *file, const char *name)
{
    for (size_t i = 0; i < file->sites.count; i++) {
        const struct mark_site *site = &file->sites.items[i];
        const size_t length = site->name.length;
        if (site->doubt)
            terminal_say("%s:%zu: skipped%s%.*s: %s", name, site->line, length ? " " : "",
                         length < NAME_SHOWN_MAX ? (int)length : NAME_SHOWN_MAX,
                         length ? site->name.text : "", mark_doubt_explain(site->doubt));
    }
}

void mark_file_free(struct mark_file *file)
{
    mark_sites_free(&file->sites);
    buffer_free(&file->after);
    buffer_free(&file->before);
    free(file->real_path);
    free(file->path);
}
