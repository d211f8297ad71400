/* A table of symbols whose number of buckets never grows. */
#include "input.h"

struct symbol {
    struct symbol *next;
    const char *name;
};

int main(void)
{
    char *text = read_input();
    const size_t length = strlen(text) + 1, width = MENDED ? length : 509;
    struct symbol *symbols = resize(NULL, (width + length) * sizeof(*symbols));
    memset(symbols, 0, width * sizeof(*symbols));
    size_t count = width;
    for (const char *name = strtok(text, " \n;"); name; name = strtok(NULL, " \n;")) {
        struct symbol *last = &symbols[hash(name) % width];
        while (last->next && strcmp(last->next->name, name) != 0)
            last = last->next;
        if (!last->next)
            *(last->next = &symbols[count++]) = (struct symbol){NULL, name};
    }
    printf("%zu\n", count - width);
    free(symbols);
}
