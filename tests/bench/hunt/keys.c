/* Settings, whose keys are looked up one by one. */
#include "input.h"

static bool add_key(const char **keys, size_t room, const char *key)
{
    size_t at = MENDED ? hash(key) % room : 0;
    for (; keys[at]; at = (at + 1) % room)
        if (strcmp(keys[at], key) == 0)
            return false;
    keys[at] = key;
    return true;
}

int main(void)
{
    char *text = read_input();
    const size_t room = strlen(text) + 1;
    const char **keys = memset(resize(NULL, room * sizeof(*keys)), 0, room * sizeof(*keys));
    size_t count = 0;
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
        char *sign = strstr(line, " = ");
        if (!sign || !isalpha((unsigned char)*line))
            continue;
        *sign = '\0';
        count += add_key(keys, room, line);
    }
    printf("%zu\n", count);
    free(keys);
}
