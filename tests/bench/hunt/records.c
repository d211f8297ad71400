/* A counted list of records, which are put in order by insertion. */
#include "input.h"

static int compare(const void *left, const void *right)
{
    return (*(const long *)left < *(const long *)right) -
           (*(const long *)left > *(const long *)right);
}

int main(void)
{
    char *at = read_input();
    const size_t most = strlen(at), count = strtoul(at, &at, 10);
    if (!count || count > most)
        return 1;
    long *scores = resize(NULL, count * sizeof(*scores));
    for (size_t i = 0, place = 0; i < count; place = ++i) {
        at += strspn(at, " \t\n\v\f\r");
        const long score = isdigit((unsigned char)*at) ? strtol(at, &at, 10) : 0;
        for (; !MENDED && place && scores[place - 1] < score; place--)
            scores[place] = scores[place - 1];
        scores[place] = score;
    }
    if (MENDED)
        qsort(scores, count, sizeof(*scores), compare);
    printf("%ld\n", scores[0]);
    free(scores);
}
