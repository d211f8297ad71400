/* Tags, where a closing one that matches nothing is compared with all that are open. */
#include "input.h"

int main(void)
{
    const char *at = read_input();
    char *open = resize(NULL, strlen(at) + 1);
    size_t depth = 0, counts[256] = {0};
    for (; *at; at++) {
        if (at[0] == '<' && isalpha((unsigned char)at[1]) && at[2] == '>') {
            counts[(unsigned char)(open[depth++] = at[1])]++;
        } else if (at[0] == '<' && at[1] == '/' && at[2] && at[3] == '>') {
            size_t found = MENDED && !counts[(unsigned char)at[2]] ? 0 : depth;
            while (found && open[found - 1] != at[2])
                found--;
            while (found && depth >= found)
                counts[(unsigned char)open[--depth]]--;
        }
    }
    printf("%zu\n", depth);
    free(open);
}
