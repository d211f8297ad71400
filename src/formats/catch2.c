/*
 * The XML of Catch2's reporter, versions 2 and 3. It has each benchmark's mean in ns, and no single
 * sample. A series is named TEST CASE/SECTION/BENCHMARK, as a benchmark's own name may recur.
 */
#include <expat.h>
#include <math.h>
#include <stdlib.h>

#include "formats/benchmark_set.h"
#include "formats/format.h"
#include "util/number.h"
#include "util/text.h"

enum { XML_BYTES_MAX = 256 << 20, XML_DEPTH_MAX = 64 };

struct catch2_reader {
    XML_Parser parser;
    struct benchmark_set set;
    struct buffer path;
    char *test;                    /* the name of the test case that is open */
    size_t lengths[XML_DEPTH_MAX]; /* of the path, before each open element */
    size_t depth;
    bool is_in_benchmark, has_result, has_failed_benchmark, is_whole;
    int result;
};

/* The program may have printed something first. */
static const char *find_root(const char *text)
{
    for (const char *at = text; (at = strstr(at, "<Catch")); at++)
        if (text_starts_with_one_of(at, (const char *const[]){"<Catch2TestRun", "<Catch ",
                                                              "<Catch>", "<Catch\n", NULL}))
            return at;
    return NULL;
}

static enum format_confidence detect_catch2(const char *start)
{
    return find_root(start) ? FORMAT_CERTAIN : FORMAT_NO;
}

static const char *find_attribute(const char **attributes, const char *key)
{
    for (; *attributes; attributes += 2)
        if (text_equal(attributes[0], key))
            return attributes[1];
    return NULL;
}

static int extend_path(struct catch2_reader *reader, const char *element, const char *name)
{
    if (!name)
        return error_set("<%s> needs a name", element);
    buffer_printf(&reader->path, "%s%s", reader->path.length && *name ? "/" : "", name);
    return benchmark_set_check_path(&reader->set, reader->path.data);
}

static int read_mean(struct catch2_reader *reader, const char *value)
{
    const char *name = buffer_text(&reader->path);
    double time = NAN;
    reader->has_result = true;
    if (value && (strcasestr(value, "nan") || strcasestr(value, "inf"))) {
        benchmark_set_warn(&reader->set, BENCHMARK_NOT_FINITE, name);
        return 0;
    }
    if (!value || !number_parse_real(&time, value) || time < 0)
        return error_set("the mean of '%s' needs a value in ns, such as 12.5", name);
    benchmark_set_add_value(&reader->set, benchmark_set_add_words(&reader->set, name),
                            &benchmark_wall, VALUE_MEAN, time);
    return 0;
}

static int read_element(struct catch2_reader *reader, const char *element, const char **attributes)
{
    const char *path = buffer_text(&reader->path);
    if (text_equal(element, "TestCase")) {
        reader->has_failed_benchmark = false;
        replace_string(&reader->test, find_attribute(attributes, "name"));
    }
    if (text_equal(element, "BenchmarkResults")) {
        reader->is_in_benchmark = true;
        reader->has_result = false;
    }
    if (text_is_one_of(element,
                       (const char *const[]){"TestCase", "Section", "BenchmarkResults", NULL}))
        return extend_path(reader, element, find_attribute(attributes, "name"));
    if (reader->is_in_benchmark && text_equal(element, "mean"))
        return read_mean(reader, find_attribute(attributes, "value"));
    if (reader->is_in_benchmark && text_equal(element, "failed")) {
        benchmark_set_fail(&reader->set, path, find_attribute(attributes, "message"));
        reader->has_result = reader->has_failed_benchmark = true;
    }
    /* A failed REQUIRE ends the test case, and its later benchmarks never run. */
    if (text_equal(element, "OverallResult") && !reader->has_failed_benchmark &&
        text_equal(find_attribute(attributes, "success"), "false"))
        benchmark_set_fail_test(&reader->set, path);
    return 0;
}

static void open_element(void *state, const char *element, const char **attributes)
{
    struct catch2_reader *reader = state;
    if (reader->depth < XML_DEPTH_MAX) {
        reader->lengths[reader->depth++] = reader->path.length;
        reader->result = read_element(reader, element, attributes);
    } else {
        reader->result = error_set("the XML nests deeper than the limit of %d", XML_DEPTH_MAX);
    }
    if (reader->result < 0)
        XML_StopParser(reader->parser, XML_FALSE);
}

static void close_element(void *state, const char *element)
{
    struct catch2_reader *reader = state;
    if (reader->result < 0) /* expat still closes an empty element after it was stopped */
        return;
    if (text_equal(element, "BenchmarkResults")) {
        if (!reader->has_result)
            benchmark_set_fail(&reader->set, reader->path.data, "it has no mean");
        benchmark_set_list(&reader->set, reader->path.data, reader->test ? reader->test : "");
        reader->is_in_benchmark = false;
    }
    buffer_resize(&reader->path, reader->lengths[--reader->depth]);
    reader->is_whole = !reader->depth;
    if (reader->is_whole)
        XML_StopParser(reader->parser, XML_FALSE);
}

static size_t count_lines(const char *text, const char *end)
{
    size_t count = 0;
    for (; text < end; text++)
        count += *text == '\n';
    return count;
}

/* It starts at the root, so that no DOCTYPE can define entities. */
static int parse(struct catch2_reader *reader, const struct buffer *text, const char *root)
{
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, open_element, close_element);
    XML_Parse(reader->parser, root, (int)(text->data + text->length - root), XML_TRUE);
    const enum XML_Error code = XML_GetErrorCode(reader->parser);
    const char *place = root + XML_GetCurrentByteIndex(reader->parser);
    if (reader->is_whole && find_root(place + (place == root)))
        return error_set("%s holds several runs; keep each in a file, and import those together",
                         reader->set.file);
    if (reader->is_whole)
        return 0;
    if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN)
        error_record("the XML ends before its elements are closed; did the program crash?");
    else if (!reader->result)
        error_record("this is not valid XML: %s; if the program prints something, let Catch2 "
                     "write to a file with --out",
                     XML_ErrorString(code));
    return error_prefix("%s:%zu", reader->set.file,
                        count_lines(text->data, root) + XML_GetCurrentLineNumber(reader->parser));
}

int catch2_read(struct profile *profile, struct benchmark_listing *listing, struct input *input)
{
    struct catch2_reader reader = {
        .parser = XML_ParserCreate("UTF-8"),
        .set = {.profile = profile, .file = input->name, .listing = listing}};
    struct buffer text = {0};
    buffer_add_text(&reader.path, "");
    int result = reader.parser ? input_read_rest(&text, input, XML_BYTES_MAX)
                               : error_set("%s: out of memory", input->name);
    const char *root = find_root(buffer_text(&text));
    if (!result)
        result = root ? parse(&reader, &text, root)
                      : error_set("%s:1: expected <Catch2TestRun> or <Catch>; run the program "
                                  "with --reporter xml",
                                  input->name);
    XML_ParserFree(reader.parser);
    free(reader.test);
    buffer_free(&reader.path);
    buffer_free(&text);
    return benchmark_set_finish(&reader.set, result);
}

static int read_catch2(struct profile *profile, struct input *input)
{
    return catch2_read(profile, NULL, input);
}

const struct format catch2_format = {
    .name = "catch2",
    .summary = "Catch2's XML",
    .detect = detect_catch2,
    .read = read_catch2,
};
