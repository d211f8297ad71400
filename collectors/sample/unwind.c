#include "collectors/sample/unwind.h"

#include <dwarf.h>
#include <string.h>

enum { OPERANDS_MAX = 8 };

static bool read_word(uint64_t *word, const struct unwinding *state, uint64_t address)
{
    const uint64_t offset = address - state->stack_start;
    if (offset >= state->stack_bytes || state->stack_bytes - offset < sizeof(*word))
        return false;
    memcpy(word, state->stack + offset, sizeof(*word));
    return true;
}

static bool find_operand(uint64_t *value, const struct unwinding *state, const Dwarf_Op *op,
                         uint64_t frame_address)
{
    if (op->atom == DW_OP_call_frame_cfa)
        *value = frame_address;
    else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        *value = (uint64_t)op->atom - DW_OP_lit0;
    else if (op->atom >= DW_OP_breg0 && op->atom < DW_OP_breg0 + REGISTERS)
        *value = state->registers[op->atom - DW_OP_breg0] + op->number;
    else if ((op->atom == DW_OP_bregx || op->atom == DW_OP_regx) && op->number < REGISTERS)
        *value = state->registers[op->number] + (op->atom == DW_OP_bregx ? op->number2 : 0);
    else
        return false;
    return true;
}

static bool combine(uint64_t *left, uint64_t right, uint8_t atom)
{
    if (atom == DW_OP_plus)
        *left += right;
    else if (atom == DW_OP_and)
        *left &= right;
    else if (atom == DW_OP_ge)
        *left = (int64_t)*left >= (int64_t)right;
    else if (atom == DW_OP_shl && right < 64)
        *left <<= right;
    else
        return false;
    return true;
}

/* It knows the operations that compilers, the linker's stubs and signal frames use. */
static bool evaluate(uint64_t *value, const struct unwinding *state, const Dwarf_Op *ops,
                     size_t count, uint64_t frame_address)
{
    uint64_t operands[OPERANDS_MAX] = {0};
    size_t depth = 0;
    for (const Dwarf_Op *op = ops; op < ops + count && op->atom != DW_OP_stack_value; op++) {
        if (depth < OPERANDS_MAX && find_operand(&operands[depth], state, op, frame_address)) {
            depth++;
        } else if (depth && op->atom == DW_OP_plus_uconst) {
            operands[depth - 1] += op->number;
        } else if (depth && op->atom == DW_OP_deref) {
            if (!read_word(&operands[depth - 1], state, operands[depth - 1]))
                return false;
        } else if (depth < 2 || !combine(&operands[depth - 2], operands[depth - 1], op->atom)) {
            return false;
        } else {
            depth--;
        }
    }
    if (depth)
        *value = operands[depth - 1];
    return depth > 0;
}

/* A register that cannot be recovered keeps its value: an epilogue has restored it already. */
static enum unwind_step recover(uint64_t *value, const struct unwinding *state, Dwarf_Frame *frame,
                                int number, uint64_t frame_address)
{
    Dwarf_Op room[3], *ops = NULL;
    size_t count = 0;
    uint64_t found = 0;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return UNWIND_LOST;
    if (!count) /* libdw's way to say that it is unchanged, or else undefined */
        return !ops && number != REGISTER_PC ? UNWIND_CALLER : UNWIND_OUTERMOST;
    if (!evaluate(&found, state, ops, count, frame_address))
        return UNWIND_LOST;
    if (ops[count - 1].atom != DW_OP_stack_value && ops[count - 1].atom != DW_OP_regx)
        return read_word(value, state, found) ? UNWIND_CALLER : UNWIND_LOST;
    *value = found;
    return UNWIND_CALLER;
}

static enum unwind_step follow_rules(struct unwinding *caller, const struct unwinding *state,
                                     Dwarf_Frame *frame)
{
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    uint64_t address = 0;
    bool is_signal = false;
    if (dwarf_frame_info(frame, NULL, NULL, &is_signal) != REGISTER_RETURN ||
        dwarf_frame_cfa(frame, &ops, &count) != 0 || !evaluate(&address, state, ops, count, 0))
        return UNWIND_LOST;
    for (int i = 0; i < REGISTER_PC; i++)
        recover(&caller->registers[i], state, frame, i, address);
    caller->registers[REGISTER_SP] = address;
    caller->is_after_call = !is_signal;
    caller->registers[REGISTER_PC] = state->registers[REGISTER_RETURN];
    return recover(&caller->registers[REGISTER_PC], state, frame, REGISTER_RETURN, address);
}

static enum unwind_step follow_pointer(struct unwinding *caller, const struct unwinding *state)
{
    const uint64_t pointer = state->registers[REGISTER_FP];
    caller->registers[REGISTER_SP] = pointer + 2 * sizeof(pointer);
    caller->is_after_call = true;
    return read_word(&caller->registers[REGISTER_FP], state, pointer) &&
                   read_word(&caller->registers[REGISTER_PC], state, pointer + sizeof(pointer))
               ? UNWIND_CALLER
               : UNWIND_LOST;
}

enum unwind_step unwind_step(struct unwinding *state, Dwarf_Frame *frame)
{
    struct unwinding caller = *state;
    const enum unwind_step step =
        frame ? follow_rules(&caller, state, frame) : follow_pointer(&caller, state);
    if (step != UNWIND_CALLER)
        return step;
#ifdef __aarch64__
    caller.registers[REGISTER_PC] &= UINT64_MAX >> 16; /* a return address may be signed there */
#endif
    /* Each step goes up the copy, so that a damaged stack ends too. A leaf may have no frame. */
    const uint64_t pointer = caller.registers[REGISTER_SP];
    const bool is_leaf = !state->is_after_call && caller.is_after_call;
    if (pointer < state->registers[REGISTER_SP] + !is_leaf ||
        pointer - state->stack_start > state->stack_bytes)
        return UNWIND_LOST;
    *state = caller;
    return UNWIND_CALLER;
}
