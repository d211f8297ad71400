#include "symbols/checkout_path.h"

#include <stdlib.h>

#include "util/text.h"

/* Just past the name of the scratch checkout that the path lies in; or NULL. */
static const char *skip_checkout(const char *path)
{
    static const char checkouts[] = "/perf/checkouts/";
    const char *found = strstr(path, checkouts);
    return found ? strchrnul(found + strlen(checkouts), '/') : NULL;
}

char *checkout_path_beside(const char *source, const char *own)
{
    const char *rest = skip_checkout(source);
    const char *own_end = skip_checkout(own);
    return rest && own_end ? xformat("%.*s%s", (int)(own_end - own), own, rest) : xstrdup(source);
}

char *checkout_path_in_project(const char *source, const char *folder)
{
    if (*source != '/') /* the build has mapped its folder away */
        return *source ? xstrdup(source) : NULL;
    const char *rest = skip_checkout(source);
    const char *inside = skip_checkout(folder);
    if (!rest || !inside)
        return NULL;
    struct buffer path = {0};
    char *above = xstrdup(inside);
    for (size_t length = strlen(above); length && above[length - 1] == '/';)
        above[--length] = '\0';
    const char *below = NULL;
    while (!(below = text_after(rest, above)) || (*above && *below != '/')) {
        *strrchr(above, '/') = '\0';
        buffer_add_text(&path, "../");
    }
    buffer_add_text(&path, below + (*below == '/'));
    free(above);
    return buffer_detach(&path);
}
