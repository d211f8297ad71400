/*
 * The file formats that we read and write. Each is a `struct format` in a file of its own, and a
 * line in formats.def. A file's format is found by its content, never by its name.
 */
#ifndef PERF_FORMATS_FORMAT_H
#define PERF_FORMATS_FORMAT_H

#include "formats/input.h"
#include "profile/profile.h"
#include "util/options.h"

enum format_confidence {
    FORMAT_NO,
    FORMAT_POSSIBLE, /* nothing speaks against it */
    FORMAT_LIKELY,   /* the lines have its shape */
    FORMAT_CERTAIN,  /* it bears the format's own mark */
};

enum decimal_mark { DECIMAL_AUTO, DECIMAL_POINT, DECIMAL_COMMA };

/* What the user says about a file. Zeroed, it leaves everything to the content. */
struct format_options {
    char *format;
    enum decimal_mark decimal;
    struct strlist columns;
    const char *job; /* for a file that names none, in place of the file's name */
    const struct format *
        *found; /* NULL, or where to note the format that a file turns out to have */
};

/* The rows of an option table, for a struct that has a `struct format_options` as `member`. */
// clang-format off
#define FORMAT_OPTIONS(type, member) FORMAT_OPTIONS_NAMED("format", type, member)
#define FORMAT_OPTIONS_NAMED(name, type, member)                                               \
    {name, OPTION_TEXT, offsetof(type, member) + offsetof(struct format_options, format),      \
     .value_name = "NAME", .help = "the format of FILE, if its content misleads"},             \
    {"decimal", OPTION_CHOICE,                                                                 \
     offsetof(type, member) + offsetof(struct format_options, decimal),                        \
     .value_name = "MARK", .choices = decimal_mark_names, .help = "a CSV file's decimal mark"},\
    {"columns", OPTION_LIST, offsetof(type, member) + offsetof(struct format_options, columns),\
     .value_name = "ROLES", .help = "what a CSV file's columns are, as in name,size,skip,time_ms"}
// clang-format on
extern const char *const decimal_mark_names[];

struct format {
    const char *name;
    const char *summary;
    /* `start` is what input_peek gives, so its last line may be cut. NULL if `read` is. */
    enum format_confidence (*detect)(const char *start);
    /*
     * Fills `profile`, whose header has its job and collector. What was skipped or repaired goes
     * into its warnings. A format with options or several profiles has `read_list` instead.
     */
    int (*read)(struct profile *profile, struct input *input);
    int (*read_list)(struct profile_list *out, struct input *input,
                     const struct format_options *options);
    /* NULL if we only read it. If the profiles do not fit, it fails and says what it needs. */
    int (*write)(struct buffer *out, const struct profile_list *profiles);
    const char *ending; /* of a file name that asks for it to be written, such as ".csv" */
    bool holds_commits; /* it can tell the profiles of several commits apart */
    bool is_archive;    /* it keeps the results of commits that were rebased away */
    bool may_be_table;  /* so that --columns can have it read as any other table */
};

/* Ends in NULL. Of two that are equally confident, the earlier wins. */
extern const struct format *const format_table[];

/* NULL, with an error that lists the formats, if there is none of this name. */
const struct format *format_require(const char *name);
/* Adds the profiles in a file, a .perun folder, or stdin for "-". On an error it adds none. */
int format_read_file(struct profile_list *out, const char *path,
                     const struct format_options *options);
/* The same for an open input, except that an error may leave profiles in `out`. */
int format_read_input(struct profile_list *out, struct input *input,
                      const struct format_options *options);

#endif
