#include "instrument/assembler/listing.h"

#include <ctype.h>
#include <stdlib.h>

#include "util/text.h"

#define BLANKS " \t"

enum section { SECTION_OTHER, SECTION_DEBUG, SECTION_EXCEPTIONS };

struct reader {
    struct listing *listing;
    struct names referred; /* the local labels that code or a table names */
    enum section section;
    struct span function; /* the latest name that .type declared one */
    bool is_in_function, is_inline, is_intel, is_unsafe;
    bool has_position; /* a .loc came in this function, so the compiler wrote it */
    bool has_ident, has_code, has_own_code;
    size_t inline_start;
    bool is_in_frame;
    uint64_t frames; /* a stack of bits: whether the frame is found from the stack pointer */
};

static const char *const data_directives[] = {".byte",  ".value",  ".short", ".word",  ".long",
                                              ".quad",  ".zero",   ".skip",  ".space", ".fill",
                                              ".ascii", ".string", NULL};

/* Tables of ranges name these, but nothing jumps to them. */
static const char *const range_labels[] = {".LFB",  ".LFE",    ".LEH", ".LCOLD",
                                           ".LHOT", ".Lfunc_", NULL};

static struct span read_symbol(const char *text)
{
    struct span symbol = {text, 0};
    while (is_symbol_character(text[symbol.length]))
        symbol.length++;
    return symbol;
}

static void note_references(struct reader *reader, const char *text)
{
    const char *end = text + strcspn(text, "#");
    for (const char *at = text; (at = strstr(at, ".L")) && at < end;) {
        const struct span label = read_symbol(at);
        /* clang brackets each call with such labels. Its landing pads follow a jump anyway. */
        const bool is_bracket = reader->section == SECTION_EXCEPTIONS && text_after(at, ".Ltmp");
        if (!is_bracket && !text_starts_with_one_of(at, range_labels))
            names_intern_bytes(&reader->referred, label.text, label.length);
        at += label.length;
    }
}

static bool names_stack_pointer(const char *operand)
{
    operand += strspn(operand, BLANKS "%");
    return text_after(operand, "rsp") || (*operand == '7' && !isdigit((unsigned char)operand[1]));
}

static void read_frame_directive(struct reader *reader, struct span name, const char *rest)
{
    if (span_is(name, ".cfi_startproc") || span_is(name, ".cfi_endproc")) {
        reader->is_in_frame = span_is(name, ".cfi_startproc");
        reader->frames = 1;
    } else if (span_is(name, ".cfi_def_cfa") || span_is(name, ".cfi_def_cfa_register")) {
        reader->frames = (reader->frames & ~UINT64_C(1)) | names_stack_pointer(rest);
    } else if (span_is(name, ".cfi_escape") && strtol(rest, NULL, 0) == 0x0f) {
        reader->frames &= ~UINT64_C(1); /* DW_CFA_def_cfa_expression */
    } else if (span_is(name, ".cfi_remember_state")) {
        reader->frames = reader->frames << 1 | (reader->frames & 1);
    } else if (span_is(name, ".cfi_restore_state")) {
        reader->frames >>= 1;
    }
}

static bool read_section(struct reader *reader, struct span name, const char *rest)
{
    const bool is_named = span_is(name, ".section") || span_is(name, ".pushsection");
    if (!is_named && !span_is(name, ".text") && !span_is(name, ".data") && !span_is(name, ".bss") &&
        !span_is(name, ".previous") && !span_is(name, ".popsection"))
        return false;
    /* After .previous we do not know, and then take every reference seriously. */
    reader->section = !is_named                               ? SECTION_OTHER
                      : text_after(rest, ".debug")            ? SECTION_DEBUG
                      : text_after(rest, ".gcc_except_table") ? SECTION_EXCEPTIONS
                                                              : SECTION_OTHER;
    return true;
}

static enum line_kind read_directive(struct reader *reader, struct span name, const char *rest)
{
    if (span_is(name, ".loc")) {
        reader->has_position = reader->is_in_function;
        return LINE_PLACE;
    }
    if (span_starts_with(name, ".cfi_")) {
        read_frame_directive(reader, name, rest);
        return LINE_INERT;
    }
    if (read_section(reader, name, rest))
        return LINE_BARRIER;
    if (span_is(name, ".ident"))
        reader->has_ident |= strstr(rest, "GCC") || strstr(rest, "clang");
    if (reader->section == SECTION_DEBUG)
        return LINE_INERT;
    if (span_is(name, ".size")) {
        reader->is_in_function &= !text_after(strchrnul(rest, ','), ", .");
        reader->has_position &= reader->is_in_function;
        return LINE_INERT;
    }
    if (span_is(name, ".type") && strstr(rest, "@function"))
        reader->function = read_symbol(rest);
    if (span_is(name, ".intel_syntax") || span_is(name, ".att_syntax"))
        reader->is_intel = span_is(name, ".intel_syntax");
    reader->is_unsafe |=
        span_is(name, ".code16") || span_is(name, ".code16gcc") || span_is(name, ".code32");
    note_references(reader, rest);
    if (!text_starts_with_one_of(name.text, data_directives))
        return LINE_INERT;
    /* gcc pads the sequences for thread-local variables with these. */
    return text_equal(rest, "0x66") || text_equal(rest, "0x6666") ? LINE_PREFIX : LINE_DATA;
}

static enum line_kind read_label(struct reader *reader, struct span name)
{
    struct listing *listing = reader->listing;
    if (reader->section == SECTION_DEBUG)
        return LINE_INERT;
    const size_t number = names_intern_bytes(&listing->labels, name.text, name.length);
    listing->label_lines =
        array_reserve(listing->label_lines, &listing->label_capacity, number + 1, sizeof(size_t));
    listing->label_lines[number] = listing->count - 1;
    const bool is_function = name.length == reader->function.length &&
                             !memcmp(name.text, reader->function.text, name.length);
    reader->is_in_function |= is_function && !reader->is_inline;
    /* A function's cold part is jumped to, and clang's local alias stands at its start. */
    if (is_function && !memmem(name.text, name.length, ".cold", strlen(".cold")))
        return LINE_FUNCTION;
    return text_ends_with(listing->labels.list.items[number], "$local") ? LINE_INERT : LINE_LABEL;
}

static void read_comment(struct reader *reader, const char *text)
{
    const bool starts =
        text_equal(text, "#APP") || text_equal(text, "# Start of file scope inline assembly");
    if (starts && !reader->is_inline)
        reader->inline_start = reader->listing->count - 1;
    if (starts || text_equal(text, "#NO_APP") ||
        text_equal(text, "# End of file scope inline assembly"))
        reader->is_inline = starts;
}

static enum line_kind read_statement(struct reader *reader, struct line *line, const char *text)
{
    const struct span symbol = read_symbol(text);
    const char *rest = text + symbol.length;
    if (symbol.length && *rest == ':') {
        rest += 1 + strspn(rest + 1, BLANKS);
        line->name = symbol;
        if (!*rest || *rest == '#')
            return read_label(reader, symbol);
        text = rest; /* as in the `1: call mcount` of -pg */
    } else if (*text == '.') {
        return read_directive(reader, symbol, rest + strspn(rest, BLANKS));
    } else if (rest[strspn(rest, BLANKS)] == '=') {
        note_references(reader, rest);
        return LINE_INERT;
    }
    note_references(reader, text);
    /* Quoted names are more than we read, and split stacks rely on the exact code around a call. */
    reader->is_unsafe |= !reader->is_inline && (*text == '"' || strstr(text, "__morestack"));
    line->instruction = instruction_read(text, reader->is_intel);
    return line->instruction.is_prefix ? LINE_PREFIX : LINE_INSTRUCTION;
}

static void read_line(struct reader *reader, const char *text)
{
    struct listing *listing = reader->listing;
    struct line *line = ARRAY_PUSH(listing->lines, listing->count, listing->capacity);
    *line = (struct line){text, .is_intel = reader->is_intel,
                          .has_stack_frame = reader->is_in_frame && reader->frames & 1};
    text += strspn(text, BLANKS);
    if (!*text || *text == '#') {
        read_comment(reader, text);
        return;
    }
    const enum line_kind kind = read_statement(reader, line, text);
    reader->has_code |= kind == LINE_INSTRUCTION && !reader->is_inline;
    if (text_after(text, ".addrsig")) /* a hint for lld, which GNU's assembler refuses */
        line->text = "";
    if (!reader->is_inline) {
        /* After link-time optimisation, clang does not mark the assembly at a file's top level. */
        line->kind = kind == LINE_INSTRUCTION && !reader->has_position ? LINE_BARRIER : kind;
        reader->has_own_code |= line->kind == LINE_INSTRUCTION;
        return;
    }
    /* An empty statement makes no code, and gcc leaves its own labels and positions among these
     * lines. */
    const bool is_harmless = kind == LINE_PLACE || text_after(text, ".cfi_") ||
                             (kind == LINE_LABEL && text_after(text, ".L"));
    line->kind = is_harmless ? LINE_PLACE : LINE_INERT;
    if (!is_harmless)
        listing->lines[reader->inline_start].kind =
            reader->is_in_function ? LINE_INLINE : LINE_BARRIER;
}

void listing_read(struct listing *out, char *text)
{
    struct reader reader = {out, .function = {"", 0}};
    *out = (struct listing){0};
    for (char *rest = text; rest;)
        read_line(&reader, strsep(&rest, "\n"));
    for (size_t i = 0; i < out->labels.list.count; i++) {
        const char *name = out->labels.list.items[i];
        struct line *line = &out->lines[out->label_lines[i]];
        if (line->kind == LINE_LABEL && text_after(name, ".L") &&
            !names_has(&reader.referred, name))
            line->kind = LINE_PLACE;
    }
    out->is_compiled =
        !reader.is_unsafe && (!reader.has_code || (reader.has_ident && reader.has_own_code));
    names_free(&reader.referred);
}

size_t listing_find_label(const struct listing *listing, struct span name)
{
    char *text = xstrndup(name.text, name.length);
    size_t number = 0;
    const bool is_known = names_find(&number, &listing->labels, text);
    free(text);
    return is_known ? listing->label_lines[number] : SIZE_MAX;
}

void listing_free(struct listing *listing)
{
    free(listing->lines);
    free(listing->label_lines);
    names_free(&listing->labels);
    *listing = (struct listing){0};
}
