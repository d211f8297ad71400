/* Reads a file and prints how much it holds: "read_bench samples|calls|lines FILE". */
#include <stdio.h>

#include "formats/format.h"
#include "util/text.h"

static int count_lines(size_t *count, const char *path)
{
    struct input input;
    struct line line;
    int result = input_open(&input, path);
    while (result >= 0 && (result = input_next_line(&line, &input)) > 0)
        ++*count;
    input_close(&input);
    return result;
}

static int count_samples(size_t *count, const char *path)
{
    struct profile_list profiles = {0};
    const int result = format_read_file(&profiles, path, &(struct format_options){0});
    for (size_t i = 0; i < profiles.count; i++)
        for (size_t j = 0; j < profiles.items[i].series_count; j++)
            *count += profiles.items[i].series[j].count;
    profile_list_free(&profiles);
    return result;
}

static int count_calls(size_t *count, const char *path)
{
    struct profile_list profiles = {0};
    const int result = format_read_file(&profiles, path, &(struct format_options){0});
    for (size_t i = 0; profiles.count && i < profiles.items->tree.count; i++)
        *count += (size_t)profiles.items->tree.nodes[i].calls;
    profile_list_free(&profiles);
    return result;
}

int main(int argc, char **argv)
{
    size_t count = 0;
    const int result = argc != 3 ? error_set("usage: read_bench samples|calls|lines FILE")
                       : text_equal(argv[1], "lines") ? count_lines(&count, argv[2])
                       : text_equal(argv[1], "calls") ? count_calls(&count, argv[2])
                                                      : count_samples(&count, argv[2]);
    if (result < 0) {
        fprintf(stderr, "%s\n", error_message());
        return 2;
    }
    printf("%zu\n", count);
    return 0;
}
