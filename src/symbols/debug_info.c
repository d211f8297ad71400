#include "symbols/debug_info.h"

#include <ctype.h>
#include <dwarf.h>
#include <stdlib.h>

#include "symbols/name.h"
#include "symbols/system.h"
#include "util/file.h"
#include "util/names.h"
#include "util/text.h"

struct reader {
    struct module *module;
    struct names codeless; /* raw names of the subprograms that have no address */
};

/* Resolves "." and ".." in place, by the text alone: the file may be long gone. */
static void normalise_path(char *path)
{
    char *const root = path + (*path == '/');
    char *out = root;
    size_t depth = 0;
    for (const char *at = root; *at;) {
        const size_t length = strcspn(at, "/");
        const char *next = at + length + (at[length] == '/');
        const bool is_parent = length == 2 && at[0] == '.' && at[1] == '.';
        if (is_parent && depth) {
            depth--;
            do
                out--;
            while (out > root && out[-1] != '/');
        } else if (length > 1 || (length == 1 && *at != '.')) {
            depth += !is_parent;
            memmove(out, at, (size_t)(next - at));
            out += next - at;
        }
        at = next;
    }
    *out = '\0';
}

const char *debug_info_text(Dwarf_Die *die, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute_name, &attribute));
}

char *debug_info_path(Dwarf_Die *unit, const char *file)
{
    if (!file)
        return NULL;
    const char *folder = debug_info_text(unit, DW_AT_comp_dir);
    char *path = folder && *folder ? path_join(folder, file) : xstrdup(file);
    normalise_path(path);
    return path;
}

/* Unlike dwarf_decl_file, this knows that DWARF 5 numbers its files from 0. */
const char *debug_info_file(Dwarf_Die *unit, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Half version;
    Dwarf_Files *files;
    size_t count;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) ||
        !dwarf_cu_die(attribute.cu, unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(unit, &files, &count) || index >= count)
        return NULL;
    return dwarf_filesrc(files, index, NULL, NULL);
}

static char *declaring_file(Dwarf_Die *die)
{
    Dwarf_Die unit;
    const char *file = debug_info_file(&unit, die);
    return debug_info_path(&unit, file);
}

static int compare_with_symbol(const void *key, const void *item)
{
    const uint64_t address = *(const Dwarf_Addr *)key;
    const struct symbol *symbol = item;
    return (address > symbol->address) - (address < symbol->address);
}

/* The symbol that starts at `address`, if it has no source yet. */
static struct symbol *find_unplaced(const struct module *module, Dwarf_Addr address)
{
    struct symbol *symbol = bsearch(&address, module->symbols, module->symbol_count,
                                    sizeof(*symbol), compare_with_symbol);
    return symbol && !symbol->source ? symbol : NULL;
}

static void note_codeless(struct reader *reader, Dwarf_Die *die)
{
    const char *name = debug_info_text(die, DW_AT_linkage_name);
    if (!name)
        name = debug_info_text(die, DW_AT_name);
    if (!name)
        return;
    char *source = declaring_file(die);
    if (!symbol_is_system(name, source))
        names_intern(&reader->codeless, name);
    free(source);
}

static void read_subprogram(struct reader *reader, Dwarf_Die *die)
{
    Dwarf_Addr base, start, end;
    bool has_symbol = false;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        struct symbol *symbol = find_unplaced(reader->module, start);
        if (symbol) {
            symbol->source = declaring_file(die);
            has_symbol = true;
        }
    }
    if (!has_symbol)
        note_codeless(reader, die);
}

/* Definitions stand at the top of a unit or in namespaces. The line table covers the rest. */
static void read_subprograms(struct reader *reader, const Dwarf_Die *unit)
{
    Dwarf_Die *scopes = NULL;
    size_t count = 0, capacity = 0;
    *ARRAY_PUSH(scopes, count, capacity) = *unit;
    while (count) {
        Dwarf_Die die;
        for (int end = dwarf_child(&scopes[--count], &die); !end;
             end = dwarf_siblingof(&die, &die)) {
            const int tag = dwarf_tag(&die);
            if (tag == DW_TAG_subprogram && !dwarf_hasattr(&die, DW_AT_declaration))
                read_subprogram(reader, &die);
            else if (tag == DW_TAG_namespace)
                *ARRAY_PUSH(scopes, count, capacity) = die;
        }
    }
    free(scopes);
}

/* The first row at a function's address is its own; later ones may be an inlined callee's. */
static void read_lines(const struct module *module, Dwarf_Die *unit)
{
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(unit, &lines, &count))
        return;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr address;
        bool is_end;
        if (dwarf_lineaddr(line, &address) || dwarf_lineendsequence(line, &is_end) || is_end)
            continue;
        struct symbol *symbol = find_unplaced(module, address);
        if (symbol)
            symbol->source = debug_info_path(unit, dwarf_linesrc(line, NULL, NULL));
    }
}

static void intern_identifier(struct names *names, const char *name)
{
    char *identifier = symbol_identifier(name);
    names_intern(names, identifier);
    free(identifier);
}

/* clang's -g1 gives neither scope nor file, so only their spelling marks the library's helpers. */
static bool is_reserved(const char *name)
{
    return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

static void list_inlined(struct module *module, const struct strlist *codeless)
{
    /* DWARF often gives a C++ function by its bare identifier. */
    struct names known = {0};
    for (size_t i = 0; i < module->symbol_count; i++) {
        names_intern(&known, module->symbols[i].name);
        intern_identifier(&known, module->symbols[i].name);
    }
    for (size_t i = 0; i < codeless->count; i++) {
        const char *raw = codeless->items[i];
        char *name = text_after(raw, "_Z") ? symbol_demangle(raw) : symbol_identifier(raw);
        const size_t known_count = known.list.count;
        if (!is_reserved(name) && !symbol_is_system(name, NULL) &&
            names_intern(&known, name) == known_count)
            strlist_add(&module->inlined, name);
        free(name);
    }
    names_free(&known);
}

void debug_info_read(struct module *module, Elf *elf)
{
    Dwarf *dwarf = module->symbol_count ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf)
        return;
    struct reader reader = {.module = module};
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; !dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL);) {
        /* A unit of an unknown version comes without an entry. */
        if (unit.addr) {
            read_subprograms(&reader, &unit);
            read_lines(module, &unit);
        }
    }
    if (reader.codeless.list.count)
        list_inlined(module, &reader.codeless.list);
    names_free(&reader.codeless);
    dwarf_end(dwarf);
}
