/*
 * Options declared as data. One table gives a command or a plug-in its flags, its YAML keys, its
 * help and its defaults, and fills a plain struct:
 *
 *     struct smooth_options { int64_t window; };
 *     static const struct option_spec specs[] = {
 *         {"window", OPTION_INT, offsetof(struct smooth_options, window), .value_name = "N",
 *          .fallback = "5", .least = 1, .help = "samples to average"},
 *     };
 *     static const struct option_table table = OPTION_TABLE(specs, struct smooth_options);
 *
 * An option without a fallback starts as zero, NULL or empty.
 */
#ifndef PERF_UTIL_OPTIONS_H
#define PERF_UTIL_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/buffer.h"
#include "util/strlist.h"

enum option_type {
    OPTION_FLAG,     /* bool; --no-NAME clears it */
    OPTION_INT,      /* int64_t */
    OPTION_REAL,     /* double; 5% reads as 0.05 */
    OPTION_DURATION, /* int64_t nanoseconds */
    OPTION_TEXT,     /* char * */
    OPTION_CHOICE,   /* an enum whose values index `choices` */
    OPTION_LIST,     /* struct strlist; a flag repeats, or splits at commas outside brackets */
    OPTION_TEXTS,    /* struct strlist; a flag repeats, and commas stay */
};

struct option_spec {
    const char *name;
    enum option_type type;
    size_t offset;
    char letter;                    /* the short flag, if any */
    const char *value_name;         /* what help calls the value */
    const char *fallback;           /* the default, as a user would write it */
    const char *help;               /* one phrase, lower case, no full stop */
    const char *const *choices;     /* ends in NULL; for a choice, or to limit a list's items */
    double least, most;             /* for numbers; a `most` of 0 sets no upper limit */
    int (*check)(const char *text); /* refuses a text, or an item of a list; or NULL */
};

struct option_table {
    const struct option_spec *specs;
    size_t count; /* at most 64 */
    size_t values_size;
};

#define OPTION_TABLE(specs, values_type)              \
    {                                                 \
        (specs), COUNT_OF(specs), sizeof(values_type) \
    }

/* The values of one table. */
struct options {
    const struct option_table *table;
    void *values;   /* the table's struct */
    uint64_t given; /* a bit for each spec that was set */
};

/* Starts from the defaults. `table` may be NULL, for no options. */
void options_init(struct options *options, const struct option_table *table);
void options_free(struct options *options);

/* Finds an option by name, taking `_` for `-`; NULL if there is none. */
const struct option_spec *options_find(const struct option_table *table, const char *name);
/* Adds the names of a table's options. */
void options_list_names(struct strlist *names, const struct option_table *table);

/* Parses and stores a value. The error says what was expected; the caller adds name and place. */
int options_set(struct options *options, const struct option_spec *spec, const char *text);
/* Adds one item to a list, commas and all. */
int options_add_item(struct options *options, const struct option_spec *spec, const char *item);
bool options_given(const struct options *options, const char *name);
/* Copies the options given in `from`, which has the same table, over those in `options`. */
void options_override(struct options *options, const struct options *from);

/* Adds NAME=VALUE for each option given, in the table's order: equal settings read the same. */
void options_describe(struct strlist *pairs, const struct options *options);
/* Adds how an option is written to `flag`, and its help, choices and default to `help`. */
void options_explain(struct buffer *flag, struct buffer *help, const struct option_spec *spec);
/* Adds the help, one option a line. */
void options_add_help(struct buffer *out, const struct option_table *table);

#endif
