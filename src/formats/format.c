#include "formats/format.h"

#include <stdlib.h>
#include <strings.h>

#include "formats/default_header.h"
#include "formats/perun.h"
#include "formats/unread.h"
#include "profile/inferred_traits.h"
#include "util/text.h"

#define FORMAT(name) extern const struct format name##_format;
#include "formats/formats.def"
#undef FORMAT

const struct format *const format_table[] = {
#define FORMAT(name) &name##_format,
#include "formats/formats.def"
#undef FORMAT
    NULL,
};

const char *const decimal_mark_names[] = {"auto", "point", "comma", NULL};

static char *suggest_format(const char *word)
{
    const char *names[COUNT_OF(format_table)] = {NULL};
    for (size_t i = 0; format_table[i]; i++)
        names[i] = format_table[i]->name;
    return text_suggest(word, names);
}

const struct format *format_require(const char *name)
{
    for (const struct format *const *format = format_table; *format; format++)
        if (strcasecmp((*format)->name, name) == 0)
            return *format;
    char *suggestion = suggest_format(name);
    error_record("unknown format '%s'; %s", name, suggestion);
    free(suggestion);
    return NULL;
}

static const struct format *detect_format(const struct input *input,
                                          const struct format_options *options)
{
    const struct format *best = NULL;
    enum format_confidence highest = FORMAT_NO;
    for (const struct format *const *format = format_table; *format; format++) {
        const enum format_confidence confidence =
            (*format)->detect ? (*format)->detect(input_peek(input)) : FORMAT_NO;
        if (confidence > highest) {
            highest = confidence;
            best = *format;
        }
    }
    const bool is_open = highest < FORMAT_CERTAIN || best->may_be_table;
    if (options->columns.count && is_open && csv_format.detect(input_peek(input)))
        return &csv_format;
    const char *advice = highest < FORMAT_CERTAIN ? unread_advise(input_peek(input)) : NULL;
    if (advice) {
        error_record("%s %s", input->name, advice);
        return NULL;
    }
    if (!best) {
        char *suggestion = suggest_format("");
        error_record("%s is in no format that perf knows; to force one with --format, %s",
                     input->name, suggestion);
        free(suggestion);
    }
    return best;
}

int format_read_input(struct profile_list *out, struct input *input,
                      const struct format_options *options)
{
    if (!*input_peek(input))
        return error_set("%s is empty", input->name);
    const struct format *format =
        options->format ? format_require(options->format) : detect_format(input, options);
    if (!format)
        return ERROR_FAILED;
    if (!format->read_list && !format->read)
        return error_set("the format %s can be written, but not read", format->name);
    if (options->found)
        *options->found = format;
    const size_t first = out->count;
    const int result = format->read_list
                           ? format->read_list(out, input, options)
                           : format->read(format_add_profile(out, input, options), input);
    for (size_t i = first; i < out->count && !result; i++)
        profile_infer_traits(&out->items[i]);
    return result;
}

int format_read_file(struct profile_list *out, const char *path,
                     const struct format_options *options)
{
    const size_t first = out->count;
    struct input input = {.name = path, .fd = -1};
    int result = ERROR_FAILED;
    if (perun_store_is_at(path))
        result = perun_store_read(out, path, options);
    else if (input_open(&input, path) == 0)
        result = format_read_input(out, &input, options);
    while (result < 0 && out->count > first)
        profile_free(&out->items[--out->count]);
    for (size_t i = first; i < out->count; i++) {
        format_complete_header(&out->items[i].header, &input, options);
        profile_infer_traits(&out->items[i]);
    }
    input_close(&input);
    return result;
}
