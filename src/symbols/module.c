#include "symbols/module.h"

#include <stdlib.h>

#include "symbols/debug_info.h"
#include "symbols/elf_file.h"
#include "symbols/name.h"
#include "symbols/system.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

/* One of the names of an address. The strings belong to the ELF file. */
struct alias {
    uint64_t address, size;
    const char *name;
    size_t length;      /* without the suffixes that only rename it */
    const char *source; /* from STT_FILE, or NULL */
    unsigned rank;      /* the lowest is preferred */
};

struct aliases {
    struct alias *items;
    size_t count, capacity;
};

/*
 * Adds either the functions that the file defines, or those that it imports and yet gives an
 * address: that of their PLT entry, in a program that is not position-independent.
 */
static void add_aliases(struct aliases *aliases, const struct elf_file *file,
                        const struct elf_table *table, bool wants_defined)
{
    const char *source = NULL;
    for (int i = 0; i < table->count; i++) {
        GElf_Sym entry;
        const char *name = elf_file_symbol(&entry, file, table, i);
        if (!name)
            continue;
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
            source = elf_names_source(name) ? name : NULL;
        if (GELF_ST_TYPE(entry.st_info) != STT_FUNC || !entry.st_value ||
            (entry.st_shndx != SHN_UNDEF) != wants_defined)
            continue;
        bool is_clone = false;
        const struct alias alias = {
            .address = entry.st_value,
            .size = entry.st_size,
            .name = name,
            .length = symbol_plain_length(&is_clone, name),
            .source = GELF_ST_BIND(entry.st_info) == STB_LOCAL ? source : NULL,
            .rank = elf_symbol_rank(&entry, name),
        };
        if (alias.length && !is_clone)
            *ARRAY_PUSH(aliases->items, aliases->count, aliases->capacity) = alias;
    }
}

static int compare_aliases(const void *left_item, const void *right_item)
{
    const struct alias *left = left_item, *right = right_item;
    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return strcmp(left->name, right->name);
}

static void keep_best_aliases(struct aliases *aliases)
{
    if (!aliases->count)
        return;
    qsort(aliases->items, aliases->count, sizeof(*aliases->items), compare_aliases);
    size_t kept = 1;
    for (size_t i = 1; i < aliases->count; i++) {
        if (aliases->items[i].address != aliases->items[kept - 1].address)
            aliases->items[kept++] = aliases->items[i];
    }
    aliases->count = kept;
}

static void add_symbol(struct module *module, const struct alias *alias)
{
    char *raw = xstrndup(alias->name, alias->length);
    *ARRAY_PUSH(module->symbols, module->symbol_count, module->symbol_capacity) = (struct symbol){
        .address = alias->address,
        .size = alias->size,
        .name = symbol_demangle(raw),
    };
    free(raw);
}

static void read_symbols(struct module *module, const struct elf_file *file)
{
    struct aliases aliases = {0};
    add_aliases(&aliases, file, module->is_stripped ? &file->dynamic_symbols : &file->symbols,
                true);
    add_aliases(&aliases, file, &file->dynamic_symbols, false);
    keep_best_aliases(&aliases);
    for (size_t i = 0; i < aliases.count; i++)
        add_symbol(module, &aliases.items[i]);

    debug_info_read(module, file->elf);
    for (size_t i = 0; i < aliases.count; i++) {
        struct symbol *symbol = &module->symbols[i];
        if (!symbol->source)
            symbol->source = xstrdup(aliases.items[i].source);
        symbol->is_system = symbol_is_system(symbol->name, symbol->source);
    }
    free(aliases.items);
}

struct module_traits module_probe(const char *path)
{
    struct elf_file file;
    struct module_traits traits = {0};
    if (!elf_file_open(&file, path))
        traits = elf_file_traits(&file);
    elf_file_close(&file);
    return traits;
}

int module_load(struct module *out, const char *path)
{
    *out = (struct module){.path = xstrdup(path)};
    struct elf_file file;
    const char *trouble = elf_file_open(&file, path);
    int error = 0;
    if (trouble) {
        error = error_set_code(file_exists(path) ? ERROR_FAILED : ERROR_NOT_FOUND,
                               "cannot read the functions of %s: %s", path, trouble);
    } else {
        out->identity = elf_file_identity(&file);
        out->calls_hooks = elf_file_traits(&file).calls_hooks;
        out->is_stripped = file.symbols.count == 0;
        read_symbols(out, &file);
    }
    elf_file_close(&file);
    return error;
}

void module_free(struct module *module)
{
    for (size_t i = 0; i < module->symbol_count; i++) {
        free(module->symbols[i].name);
        free(module->symbols[i].source);
    }
    free(module->symbols);
    free(module->path);
    strlist_free(&module->inlined);
    *module = (struct module){0};
}
