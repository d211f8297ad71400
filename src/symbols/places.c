#include "symbols/places.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/checkout_path.h"
#include "symbols/debug_info.h"
#include "symbols/elf_file.h"
#include "symbols/name.h"
#include "util/alloc.h"

#define GCC_OUTLINED "._omp_fn."

struct place_module {
    struct elf_file file;
    Dwarf *dwarf;
};

struct function_search {
    const char *file;
    int line;
    const char *name; /* the best so far, and its line */
    int start;
};

static bool is_written_function(const char *name)
{
    return name && *name != '.' && !strstr(name, GCC_OUTLINED) && strncmp(name, "__omp", 5) != 0 &&
           strcmp(name, "operator()") != 0;
}

/* clang ties outlined code to no function, so it is taken to be in the last that begins above. */
static int consider_function(Dwarf_Die *die, void *context)
{
    struct function_search *search = context;
    const char *name = debug_info_text(die, DW_AT_name);
    Dwarf_Die unit;
    const char *file = debug_info_file(&unit, die);
    int start = 0;
    if (is_written_function(name) && file && strcmp(file, search->file) == 0 &&
        dwarf_decl_line(die, &start) == 0 && start <= search->line && start > search->start) {
        search->name = name;
        search->start = start;
    }
    return DWARF_CB_OK;
}

/* Of the rows at a function's first instruction, libdw takes the last; the first is its heading. */
static Dwarf_Line *find_row(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Lines *rows = NULL;
    size_t count = 0;
    if (dwarf_getsrclines(unit, &rows, &count) != 0)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr start = 0;
        bool is_statement = false, is_end = false;
        if (dwarf_lineaddr(row, &start) == 0 && start == address &&
            dwarf_linebeginstatement(row, &is_statement) == 0 && is_statement &&
            dwarf_lineendsequence(row, &is_end) == 0 && !is_end)
            return row;
    }
    return dwarf_getsrc_die(unit, address);
}

/* Unit by unit, as clang writes no index of addresses. */
static void search_debug_info(struct function_search *search, Dwarf *dwarf, uint64_t address)
{
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Line *row = dwarf_haspc(&unit, address) > 0 ? find_row(&unit, address) : NULL;
        if (!row || dwarf_lineno(row, &search->line) != 0)
            continue;
        search->file = dwarf_linesrc(row, NULL, NULL);
        if (search->file)
            dwarf_getfuncs(&unit, consider_function, search, 0);
        return;
    }
}

static char *own_identifier(const char *symbol)
{
    char *raw = xstrndup(symbol, strcspn(symbol, "."));
    char *name = symbol_demangle(raw);
    char *identifier = symbol_identifier(name);
    free(raw);
    free(name);
    return identifier;
}

static char *symbol_at(const struct elf_file *file, uint64_t address)
{
    const struct elf_table *table = file->symbols.count ? &file->symbols : &file->dynamic_symbols;
    for (int i = 0; i < table->count; i++) {
        GElf_Sym entry;
        const char *name = elf_file_symbol(&entry, file, table, i);
        if (name && GELF_ST_TYPE(entry.st_info) == STT_FUNC &&
            address - entry.st_value < entry.st_size)
            return own_identifier(name);
    }
    return xstrdup("");
}

static const struct place_module *find_module(struct places *places, const char *path)
{
    const size_t number = names_intern(&places->paths, path);
    if (number == places->count) {
        struct place_module *module = ARRAY_PUSH(places->modules, places->count, places->capacity);
        *module = (struct place_module){0};
        if (!elf_file_open(&module->file, path))
            module->dwarf = dwarf_begin_elf(module->file.elf, DWARF_C_READ, NULL);
    }
    return &places->modules[number];
}

struct place places_find(struct places *places, const char *path, uint64_t address)
{
    const struct place_module *module = find_module(places, path);
    struct function_search search = {0};
    if (module->dwarf)
        search_debug_info(&search, module->dwarf, address);
    return (struct place){search.name ? xstrdup(search.name) : symbol_at(&module->file, address),
                          checkout_path_beside(search.file ? search.file : "", path),
                          search.line > 0 ? (uint32_t)search.line : 0};
}

void places_free(struct places *places)
{
    for (size_t i = 0; i < places->count; i++) {
        dwarf_end(places->modules[i].dwarf);
        elf_file_close(&places->modules[i].file);
    }
    free(places->modules);
    names_free(&places->paths);
    *places = (struct places){0};
}
