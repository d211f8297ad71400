#include "instrument/assembler/rewrite.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "instrument/assembler/block.h"
#include "instrument/assembler/frameworks.h"
#include "instrument/assembler/hook_calls.h"
#include "instrument/assembler/library_model.h"
#include "util/hash.h"

#define MAP_SECTION "\t.section " COUNTS_MAP_SECTION ",\"\",@progbits\n"
#define COUNTERS ".Lperf_counters"
#define CLOCK "perf_counts_total"

/* One of these is kept in each module. Without the runtime, the weak symbol is 0 and nothing
 * happens. */
static const char attachment[] =
    "\t.weak perf_counts_attach, perf_counts_probe\n"
    "\t.weak perf_counts_probe_texts, perf_counts_probe_character\n"
    "\t.hidden __start_" COUNTS_SECTION ", __stop_" COUNTS_SECTION "\n"
    "\t.section .text.perf_counts_start,\"axG\",@progbits,perf_counts_start,comdat\n"
    "\t.weak perf_counts_start\n"
    "\t.hidden perf_counts_start\n"
    "\t.type perf_counts_start,@function\n"
    "perf_counts_start:\n"
    "\tendbr64\n"
    "\tmovq perf_counts_attach@GOTPCREL(%rip), %rax\n"
    "\tleaq __start_" COUNTS_SECTION "(%rip), %rdi\n"
    "\tleaq __stop_" COUNTS_SECTION "(%rip), %rsi\n"
    "\ttestq %rax, %rax\n"
    "\tjz .Lperf_detached\n"
    "\tjmp *%rax\n"
    ".Lperf_detached:\n"
    "\tret\n"
    "\t.size perf_counts_start, .-perf_counts_start\n"
    "\t.section .init_array.00000,\"awG\",@init_array,perf_counts_start,comdat\n"
    "\t.p2align 3\n"
    "\t.quad perf_counts_start\n";

struct rewriter {
    struct listing listing;
    enum rewrite_mode mode;
    struct buffer *out;
    struct buffer added; /* code that is yet to go out, in AT&T syntax */
    struct buffer map;
    size_t counter_count, label_count;
};

struct operand {
    char text[64];
};

static struct operand address_of(const struct rewriter *rewriter, size_t counter)
{
    struct operand operand = {CLOCK "(%rip)"};
    if (rewriter->mode == REWRITE_BLOCKS)
        snprintf(operand.text, sizeof(operand.text), COUNTERS "+%zu(%%rip)",
                 counter / COUNTS_PER_PAGE * COUNTS_STRIDE_BYTES +
                     counter % COUNTS_PER_PAGE * sizeof(uint64_t));
    return operand;
}

/* `line` is next to the added code, and tells the syntax in force. */
static void flush_added(struct rewriter *rewriter, const struct line *line)
{
    if (!rewriter->added.length)
        return;
    buffer_add_text(rewriter->out, line->is_intel ? "\t.att_syntax\n" : "");
    buffer_add(rewriter->out, rewriter->added.data, rewriter->added.length);
    buffer_add_text(rewriter->out, line->is_intel ? "\t.intel_syntax noprefix\n" : "");
    buffer_resize(&rewriter->added, 0);
}

/* It stands for the latest label. */
static void add_record(struct rewriter *rewriter, enum counts_record kind, size_t counter,
                       uint64_t weight)
{
    buffer_printf(&rewriter->map, ".byte %d;.quad .Lperf%zu;.uleb128 %zu,%" PRIu64 "\n", kind,
                  rewriter->label_count, counter, weight);
}

static void add_label(struct rewriter *rewriter)
{
    buffer_printf(&rewriter->added, ".Lperf%zu:\n", ++rewriter->label_count);
}

static void move_stack(struct rewriter *rewriter, const struct line *line, const char *instruction,
                       int bytes)
{
    buffer_printf(&rewriter->added, "\t%s\n", instruction);
    if (line->has_stack_frame)
        buffer_printf(&rewriter->added, "\t.cfi_adjust_cfa_offset %d\n", bytes);
}

/* `change` works on rax. A function may keep data in the 128 bytes below its stack pointer. */
static void add_keeping_flags(struct rewriter *rewriter, const struct line *line, size_t counter,
                              const char *change)
{
    const struct operand address = address_of(rewriter, counter);
    move_stack(rewriter, line, "leaq -128(%rsp), %rsp", 128);
    move_stack(rewriter, line, "pushq %rax", 8);
    buffer_printf(&rewriter->added, "\tmovq %%gs:%s, %%rax\n\t%s\n\tmovq %%rax, %%gs:%s\n",
                  address.text, change, address.text);
    move_stack(rewriter, line, "popq %rax", -8);
    move_stack(rewriter, line, "leaq 128(%rsp), %rsp", -128);
}

static void add_counter(struct rewriter *rewriter, const struct block *block, size_t counter)
{
    const size_t step = rewriter->mode == REWRITE_CLOCK
                            ? block_count_without_hooks(&rewriter->listing, block) * COUNTS_EIGHTHS
                            : 1;
    const struct operand address = address_of(rewriter, counter);
    struct operand change;
    snprintf(change.text, sizeof(change.text), "leaq %zu(%%rax), %%rax", step);
    if (block->must_keep_flags)
        add_keeping_flags(rewriter, &rewriter->listing.lines[block->counter_line], counter,
                          change.text);
    else if (rewriter->mode == REWRITE_BLOCKS)
        buffer_printf(&rewriter->added, "\tincq %%gs:%s\n", address.text);
    else if (step)
        buffer_printf(&rewriter->added, "\taddq $%zu, %%gs:%s\n", step, address.text);
}

static void copy_line(struct rewriter *rewriter, const struct line *line)
{
    flush_added(rewriter, line);
    buffer_add_text(rewriter->out, line->text);
    buffer_add_char(rewriter->out, '\n');
}

/* rcx holds the turns that are left. Complementing it subtracts without touching a flag. */
static void copy_repeated(struct rewriter *rewriter, const struct line *line)
{
    const size_t counter = rewriter->counter_count++;
    add_record(rewriter, COUNTS_REPEATS, counter, 0);
    add_keeping_flags(rewriter, line, counter, "leaq (%rax,%rcx,8), %rax");
    copy_line(rewriter, line);
    if (line->instruction.repetition == REPEATS_UNTIL_FOUND)
        add_keeping_flags(rewriter, line, counter,
                          "notq %rcx; leaq 8(%rax,%rcx,8), %rax; notq %rcx");
    flush_added(rewriter, line);
}

static void add_probe(struct rewriter *rewriter, const char *address, enum counts_probe probe)
{
    const size_t label = rewriter->label_count;
    const char *quick = probe == PROBE_COMPARE_TEXT     ? "_texts"
                        : probe == PROBE_FIND_CHARACTER ? "_character"
                                                        : "";
    if (probe == PROBE_COMPARE_BYTES || probe == PROBE_COMPARE_BOUNDED || probe == PROBE_FIND_BYTE)
        buffer_printf(&rewriter->added, "\tcmpq $%d, %%rdx\n\tjb .Lperf%zu_unprobed\n",
                      COUNTS_SHORT_BYTES, label);
    buffer_printf(
        &rewriter->added,
        "\tcmpq $0, perf_counts_probe@GOTPCREL(%%rip)\n\tje .Lperf%zu_unprobed\n"
        "\tleaq %s, %%r11\n\tmovl $%d, %%r10d\n\tcall *perf_counts_probe%s@GOTPCREL(%%rip)\n"
        ".Lperf%zu_unprobed:\n",
        label, address, probe, quick, label);
}

/* No register keeps an item's size across the call, so a counter that no record names does. */
static struct operand keep_item_size(struct rewriter *rewriter, enum library_amount amount)
{
    const struct operand place = rewriter->mode == REWRITE_CLOCK
                                     ? (struct operand){CLOCK "+8(%rip)"}
                                     : address_of(rewriter, rewriter->counter_count++);
    buffer_printf(&rewriter->added, "\tmovq %%%s, %%gs:%s\n",
                  amount == AMOUNT_ITEMS ? "rsi" : "rdx", place.text);
    return place;
}

/* Around a call of a library, the flags, r10 and r11 are free. The call itself stays as it is. */
static void copy_library_call(struct rewriter *rewriter, const struct line *line,
                              const struct library_cost *cost, size_t block_counter)
{
    const bool returns = line->instruction.flow == FLOW_CALL;
    const bool has_items =
        returns && (cost->amount == AMOUNT_ITEMS || cost->amount == AMOUNT_CHECKED_ITEMS);
    const struct operand size =
        has_items ? keep_item_size(rewriter, cost->amount) : (struct operand){""};
    const size_t counter = rewriter->counter_count;
    const struct operand address = address_of(rewriter, counter);
    add_record(rewriter, COUNTS_LIBRARY, block_counter, cost->instructions);
    if (rewriter->mode == REWRITE_CLOCK)
        buffer_printf(&rewriter->added, "\taddq $%u, %%gs:%s\n",
                      cost->instructions * COUNTS_EIGHTHS, address.text);
    if (cost->amount != AMOUNT_NONE)
        add_record(rewriter, COUNTS_BYTES, rewriter->counter_count++, 0);
    if (cost->amount == AMOUNT_SECOND_ARGUMENT || cost->amount == AMOUNT_THIRD_ARGUMENT)
        buffer_printf(&rewriter->added, "\taddq %%%s, %%gs:%s\n",
                      cost->amount == AMOUNT_THIRD_ARGUMENT ? "rdx" : "rsi", address.text);
    if (cost->amount == AMOUNT_PROBED || (cost->amount == AMOUNT_LENGTH && !returns))
        add_probe(rewriter, address.text,
                  cost->amount == AMOUNT_PROBED ? cost->probe : PROBE_LENGTH);
    copy_line(rewriter, line);
    if (cost->amount == AMOUNT_LENGTH && returns)
        buffer_printf(&rewriter->added, "\taddq %%rax, %%gs:%s\n", address.text);
    if (cost->amount == AMOUNT_PRINTED && returns)
        buffer_printf(&rewriter->added,
                      "\txorl %%r11d, %%r11d\n\ttestl %%eax, %%eax\n\tcmovnsl %%eax, %%r11d\n"
                      "\tshlq $%d, %%r11\n\taddq %%r11, %%gs:%s\n",
                      LIBRARY_PRINTED_BYTE_SHIFT, address.text);
    if (has_items)
        buffer_printf(&rewriter->added,
                      "\tmovq %%gs:%s, %%r11\n\tmovq $0, %%gs:%s\n"
                      "\timulq %%rax, %%r11\n\taddq %%r11, %%gs:%s\n",
                      size.text, size.text, address.text);
    flush_added(rewriter, line);
}

/* clang's `jne strlen` becomes a branch to a plain tail call, with a counter of its own. */
static void copy_library_branch(struct rewriter *rewriter, const struct line *line,
                                const struct library_cost *cost)
{
    const char *target = line->instruction.target.text;
    const size_t label = rewriter->label_count, counter = rewriter->counter_count++;
    buffer_printf(&rewriter->added, "%.*s.Lperf%zu_taken\n\tjmp .Lperf%zu_past\n.Lperf%zu_taken:\n",
                  (int)(target - line->text), line->text, label, label, label);
    if (rewriter->mode == REWRITE_BLOCKS)
        buffer_printf(&rewriter->added, "\tincq %%gs:%s\n", address_of(rewriter, counter).text);
    char *text = xformat("\tjmp %s", target);
    struct line jump = *line;
    jump.text = text;
    copy_library_call(rewriter, &jump, cost, counter);
    buffer_printf(&rewriter->added, ".Lperf%zu_past:\n", label);
    flush_added(rewriter, line);
    free(text);
}

static uint64_t hash_name(struct span name)
{
    return hash_bytes(HASH_START, name.text, name.length) >> 8;
}

static void copy_instruction(struct rewriter *rewriter, const struct line *line, size_t counter,
                             bool is_glued)
{
    const struct instruction *instruction = &line->instruction;
    const bool is_branch = instruction->flow == FLOW_BRANCH;
    const bool calls = instruction->target.length && !span_starts_with(instruction->target, ".L");
    /* A function of this object is counted itself, and the compiler may rely on the registers that
     * it spares. */
    const struct library_cost *cost =
        calls && !is_glued &&
                listing_find_label(&rewriter->listing, instruction->target) == SIZE_MAX
            ? library_model_find(instruction->target)
            : NULL;
    if (calls && !cost && !is_branch)
        add_record(rewriter, COUNTS_CALL, counter, hash_name(instruction->target));
    if (cost && is_branch)
        copy_library_branch(rewriter, line, cost);
    else if (cost)
        copy_library_call(rewriter, line, cost, counter);
    else if (instruction->repetition != REPEATS_NEVER && !is_glued)
        copy_repeated(rewriter, line);
    else
        copy_line(rewriter, line);
}

/* The instructions from this one up to the next change of the source position. */
static size_t count_run(const struct listing *listing, size_t at, size_t end)
{
    size_t count = 0;
    for (; at < end && listing->lines[at].kind != LINE_PLACE; at++)
        count += listing->lines[at].kind == LINE_INSTRUCTION;
    return count;
}

static void copy_block(struct rewriter *rewriter, const struct block *block)
{
    const struct line *lines = rewriter->listing.lines;
    const size_t counter = rewriter->counter_count++;
    bool is_placed = false, is_glued = false;
    for (size_t at = block->start; at <= block->end; at++) {
        if (at == block->counter_line && lines[block->start].kind == LINE_FUNCTION) {
            add_label(rewriter);
            add_record(rewriter, COUNTS_ENTRY, counter, hash_name(lines[block->start].name));
        }
        if (at == block->counter_line)
            add_counter(rewriter, block, counter);
        if (at == block->end)
            break;
        const struct line *line = &lines[at];
        if (line->kind == LINE_INLINE || (line->kind == LINE_INSTRUCTION && !is_placed)) {
            add_label(rewriter);
            add_record(rewriter, line->kind == LINE_INLINE ? COUNTS_INLINE : COUNTS_CODE, counter,
                       count_run(&rewriter->listing, at, block->end));
            is_placed = true;
        }
        is_placed &= line->kind != LINE_PLACE;
        if (line->kind == LINE_INSTRUCTION)
            copy_instruction(rewriter, line, counter, is_glued);
        else
            copy_line(rewriter, line);
        if (line->kind == LINE_INSTRUCTION || line->kind == LINE_PREFIX || line->kind == LINE_DATA)
            is_glued = line->kind != LINE_INSTRUCTION || line->instruction.is_glued;
    }
}

static void add_counters_and_map(const struct rewriter *rewriter)
{
    struct buffer *out = rewriter->out;
    const size_t pages = (rewriter->counter_count + COUNTS_PER_PAGE - 1) / COUNTS_PER_PAGE;
    buffer_printf(out, "\t.att_syntax\n%s", attachment);
    if (rewriter->mode == REWRITE_CLOCK) {
        buffer_printf(out,
                      "\t.section " COUNTS_SECTION ",\"awG\",@nobits,perf_counts_start,comdat\n"
                      "\t.weak " CLOCK "\n\t.hidden " CLOCK "\n\t.balign %d\n" CLOCK
                      ":\n\t.zero %d\n",
                      COUNTS_PAGE_BYTES, COUNTS_STRIDE_BYTES);
        return;
    }
    buffer_printf(out,
                  "\t.section " COUNTS_SECTION ",\"aw\",@nobits\n\t.balign %d\n" COUNTERS
                  ":\n\t.zero %zu\n",
                  COUNTS_PAGE_BYTES, pages * COUNTS_STRIDE_BYTES);
    buffer_printf(out, MAP_SECTION ".byte %d;.quad " COUNTERS "\n%s", COUNTS_OBJECT,
                  buffer_text(&rewriter->map));
}

bool rewrite_assembly(struct buffer *out, const char *text, enum rewrite_mode mode)
{
    struct rewriter rewriter = {.mode = mode, .out = out};
    char *copy = xstrdup(text);
    listing_read(&rewriter.listing, copy);
    const bool is_compiled = rewriter.listing.is_compiled;
    for (size_t at = 0; is_compiled && at < rewriter.listing.count;) {
        const struct block block = block_at(&rewriter.listing, at, mode == REWRITE_CLOCK);
        if (block.counter_line != SIZE_MAX)
            copy_block(&rewriter, &block);
        for (; block.counter_line == SIZE_MAX && at < block.end; at++)
            copy_line(&rewriter, &rewriter.listing.lines[at]);
        at = block.end;
    }
    if (rewriter.counter_count)
        add_counters_and_map(&rewriter);
    if (rewriter.counter_count && mode == REWRITE_BLOCKS)
        frameworks_add_hooks(out);
    buffer_free(&rewriter.map);
    buffer_free(&rewriter.added);
    listing_free(&rewriter.listing);
    free(copy);
    return is_compiled;
}

void rewrite_note_foreign(struct buffer *out, const char *name)
{
    buffer_printf(out, "\n" MAP_SECTION ".byte %d", COUNTS_FOREIGN);
    for (; *name; name++)
        buffer_printf(out, ",%d", (unsigned char)*name);
    buffer_add_text(out, ",0\n");
}
