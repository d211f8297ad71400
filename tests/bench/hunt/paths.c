/* A tree of folders, each of which keeps a copy of its whole path. */
#include "input.h"

struct folder {
    struct folder *parent;
    char path[];
};

int main(void)
{
    struct folder *here = NULL;
    for (char *line = strtok(read_input(), "\n"); line; line = strtok(NULL, "\n")) {
        if (strncmp(line, "enter ", 6) == 0) {
            const size_t outer = here && !MENDED ? strlen(here->path) : 0;
            struct folder *inner = resize(NULL, sizeof(*inner) + outer + strlen(line));
            inner->parent = here;
            memcpy(inner->path, here ? here->path : "", outer);
            memcpy(inner->path + outer, line + 5, strlen(line + 5) + 1);
            here = inner;
        } else if (strcmp(line, "leave") == 0 && here) {
            struct folder *parent = here->parent;
            free(here);
            here = parent;
        }
    }
    puts(here ? here->path : "");
} /* NOLINT(clang-analyzer-unix.Malloc) */
