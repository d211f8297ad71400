#include "instrument/assembler/hook_calls.h"

#define ENTRY_HOOK "__cyg_profile_func_enter"
#define EXIT_HOOK "__cyg_profile_func_exit"

enum { HOOK_CALL_INSTRUCTIONS = 3 }; /* two arguments, and the call */

static bool calls(const struct line *line, const char *hook)
{
    return line->kind == LINE_INSTRUCTION && span_is(line->instruction.target, hook);
}

static bool is_epilogue(const struct listing *listing, const struct block *block)
{
    const struct line *last = &listing->lines[block->end - 1];
    return block->start > 0 && calls(&listing->lines[block->start - 1], EXIT_HOOK) &&
           last->kind == LINE_INSTRUCTION && last->instruction.flow == FLOW_RETURN;
}

size_t block_count_without_hooks(const struct listing *listing, const struct block *block)
{
    const struct line *last = &listing->lines[block->end - 1];
    const bool is_prologue =
        listing->lines[block->start].kind == LINE_FUNCTION && calls(last, ENTRY_HOOK);
    if (is_prologue || is_epilogue(listing, block))
        return 0;
    const size_t added =
        calls(last, ENTRY_HOOK) || calls(last, EXIT_HOOK) ? HOOK_CALL_INSTRUCTIONS : 0;
    return block->instructions > added ? block->instructions - added : 0;
}
