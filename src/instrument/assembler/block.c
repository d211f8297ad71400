#include "instrument/assembler/block.h"

/* After so many lines without an answer, the flags count as needed. */
enum { LOOK_AHEAD_MAX = 400 };

enum fate { FATE_OPEN, FATE_DEAD, FATE_NEEDED };

static bool leaves_function(const struct instruction *jump)
{
    const struct span target = jump->target;
    /* A thunk stands for a computed jump, and a cold part may carry on with the flags. */
    return target.length && !span_starts_with(target, ".L") &&
           !memmem(target.text, target.length, "thunk", strlen("thunk")) &&
           !memmem(target.text, target.length, ".cold", strlen(".cold"));
}

/* What a line tells about the flags as they were before it. No flag lives across a call or a
 * return. */
static enum fate fate_at(const struct line *line, bool changes_carry)
{
    const struct instruction *instruction = &line->instruction;
    if (line->kind == LINE_DATA || line->kind == LINE_INLINE || line->kind == LINE_BARRIER)
        return FATE_NEEDED;
    if (line->kind != LINE_INSTRUCTION)
        return FATE_OPEN;
    if (instruction->flow == FLOW_JUMP)
        return leaves_function(instruction) ? FATE_DEAD : FATE_OPEN;
    if (instruction->flow != FLOW_NEXT)
        return instruction->flow == FLOW_BRANCH ? FATE_NEEDED : FATE_DEAD;
    switch (instruction->flags) {
    case FLAGS_READ:
        return FATE_NEEDED;
    case FLAGS_WRITTEN:
        return FATE_DEAD;
    case FLAGS_WRITTEN_BUT_CARRY:
        return changes_carry ? FATE_OPEN : FATE_DEAD;
    case FLAGS_WRITTEN_FROM_CARRY:
        return changes_carry ? FATE_NEEDED : FATE_DEAD;
    case FLAGS_UNTOUCHED:
        break;
    }
    return FATE_OPEN;
}

/* There is only one path to follow, since a branch needs the flags itself. */
static bool are_flags_dead(const struct listing *listing, size_t at, bool changes_carry)
{
    for (size_t steps = 0; at < listing->count && steps < LOOK_AHEAD_MAX; steps++) {
        const struct line *line = &listing->lines[at];
        const enum fate fate = fate_at(line, changes_carry);
        if (fate != FATE_OPEN)
            return fate == FATE_DEAD;
        const bool jumps = line->kind == LINE_INSTRUCTION && line->instruction.flow == FLOW_JUMP;
        at = jumps ? listing_find_label(listing, line->instruction.target) : at + 1;
    }
    return false;
}

static bool is_code(const struct line *line)
{
    return line->kind == LINE_INSTRUCTION || line->kind == LINE_PREFIX || line->kind == LINE_INLINE;
}

static bool ends_block(const struct line *line)
{
    return line->kind == LINE_BARRIER || line->kind == LINE_INLINE ||
           (line->kind == LINE_INSTRUCTION && line->instruction.flow != FLOW_NEXT);
}

static void find_end(struct block *block, const struct listing *listing)
{
    for (block->end = block->start; block->end < listing->count;) {
        const struct line *line = &listing->lines[block->end];
        if (block->end > block->start && (line->kind == LINE_LABEL || line->kind == LINE_FUNCTION))
            return;
        block->end++;
        block->instructions += line->kind == LINE_INSTRUCTION;
        if (ends_block(line))
            return;
    }
}

/* Takes the line if it is the first that will do, and says whether none can be better. */
static bool try_line(struct block *block, const struct listing *listing, size_t at,
                     bool changes_carry)
{
    const bool is_free = are_flags_dead(listing, at, changes_carry);
    if (is_free || block->counter_line == SIZE_MAX) {
        block->counter_line = at;
        block->must_keep_flags = !is_free;
    }
    return is_free;
}

/* A naked function has no stack and rules of its own. The compiler writes no way out of it. */
static bool may_be_naked(const struct listing *listing, size_t at)
{
    for (const size_t end = at + LOOK_AHEAD_MAX;
         at < listing->count && listing->lines[at].kind != LINE_FUNCTION; at++) {
        const struct line *line = &listing->lines[at];
        if (at == end || (line->kind == LINE_INSTRUCTION && line->instruction.flow != FLOW_NEXT))
            return at < end && line->instruction.flow == FLOW_TRAP;
    }
    return true;
}

struct block block_at(const struct listing *listing, size_t start, bool changes_carry)
{
    struct block block = {start, .counter_line = SIZE_MAX};
    find_end(&block, listing);
    const struct line *last = &listing->lines[block.end - 1];
    const bool is_entry = listing->lines[start].kind == LINE_FUNCTION;
    if (!block.instructions && last->kind == LINE_INLINE
            ? may_be_naked(listing, block.end)
            : !block.instructions && (!is_entry || ends_block(last)))
        return block;
    bool is_glued = false;
    for (size_t at = start; at < block.end; at++) {
        const struct line *line = &listing->lines[at];
        if (is_code(line) && !is_glued && !line->instruction.must_be_first &&
            try_line(&block, listing, at, changes_carry))
            return block;
        if (is_code(line) || line->kind == LINE_DATA)
            is_glued = line->kind != LINE_INSTRUCTION || line->instruction.is_glued;
    }
    if (!ends_block(last) && !is_glued && block.end < listing->count)
        try_line(&block, listing, block.end, changes_carry);
    return block;
}
