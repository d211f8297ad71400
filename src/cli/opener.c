#include "cli/opener.h"

#include <stdlib.h>

#include "util/child.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

/* No shell reads the command: it is a program's path, or words between spaces. */
static void build_arguments(struct strlist *arguments, const char *command, const char *path)
{
    struct strlist words = {0};
    bool has_path = false;
    if (*command == '/' && file_exists(command))
        strlist_add(&words, command);
    else
        strlist_split(&words, command, strlen(command), ' ');
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *place = i ? strstr(word, "%s") : NULL;
        strlist_take(arguments,
                     place ? xformat("%.*s%s%s", (int)(place - word), word, path, place + 2)
                           : xstrdup(word));
        has_path |= place != NULL;
    }
    if (words.count && !has_path)
        strlist_add(arguments, path);
    strlist_free(&words);
}

static bool start(const char *command, const char *path)
{
    static const int no_files[CHILD_FDS] = {CHILD_FD_NULL, CHILD_FD_NULL, CHILD_FD_NULL,
                                            CHILD_FD_NULL};
    struct strlist arguments = {0};
    build_arguments(&arguments, command, path);
    const struct child_spec spec = {strlist_array(&arguments), .is_detached = true};
    pid_t pid = 0;
    const bool has_started = arguments.count && child_spawn(&pid, &spec, no_files) == 0;
    strlist_free(&arguments);
    return has_started;
}

int opener_open(const char *path)
{
    /* A browser would take a relative path for a host name or an option. */
    char *absolute = realpath(path, NULL);
    if (!absolute)
        return error_set_errno("cannot open %s", path);
    const char *browsers = getenv("BROWSER");
    struct strlist commands = {0};
    if (browsers)
        strlist_split(&commands, browsers, strlen(browsers), ':');
    strlist_add(&commands, "xdg-open");
    bool has_started = false;
    for (size_t i = 0; i < commands.count && !has_started; i++)
        has_started = start(commands.items[i], absolute);
    char *tried = strlist_join(&commands, " or ");
    const int result = has_started ? 0
                                   : error_set("wrote %s, but cannot run %s to open it; set "
                                               "BROWSER to your browser's command",
                                               path, tried);
    free(tried);
    strlist_free(&commands);
    free(absolute);
    return result;
}

int opener_check(const char *destination, bool is_picture)
{
    if (text_equal(destination, "-"))
        return error_set("--open needs a file, and '-o -' writes none; leave one of them out");
    if (!destination && !is_picture)
        return error_set("--open needs a file; name a picture, such as scatter, or give -o FILE");
    return 0;
}
