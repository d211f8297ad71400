#include "profile/one_off.h"

#include <ctype.h>
#include <stdlib.h>

#include "util/file.h"
#include "util/text.h"

#define BLANKS " \t\n"
#define QUOTING "[]'\"$()\\"

static char *without_quoting(const char *text)
{
    struct buffer plain = {0};
    for (; *text; text++)
        if (!iscntrl((unsigned char)*text) && !strchr(QUOTING, *text))
            buffer_add_char(&plain, *text);
    return buffer_detach(&plain);
}

/* Where quoting hides the end of the first word, the name may be anywhere in the command. */
static bool is_named_after(const char *job, const char *command)
{
    command += strspn(command, BLANKS);
    char *word = xstrndup(command, strcspn(command, BLANKS));
    char *name = without_quoting(job);
    char *plain = without_quoting(strpbrk(word, QUOTING) ? command : word);
    const bool is_named =
        strpbrk(word, QUOTING) ? strstr(plain, name) != NULL : text_equal(path_base(plain), name);
    free(plain);
    free(name);
    free(word);
    return is_named || text_equal(job, "command");
}

bool one_off_is_likely(const struct profile_header *header)
{
    /* What names no kernel was never run by us, but comes from a file of another tool. */
    if (!header->job || !header->kernel || header->build || header->setup || header->input ||
        header->env.count || header->variables.count)
        return false;
    return header->command ? is_named_after(header->job, header->command)
                           : text_equal(header->job, "files");
}

static char *describe(const char *name, const char *command)
{
    return xformat("%s\n%s", name, command ? command : "");
}

void one_off_note_job(struct names *configured, const char *name, const char *command)
{
    char *job = describe(name, command);
    names_intern(configured, job);
    free(job);
}

bool one_off_is_private(const struct profile_header *header, const struct names *configured)
{
    if (!header->is_one_off)
        return false;
    char *job = describe(header->job, header->command);
    const bool is_configured = names_has(configured, job);
    free(job);
    return !is_configured;
}
