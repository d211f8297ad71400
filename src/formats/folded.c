/* Folded stacks: lines such as `main;parse;read 12`. docs/formats.md has the rest. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "formats/format.h"
#include "util/number.h"
#include "util/text.h"

enum {
    FOLDED_PATHS_MAX = 10000000,
    FOLDED_WRITTEN_BYTES_MAX = 1 << 30, /* each line repeats its path, so depth counts twice */
};

#define SAMPLES_METRIC "samples"
#define UNKNOWN_FRAME "[unknown]"

struct span {
    const char *start, *end;
};

static struct span span_trim(struct span span)
{
    while (span.start < span.end && isblank((unsigned char)*span.start))
        span.start++;
    while (span.start < span.end && isblank((unsigned char)span.end[-1]))
        span.end--;
    return span;
}

static size_t span_length(struct span span)
{
    return (size_t)(span.end - span.start);
}

static bool span_has(struct span span, char character)
{
    return memchr(span.start, character, span_length(span)) != NULL;
}

/* Takes the last word off a line that is trimmed. */
static struct span take_last_word(struct span *line)
{
    struct span word = {line->end, line->end};
    while (word.start > line->start && !isblank((unsigned char)word.start[-1]))
        word.start--;
    *line = span_trim((struct span){line->start, word.start});
    return word;
}

static struct span take_frame(struct span *stack)
{
    const char *mark = memchr(stack->start, ';', span_length(*stack));
    const struct span frame = {stack->start, mark ? mark : stack->end};
    stack->start = mark ? mark + 1 : stack->end;
    return frame;
}

static bool parse_count(double *out, struct span word)
{
    struct number_text copy = {""};
    if (!span_length(word) || span_length(word) >= sizeof(copy.text) ||
        !isdigit((unsigned char)*word.start))
        return false;
    memcpy(copy.text, word.start, span_length(word));
    return !copy.text[strspn(copy.text, "0123456789.eE+-")] && number_parse_real(out, copy.text);
}

static bool is_comment(const char *text)
{
    return *text == '#' || text_after(text, "//");
}

/* Whether a row of a table is more likely: `quick;1000;1 250`. */
static bool ends_in_cell(struct span stack)
{
    while (stack.end > stack.start && strchr("0123456789.,- ", stack.end[-1]))
        stack.end--;
    return stack.end == stack.start || stack.end[-1] == ';';
}

static enum format_confidence detect_folded(const char *start)
{
    size_t stacks = 0;
    size_t others = 0;
    bool is_nested = false;
    const bool is_whole = strnlen(start, INPUT_PEEK_BYTES) < INPUT_PEEK_BYTES;
    for (const char *at = start; *at; at += *at == '\n') {
        struct span line = {at, at + strcspn(at, "\n")};
        at = line.end;
        line = span_trim(line);
        if (!span_length(line) || is_comment(line.start))
            continue;
        if (!*at && !is_whole && !stacks && !others)
            return span_has(line, ';') && *line.start != '{' ? FORMAT_LIKELY : FORMAT_NO;
        if (!*at && !is_whole)
            break;
        double count = 0;
        const bool is_stack = parse_count(&count, take_last_word(&line)) && !ends_in_cell(line);
        stacks += is_stack;
        others += !is_stack;
        is_nested |= is_stack && span_has(line, ';');
    }
    return is_nested && stacks >= others ? FORMAT_LIKELY : FORMAT_NO;
}

struct reader {
    struct call_tree *tree;
    struct input *input;
    double total;
    size_t stacks, stacks_with_two_counts;
    size_t skipped, first_skipped;
};

static int add_stack(struct reader *reader, struct span stack, double count)
{
    struct call_tree *tree = reader->tree;
    uint32_t node = CALL_NONE;
    while (span_length(stack)) {
        const struct span frame = take_frame(&stack);
        if (!span_length(frame))
            continue;
        /* A surplus ';' is no frame, but a blank one is that of code without a symbol. */
        const struct span text = span_trim(frame);
        const size_t name =
            span_length(text) ? names_intern_bytes(&tree->functions, text.start, span_length(text))
                              : names_intern(&tree->functions, UNKNOWN_FRAME);
        node = call_tree_child(tree, node, (uint32_t)name);
        if (tree->count > FOLDED_PATHS_MAX)
            return input_error(reader->input,
                               "more than the limit of %d call paths; split the file",
                               FOLDED_PATHS_MAX);
    }
    /* Samplers write a count alone where they could not walk the stack. */
    if (node == CALL_NONE)
        node = call_tree_child_named(tree, CALL_NONE, UNKNOWN_FRAME);
    tree->nodes[node].self += count;
    reader->total += count;
    reader->stacks++;
    return isfinite(reader->total) ? 0 : input_error(reader->input, "the counts are too large");
}

static int read_line(struct reader *reader, struct span line)
{
    if (!span_length(line) || is_comment(line.start))
        return 0;
    const struct span word = take_last_word(&line);
    double count = 0;
    if (parse_count(&count, word)) {
        struct span rest = line;
        double other = 0;
        reader->stacks_with_two_counts += parse_count(&other, take_last_word(&rest));
        return add_stack(reader,
                         (struct span){line.start, span_length(line) ? word.start - 1 : line.start},
                         count);
    }
    if (span_has(line, ';') && isdigit((unsigned char)word.start[*word.start == '-']))
        return input_error(reader->input,
                           "'%.*s' is not a count; end the line with a number such as 1250 or 1.5",
                           (int)fmin((double)span_length(word), 40), word.start);
    if (!reader->skipped++)
        reader->first_skipped = reader->input->line;
    return 0;
}

static int read_folded(struct profile *profile, struct input *input)
{
    struct reader reader = {.tree = &profile->tree, .input = input};
    struct line line;
    int result = 0;
    while (result >= 0 && (result = input_next_line(&line, input)) > 0)
        result = read_line(&reader, span_trim((struct span){line.text, line.text + line.length}));
    if (result < 0)
        return result;
    if (!reader.stacks)
        return error_set("%s:1: no stacks; expected lines such as 'main;parse 12'", input->name);
    if (reader.skipped)
        profile_warn(profile, "%s:%zu: skipped %zu line%s without a count", input->name,
                     reader.first_skipped, reader.skipped, text_plural(reader.skipped));
    if (reader.stacks_with_two_counts == reader.stacks)
        profile_warn(profile,
                     "%s: every line ends in two numbers, and only the last is read as its count; "
                     "to see a difference, give the two original files to perf compare",
                     input->name);
    call_tree_set_cost(&profile->tree, SAMPLES_METRIC, "count");
    profile->tree.lacks_calls = true;
    series_add(profile_series(profile, profile->header.job, SAMPLES_METRIC, "count"), reader.total);
    return 0;
}

/* The format has no escapes, so what would part frames or lines, or start a comment, is changed. */
static void add_frame(struct buffer *out, const char *name, bool is_first)
{
    name += strspn(name, " \t\r\n");
    if (!is_first)
        buffer_add_char(out, ';');
    if (!*name || (is_first && is_comment(name)))
        buffer_add_char(out, '_');
    const size_t start = out->length;
    buffer_add_text(out, name);
    for (char *at = out->data + start; *at; at++) {
        if (*at == ';')
            *at = ':';
        else if (iscntrl((unsigned char)*at))
            *at = ' ';
    }
}

static void add_count(struct buffer *out, double count)
{
    const struct number_text exact = number_exact(count);
    if (strchr(exact.text, 'e'))
        buffer_printf(out, " %.*f\n", count < 1 ? 17 - (int)log10(count) : 0, count);
    else
        buffer_printf(out, " %s\n", exact.text);
}

/* The least that a tree's lines take, so that a deep one is refused before it is written. */
static double least_written_bytes(const struct call_tree *tree)
{
    double total = 0;
    double *lengths = xcalloc(tree->count, sizeof(*lengths));
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        lengths[i] = (node->parent == CALL_NONE ? 0 : lengths[node->parent]) + 1 +
                     (double)strlen(call_tree_name(tree, i));
        total += node->self >= 1 ? lengths[i] : 0;
    }
    free(lengths);
    return total;
}

static int refuse_length(void)
{
    return error_set("these stacks would take more than the limit of %d MiB; export them as json",
                     FOLDED_WRITTEN_BYTES_MAX >> 20);
}

static int write_tree(struct buffer *out, const struct call_tree *tree, const char *root)
{
    /* Some viewers take only whole numbers. What rounding leaves over goes to the next line. */
    const bool is_rounded = !text_equal(tree->metric, SAMPLES_METRIC);
    double left_over = 0;
    uint32_t *path = xcalloc(tree->count, sizeof(*path));
    for (uint32_t i = 0; i < tree->count && out->length <= FOLDED_WRITTEN_BYTES_MAX; i++) {
        const double self = tree->nodes[i].self;
        const double count = is_rounded ? rint(self + left_over) : self;
        left_over += self - fmax(count, 0);
        if (count <= 0 || self <= 0)
            continue;
        if (root)
            add_frame(out, root, true);
        const size_t depth = call_tree_path(path, tree, i);
        for (size_t j = 0; j < depth; j++)
            add_frame(out, call_tree_name(tree, path[j]), !j && !root);
        add_count(out, count);
    }
    free(path);
    return out->length > FOLDED_WRITTEN_BYTES_MAX ? refuse_length() : 0;
}

static int write_folded(struct buffer *out, const struct profile_list *profiles)
{
    const struct profile *first = NULL;
    size_t trees = 0;
    double least_bytes = 0;
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile *profile = &profiles->items[i];
        if (!profile->tree.count)
            continue;
        least_bytes += least_written_bytes(&profile->tree);
        first = trees++ ? first : profile;
        if (!text_equal(profile->tree.metric, first->tree.metric))
            return error_set("folded stacks hold one kind of cost, but %s has %s and %s has %s; "
                             "export one at a time",
                             first->header.job, first->tree.metric, profile->header.job,
                             profile->tree.metric);
    }
    if (least_bytes > FOLDED_WRITTEN_BYTES_MAX)
        return refuse_length();
    if (!trees)
        return error_set("folded stacks need a call tree, and there is none here; collectors such "
                         "as sample and instructions record one");
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile *profile = &profiles->items[i];
        if (write_tree(out, &profile->tree, trees > 1 ? profile->header.job : NULL) < 0)
            return ERROR_FAILED;
    }
    return 0;
}

const struct format folded_format = {
    .name = "folded",
    .summary = "folded stacks, as flame graph tools use them",
    .detect = detect_folded,
    .read = read_folded,
    .write = write_folded,
    .ending = ".folded",
};
