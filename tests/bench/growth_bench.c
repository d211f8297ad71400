/* How often the growth rule is right on folders of timings, beside its rivals. */
#include "growth/tally.h"

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: growth_bench FOLDER...\n", stderr);
        return EXIT_FAILURE;
    }
    for (int i = 1; i < argc; i++) {
        struct tally tally = {0};
        printf("%s\n", argv[i]);
        if (tally_folder(&tally, argv[i])) {
            fprintf(stderr, "%s\n", error_message());
            return EXIT_FAILURE;
        }
        printf("  of %zu: %zu right, %zu in the top two\n", tally.series, tally.right,
               tally.in_top_two);
        for (size_t rival = 0; rival < RIVAL_COUNT; rival++)
            printf("  %s: %zu right\n", rivals[rival].name, tally.right_by_rival[rival]);
    }
    return EXIT_SUCCESS;
}
