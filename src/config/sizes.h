/* Building a size_list, for the config and the command line alike. Errors name no place. */
#ifndef PERF_CONFIG_SIZES_H
#define PERF_CONFIG_SIZES_H

#include "config/config.h"

struct size_range {
    int64_t from, to;
    int64_t step; /* 0 to multiply instead */
    double times;
};

int size_parse(int64_t *out, const char *text);
int size_parse_step(int64_t *out, const char *text);
int size_parse_times(double *out, const char *text);

int size_list_add_range(struct size_list *sizes, const struct size_range *range);
/* Adds one size, or a range such as "1..9+2". */
int size_list_add_text(struct size_list *sizes, const char *text);
/* Sorts the sizes and drops repeats. Call it after the last addition. */
void size_list_finish(struct size_list *sizes);

#endif
