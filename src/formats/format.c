#include "formats/format.h"

#include <stdlib.h>
#include <strings.h>

#include "formats/default_header.h"
#include "formats/perun.h"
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

/* Google Benchmark prints it by default, and it would pass for a table of other numbers. */
static bool is_console_table(const char *start)
{
    const char *heading = strstr(start, "---\nBenchmark  ");
    const char *last = heading ? strstr(heading, " CPU   Iterations") : NULL;
    return last && last < strchrnul(heading + strlen("---\n"), '\n');
}

static bool is_go_event_stream(const char *start)
{
    const char *action = text_after(start, "{\"Time\":") ? strstr(start, ",\"Action\":") : NULL;
    return action && action < strchrnul(start, '\n');
}

/* What a tool that we read writes with the wrong flag. */
static const struct {
    bool (*detect)(const char *start);
    const char *advice;
} near_misses[] = {
    {is_console_table,
     "is Google Benchmark's table for people; run it with --benchmark_format=json"},
    {is_go_event_stream, "has the events of go test -json; run it without -json"},
};

static const struct format *detect_format(const struct input *input)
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
    for (size_t i = 0; i < COUNT_OF(near_misses) && highest < FORMAT_CERTAIN; i++) {
        if (near_misses[i].detect(input_peek(input))) {
            error_record("%s %s", input->name, near_misses[i].advice);
            return NULL;
        }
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
        options->format ? format_require(options->format) : detect_format(input);
    if (!format)
        return ERROR_FAILED;
    if (!format->read_list && !format->read)
        return error_set("the format %s can be written, but not read", format->name);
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
