/*
 * The snapshots of valgrind's massif. We keep the largest heap, and who had allocated it. A
 * detailed snapshot has a tree that runs from the allocation outwards, indented by one blank a
 * caller:
 *
 *     n1: 8000 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
 *      n1: 8000 0x109177: grow (list.c:4)
 *       n0: 8000 0x1091E1: main (main.c:6)
 */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "formats/format.h"
#include "util/number.h"
#include "util/text.h"

enum { DEPTH_MAX = 512, PATHS_MAX = 10000000 }; /* massif's --depth ends at 200 */
/* By default massif takes a new peak only when it is 1% above the last. */
#define PEAK_THRESHOLD 0.02

enum { HEAP, EXTRA, STACKS, AMOUNTS };
static const struct {
    const char *key;
    struct metric metric;
} amounts[AMOUNTS] = {
    {"mem_heap_B=", {"peak", "B", {NOISE_NONE, .threshold = PEAK_THRESHOLD}}},
    {"mem_heap_extra_B=", {"overhead", "B", {NOISE_NONE, SCOPE_NONE, .is_detail = true}}},
    {"mem_stacks_B=", {"stack", "B", {NOISE_NONE, SCOPE_NONE, .is_detail = true}}},
};

struct site {
    uint32_t function;
    double bytes; /* that its callers have not yet accounted for */
    unsigned long callers_left;
};

struct massif_reader {
    struct profile *profile;
    struct input *input;
    double peaks[AMOUNTS], tree_heap;
    size_t snapshots;
    bool is_in_snapshot, wants_tree;
    struct site sites[DEPTH_MAX];
    size_t depth;
};

static enum format_confidence detect_massif(const char *start)
{
    return strstr(start, "\ntime_unit: ") && strstr(start, "\nsnapshot=") ? FORMAT_CERTAIN
                                                                          : FORMAT_NO;
}

static uint32_t intern_function(struct call_tree *tree, const char *text)
{
    if (text_after(text, "in ") && strstr(text, "threshold"))
        return (uint32_t)names_intern(&tree->functions, "[below threshold]");
    const char *colon = text_after(text, "0x") ? strstr(text, ": ") : NULL;
    const char *name = colon ? colon + strlen(": ") : text;
    const char *end = strstr(name, " (in /");
    const char *source = text_ends_with(name, ")") ? strrchr(name, '(') : NULL;
    if (!end && source && source > name && source[-1] == ' ' && strchr(source, ':'))
        end = source - 1;
    return (uint32_t)names_intern_bytes(&tree->functions, name,
                                        end ? (size_t)(end - name) : strlen(name));
}

/* What no caller accounts for belongs to the path that starts at this site. */
static void close_site(struct massif_reader *reader)
{
    struct call_tree *tree = &reader->profile->tree;
    const double bytes = reader->sites[--reader->depth].bytes;
    if (!reader->wants_tree || bytes <= 0)
        return;
    uint32_t node = reader->depth ? CALL_NONE : call_tree_child_named(tree, CALL_NONE, "[unknown]");
    for (size_t i = reader->depth; i > 0; i--)
        node = call_tree_child(tree, node, reader->sites[i].function);
    tree->nodes[node].self += bytes;
}

static int read_site(struct massif_reader *reader, const char *line)
{
    struct call_tree *tree = &reader->profile->tree;
    const size_t indent = strspn(line, " ");
    char *end = NULL;
    struct site site = {.callers_left = strtoul(line + indent + 1, &end, 10)};
    if (!text_after(end, ": ") || !isdigit((unsigned char)end[2]))
        return input_error(reader->input, "expected a line such as 'n1: 8000 0x1A: main (a.c:6)'");
    site.bytes = (double)strtoull(end + 2, &end, 10);
    if (indent != reader->depth)
        return input_error(reader->input, "expected an indent of %zu, by the callers counted above",
                           reader->depth);
    if (indent == DEPTH_MAX || tree->count > PATHS_MAX)
        return input_error(reader->input, "the tree is past the limit of %d levels or %d paths",
                           DEPTH_MAX, PATHS_MAX);
    if (indent) {
        reader->sites[indent - 1].callers_left--;
        reader->sites[indent - 1].bytes -= site.bytes;
        site.function = reader->wants_tree ? intern_function(tree, end + (*end == ' ')) : 0;
    } else if ((reader->wants_tree = site.bytes > reader->tree_heap)) {
        call_tree_free(tree);
        reader->tree_heap = site.bytes;
    }
    reader->sites[reader->depth++] = site;
    while (reader->depth && !reader->sites[reader->depth - 1].callers_left)
        close_site(reader);
    return 0;
}

static int read_line(struct massif_reader *reader, const char *line)
{
    const char *text = line + strspn(line, " ");
    if (*text == 'n' && isdigit((unsigned char)text[1]))
        return read_site(reader, line);
    if (reader->depth && *text)
        return input_error(reader->input,
                           "the tree above lacks some of the callers that it counts");
    if (text_after(line, "snapshot=") || text_after(line, "heap_tree=")) {
        reader->is_in_snapshot = *line == 's';
        reader->snapshots += *line == 'h';
    }
    for (size_t i = 0; i < AMOUNTS; i++) {
        const char *value = text_after(line, amounts[i].key);
        double bytes = 0;
        if (value && (!number_parse_real(&bytes, value) || bytes < 0))
            return input_error(reader->input, "expected a number of bytes, not '%.40s'", value);
        reader->peaks[i] = fmax(reader->peaks[i], bytes);
    }
    return 0;
}

static void fill_profile(const struct massif_reader *reader)
{
    struct profile *profile = reader->profile;
    for (size_t i = 0; i < AMOUNTS; i++)
        if (i == HEAP || reader->peaks[i] > 0)
            series_add(profile_metric_series(profile, profile->header.job, &amounts[i].metric),
                       reader->peaks[i]);
    if (!profile->tree.count) {
        call_tree_free(&profile->tree);
        return;
    }
    call_tree_set_cost(&profile->tree, amounts[HEAP].metric.name, amounts[HEAP].metric.unit);
    profile->tree.lacks_calls = true;
    if (reader->tree_heap * (1 + PEAK_THRESHOLD) < reader->peaks[HEAP])
        profile_warn(profile, "%s has no tree of its peak, so the call tree is that of %s",
                     reader->input->name, number_human(reader->tree_heap, "B").text);
}

static int read_massif(struct profile *profile, struct input *input)
{
    struct massif_reader reader = {profile, input};
    struct line line;
    int result = 0;
    while (result >= 0 && (result = input_next_line(&line, input)) > 0) {
        while (line.length && isblank((unsigned char)line.text[line.length - 1]))
            line.text[--line.length] = '\0';
        result = read_line(&reader, line.text);
    }
    if (result < 0)
        return result;
    if (reader.depth || reader.is_in_snapshot)
        return input_error(input, "the file ends inside a snapshot; was it cut off?");
    if (!reader.snapshots)
        return error_set("%s:1: no snapshots; write them with valgrind --tool=massif", input->name);
    fill_profile(&reader);
    return 0;
}

const struct format massif_format = {
    .name = "massif",
    .summary = "the heap's peak and who allocated it, from valgrind's massif",
    .detect = detect_massif,
    .read = read_massif,
};
