/* A benchmark's name, and the numbers in it that may be its size. */
#ifndef PERF_FORMATS_BENCHMARK_NAME_H
#define PERF_FORMATS_BENCHMARK_NAME_H

#include <stdbool.h>

#include "util/buffer.h"

#define SIZE_MARK "$size"

enum { BENCHMARK_NUMBERS_MAX = 8 };

/* What a parameter's name says about its being the size. The highest wins. */
enum size_hint { SIZE_HINT_UNLIKELY, SIZE_HINT_NONE, SIZE_HINT_LIKELY };

struct text_span {
    size_t start, end;
};

struct benchmark_number {
    double value;
    enum size_hint hint;
    struct text_span digits; /* in the name; empty if the reader has taken them out */
    struct text_span part;   /* with its key and one separator */
};

/* It borrows its strings. Only `text` is required. */
struct benchmark_name {
    const char *text;
    const char *prefix;
    const char *long_prefix, *long_suffix; /* they stand around the text in the long name */
    bool is_long; /* only the long name is sure to be its own, so the short one is an alias */
    struct benchmark_number numbers[BENCHMARK_NUMBERS_MAX];
    size_t number_count;
};

/* What Google Benchmark adds to a name. These are no arguments. It ends in NULL. */
extern const char *const benchmark_run_options[];

enum size_hint benchmark_size_hint(const char *key, size_t length);
/* Reads 1024, 0.5, 1e6, 4k or 16MiB. A size is never negative. */
bool benchmark_parse_size(double *out, const char *text, size_t length);

/* Numbers past the limit stay a part of the name. Add them from left to right. */
void benchmark_name_add_number(struct benchmark_name *name, struct benchmark_number number);
/* Reads a part of the text such as 1024, n=1024, n:1024 or size-1024. Leaves `part` unset. */
bool benchmark_name_read_part(struct benchmark_number *out, const char *text,
                              struct text_span part);
/* Finds the numbers in a/b/c, except in parts that start with one of `options` (ends in NULL). */
void benchmark_name_split_path(struct benchmark_name *name, const char *const *options);

/* The same for a name that people wrote: also "sort n=100", "sort, size 100", "sort 100 items". */
void benchmark_name_split_words(struct benchmark_name *name);

/* The first number that is named like a size, or else the largest; `number_count` for none. */
size_t benchmark_name_choose_size(const struct benchmark_name *name);

/* Each adds the name without number `size`; `number_count` stands for none. */
void benchmark_name_add_short(struct buffer *out, const struct benchmark_name *name, size_t size);
void benchmark_name_add_long(struct buffer *out, const struct benchmark_name *name, size_t size);

#endif
