#include "symbols/code_scopes.h"

#include <dwarf.h>
#include <stdlib.h>

#include "symbols/debug_info.h"
#include "symbols/debug_name.h"

struct reader {
    struct code_scopes *scopes;
    struct code_address *addresses;
    size_t count;
    Dwarf_Die unit;
    struct names declarations; /* inlining repeats one many times, and naming it is slow */
    uint32_t *functions;       /* for each of those */
    size_t function_count, function_capacity;
};

/* A node of the debug information that is yet to be visited, with its later siblings. */
struct visit {
    Dwarf_Die die;
    uint32_t parent;
};

static size_t first_from(const struct reader *reader, uint64_t address)
{
    size_t low = 0;
    for (size_t high = reader->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (reader->addresses[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t number_file(struct reader *reader, Dwarf_Die *unit, const char *file)
{
    char *path = debug_info_path(unit, file);
    const size_t number = path ? names_intern(&reader->scopes->files, path) : 0;
    free(path);
    return (uint32_t)number;
}

static uint32_t number_function(struct reader *reader, Dwarf_Die *die)
{
    Dwarf_Die declaration = debug_name_declaration(die);
    const uint64_t key = (uintptr_t)declaration.addr;
    const size_t number =
        names_intern_key(&reader->declarations,
                         (const uint32_t[NAMES_KEY_PARTS]){(uint32_t)key, (uint32_t)(key >> 32)});
    if (number == reader->function_count) {
        char *name = debug_name_of(die);
        *ARRAY_PUSH(reader->functions, reader->function_count, reader->function_capacity) =
            (uint32_t)names_intern(&reader->scopes->functions, name);
        free(name);
    }
    return reader->functions[number];
}

static Dwarf_Word read_number(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0 ? value : 0;
}

static struct code_position position_of(struct reader *reader, Dwarf_Die *die)
{
    Dwarf_Die unit = reader->unit;
    Dwarf_Files *files = NULL;
    const bool is_inlined = dwarf_tag(die) == DW_TAG_inlined_subroutine;
    const char *file = !is_inlined ? debug_info_file(&unit, die)
                       : dwarf_getsrcfiles(&unit, &files, NULL) == 0
                           ? dwarf_filesrc(files, read_number(die, DW_AT_call_file), NULL, NULL)
                           : NULL;
    return (struct code_position){
        number_file(reader, &unit, file),
        (uint32_t)read_number(die, is_inlined ? DW_AT_call_line : DW_AT_decl_line)};
}

/* clang gives line 0 to code that it merged from several lines, which then goes with the code
 * before it. */
static void place_address(struct reader *reader, size_t index)
{
    struct code_address *address = &reader->addresses[index];
    Dwarf_Line *row = dwarf_getsrc_die(&reader->unit, address->address);
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0 && line > 0)
        address->position = (struct code_position){
            number_file(reader, &reader->unit, dwarf_linesrc(row, NULL, NULL)), (uint32_t)line};
}

/* Returns the new scope, or NO_CODE_SCOPE if it holds none of the addresses. Dropped code lies at 0
 * or 1. */
static uint32_t add_scope(struct reader *reader, Dwarf_Die *die, uint32_t parent)
{
    struct code_scopes *scopes = reader->scopes;
    const uint32_t scope = (uint32_t)scopes->count;
    const bool is_inlined = dwarf_tag(die) == DW_TAG_inlined_subroutine;
    bool is_used = false;
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        for (size_t i = first_from(reader, start);
             start > 1 && i < reader->count && reader->addresses[i].address < end; i++) {
            /* A linker points the dropped copies of an inline function at the one that it kept. */
            if (reader->addresses[i].scope != (is_inlined ? parent : NO_CODE_SCOPE))
                continue;
            reader->addresses[i].scope = scope;
            is_used = true;
            if (!is_inlined)
                place_address(reader, i);
        }
    }
    if (!is_used)
        return NO_CODE_SCOPE;
    const struct code_scope added = {is_inlined ? parent : NO_CODE_SCOPE,
                                     number_function(reader, die), position_of(reader, die)};
    *ARRAY_PUSH(scopes->items, scopes->count, scopes->capacity) = added;
    return scope;
}

static void read_unit(struct reader *reader)
{
    struct visit *stack = NULL;
    size_t count = 0, capacity = 0;
    *ARRAY_PUSH(stack, count, capacity) = (struct visit){reader->unit, NO_CODE_SCOPE};
    for (bool is_unit = true; count; is_unit = false) {
        struct visit visit = stack[--count];
        struct visit sibling = {.parent = visit.parent};
        if (!is_unit && dwarf_siblingof(&visit.die, &sibling.die) == 0)
            *ARRAY_PUSH(stack, count, capacity) = sibling;
        const int tag = dwarf_tag(&visit.die);
        struct visit child = {.parent = visit.parent};
        if (tag == DW_TAG_subprogram ||
            (tag == DW_TAG_inlined_subroutine && visit.parent != NO_CODE_SCOPE))
            child.parent = add_scope(reader, &visit.die, visit.parent);
        if (dwarf_child(&visit.die, &child.die) == 0)
            *ARRAY_PUSH(stack, count, capacity) = child;
    }
    free(stack);
}

/* Code without a line goes with the code before it in its scope, or else with the scope's own
 * place. */
static void place_the_rest(const struct reader *reader)
{
    for (size_t i = 0; i < reader->count; i++) {
        struct code_address *address = &reader->addresses[i];
        if (address->position.line || address->scope == NO_CODE_SCOPE)
            continue;
        const struct code_scope *scope = &reader->scopes->items[address->scope];
        const bool follows = i && address[-1].scope == address->scope;
        address->position = follows ? address[-1].position : scope->call;
        if (!follows && scope->parent != NO_CODE_SCOPE)
            address->scope = scope->parent;
    }
}

void code_scopes_read(struct code_scopes *out, struct code_address *addresses, size_t count,
                      Elf *elf)
{
    *out = (struct code_scopes){0};
    names_intern(&out->files, "");
    for (size_t i = 0; i < count; i++)
        addresses[i] = (struct code_address){addresses[i].address, NO_CODE_SCOPE};
    struct reader reader = {out, addresses, count};
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, NULL, &reader.unit, NULL) == 0;)
        read_unit(&reader);
    place_the_rest(&reader);
    dwarf_end(dwarf);
    names_free(&reader.declarations);
    free(reader.functions);
}

void code_scopes_free(struct code_scopes *scopes)
{
    names_free(&scopes->files);
    names_free(&scopes->functions);
    free(scopes->items);
    *scopes = (struct code_scopes){0};
}
