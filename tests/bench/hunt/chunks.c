/* A binary format, whose list of chunks is walked to its end for each one that is added. */
#include "input.h"

struct chunk {
    struct chunk *next;
};

int main(void)
{
    static struct chunk chunks[1 << 20];
    unsigned char head[4];
    struct chunk *last = chunks;
    if (fread(head, 1, 4, stdin) != 4 || memcmp(head, "\x89IMG", 4) != 0)
        return 1;
    for (size_t count = 1; count < 1 << 20 && fread(head, 1, 2, stdin) == 2;) {
        if (head[0] != 0xc7) {
            for (int left = head[1]; left > 0 && getchar() != EOF;)
                left--;
            continue;
        }
        for (last = MENDED ? last : chunks; last->next;)
            last = last->next;
        last->next = &chunks[count++];
    }
    printf("%td\n", last - chunks);
}
