#include "collectors/memory/tree.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "profile/call_summary.h"
#include "symbols/elf_file.h"
#include "symbols/name.h"
#include "symbols/system.h"
#include "util/file.h"
#include "util/names.h"
#include "util/text.h"

struct function_name {
    const char *text;  /* lasts as long as the names do */
    bool is_passed_on; /* what it allocates is its caller's: a wrapper, or the standard library */
    bool is_stripped;  /* a function of the user's that has no name */
};

/* Unlike a module's symbols, these include clones such as parse.isra.0, which do allocate. */
struct function_symbol {
    uint64_t address;
    char *name; /* mangled until it is first asked for */
    bool is_ready, is_passed_on;
};

struct function_file {
    char *label; /* for a function without a name */
    bool is_standard, is_installed;
    struct function_symbol *symbols; /* by address */
    size_t count, capacity;
};

static bool is_standard_library(const char *path)
{
    static const char *const globs[] = {
        "libc.so*",      "libc-2.*",   "libdl[.-]*",    "libpthread[.-]*", "ld-*.so*",
        "libstdc++.so*", "libc++.so*", "libc++abi.so*", "libgcc_s.so*",
    };
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        if (fnmatch(globs[i], path_base(path), 0) == 0)
            return true;
    return false;
}

/* Of the names of one address, the one with the fewest leading underscores comes first. */
static int compare_symbols(const void *left_item, const void *right_item)
{
    const struct function_symbol *left = left_item, *right = right_item;
    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    const int lead = (int)strspn(left->name, "_") - (int)strspn(right->name, "_");
    return lead ? lead : strcmp(left->name, right->name);
}

static void read_symbols(struct function_file *file, const char *path)
{
    struct elf_file elf;
    const bool is_open = !elf_file_open(&elf, path);
    const struct elf_table *table = elf.symbols.count ? &elf.symbols : &elf.dynamic_symbols;
    for (int i = 0; is_open && i < table->count; i++) {
        GElf_Sym entry;
        const char *name = elf_file_symbol(&entry, &elf, table, i);
        if (name && *name && GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx != SHN_UNDEF)
            *ARRAY_PUSH(file->symbols, file->count, file->capacity) = (struct function_symbol){
                entry.st_value, xstrndup(name, 1 + strcspn(name + 1, ".@"))};
    }
    elf_file_close(&elf);
    if (file->count)
        qsort(file->symbols, file->count, sizeof(*file->symbols), compare_symbols);
}

static struct function_file *find_file(struct function_names *names, const char *path)
{
    const size_t number = names_intern(&names->paths, path);
    if (number < names->file_count)
        return &names->files[number];
    struct function_file *file = ARRAY_PUSH(names->files, names->file_count, names->file_capacity);
    file->label = xformat("[%s]", path_base(path));
    file->is_standard = is_standard_library(path);
    file->is_installed = text_after(path, "/usr/") || text_after(path, "/lib");
    if (!file->is_standard)
        read_symbols(file, path);
    return file;
}

static struct function_symbol *find_symbol(const struct function_file *file, uint64_t address)
{
    size_t low = 0;
    for (size_t high = file->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (file->symbols[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < file->count && file->symbols[low].address == address ? &file->symbols[low] : NULL;
}

static void prepare_symbol(struct function_symbol *symbol, const struct strlist *wrappers)
{
    char *name = symbol_demangle(symbol->name);
    free(symbol->name);
    symbol->name = name;
    symbol->is_ready = true;
    symbol->is_passed_on = symbol_is_system(name, NULL) || text_after(name, "operator new");
    for (size_t i = 0; i < wrappers->count; i++)
        symbol->is_passed_on |= symbol_matches(wrappers->items[i], name);
}

/* The function that starts at `address` in the file. Each file is read once. */
static struct function_name function_names_find(struct function_names *names, const char *path,
                                                uint64_t address)
{
    const struct function_file *file = find_file(names, path);
    struct function_symbol *symbol = find_symbol(file, address);
    if (!symbol)
        return (struct function_name){file->label, file->is_standard,
                                      !file->is_standard && !file->is_installed};
    if (!symbol->is_ready)
        prepare_symbol(symbol, names->wrappers);
    return (struct function_name){symbol->name, symbol->is_passed_on, false};
}

void function_names_free(struct function_names *names)
{
    for (size_t i = 0; i < names->file_count; i++) {
        for (size_t j = 0; j < names->files[i].count; j++)
            free(names->files[i].symbols[j].name);
        free(names->files[i].symbols);
        free(names->files[i].label);
    }
    free(names->files);
    names_free(&names->paths);
}

#define NO_STACK "[unknown]"

/* Shares out an exact amount in proportion to estimates, in whole numbers that add up to it. */
struct share {
    double amount, estimated;
    double seen, given;
};

static double share_take(struct share *share, uint64_t estimate)
{
    if (!estimate)
        return 0;
    const double before = share->given;
    share->seen += (double)estimate;
    share->given = round(fmax(share->amount, 0) * (share->seen / share->estimated));
    return share->given - before;
}

static struct function_name name_frame(struct profile *profile, struct function_names *names,
                                       const struct ledger *ledger,
                                       const struct ledger_frame *frame)
{
    if (frame->module == LEDGER_MODULE_CUT)
        return (struct function_name){"[deep stack]"};
    const char *path =
        frame->module < LEDGER_MODULES_MAX ? ledger->module_paths[frame->module] : "";
    if (!*path || path[PATH_MAX - 1])
        return (struct function_name){NO_STACK, .is_passed_on = true};
    const struct function_name name = function_names_find(names, path, frame->address);
    if (name.is_stripped)
        profile_warn(profile,
                     "some functions of %s have no names; build it without strip or -s, and keep "
                     "the file until the command ends",
                     path_base(path));
    return name;
}

static void add_amount(struct call_tree *tree, uint32_t node, const char *otherwise,
                       double allocations, double bytes)
{
    if (allocations <= 0 && bytes <= 0)
        return;
    node = node == CALL_NONE ? call_tree_child_named(tree, CALL_NONE, otherwise) : node;
    tree->nodes[node].calls += fmax(allocations, 0);
    tree->nodes[node].self += fmax(bytes, 0);
}

void memory_tree_add(struct profile *profile, struct function_names *names,
                     const struct ledger *ledger, struct ledger_amount total)
{
    struct call_tree *tree = &profile->tree;
    const bool is_full = ledger->last_frame >= LEDGER_FRAMES_MAX;
    const uint32_t count = is_full ? LEDGER_FRAMES_MAX : ledger->last_frame + 1;
    struct share allocations = {(double)total.allocations};
    struct share bytes = {(double)total.bytes};
    for (const struct ledger_frame *frame = ledger->frames; frame < ledger->frames + count;
         frame++) {
        allocations.amount -= (double)frame->certain.allocations;
        allocations.estimated += (double)frame->estimated.allocations;
        bytes.amount -= (double)frame->certain.bytes;
        bytes.estimated += (double)frame->estimated.bytes;
    }
    uint32_t *nodes = xcalloc(count, sizeof(*nodes));
    for (uint32_t i = 0; i < count; i++) {
        const struct ledger_frame *frame = &ledger->frames[i];
        const struct function_name name =
            i ? name_frame(profile, names, ledger, frame) : (struct function_name){NO_STACK, true};
        const uint32_t caller = frame->caller < i ? nodes[frame->caller] : CALL_NONE;
        const bool stays =
            name.is_passed_on ||
            (caller != CALL_NONE && text_equal(call_tree_name(tree, caller), name.text));
        nodes[i] = stays ? caller : call_tree_child_named(tree, caller, name.text);
        add_amount(tree, nodes[i], name.text,
                   (double)frame->certain.allocations +
                       share_take(&allocations, frame->estimated.allocations),
                   (double)frame->certain.bytes + share_take(&bytes, frame->estimated.bytes));
    }
    add_amount(tree, CALL_NONE, NO_STACK, allocations.amount - allocations.given,
               bytes.amount - bytes.given);
    free(nodes);
    if (is_full)
        profile_warn(profile, "there were too many call paths to keep apart, so some allocations "
                              "are shown under a caller of their function; the totals are exact");
}

void memory_tree_finish(struct call_tree *tree, size_t runs)
{
    if (!tree->count)
        return;
    call_tree_set_cost(tree, "bytes", "B");
    call_tree_average(tree, runs);
    for (size_t i = tree->count; i-- > 0;)
        if (tree->nodes[i].parent != CALL_NONE)
            tree->nodes[tree->nodes[i].parent].calls += tree->nodes[i].calls;
}
