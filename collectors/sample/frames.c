#include "collectors/sample/frames.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>

#include "symbols/checkout_path.h"
#include "symbols/code_scopes.h"
#include "symbols/name.h"
#include "util/file.h"
#include "util/text.h"

/* A site of one file, with the best symbol that covers it. */
struct entry {
    uint64_t address;
    size_t site;
    const char *symbol;
    unsigned rank;
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static void find_symbols(struct entry *entries, size_t count, const struct elf_file *file,
                         const struct elf_table *table)
{
    for (int i = 0; file->elf && i < table->count; i++) {
        GElf_Sym symbol;
        const char *name = elf_file_symbol(&symbol, file, table, i);
        if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
            continue;
        size_t at = 0;
        for (size_t high = count; at < high;) {
            const size_t middle = at + (high - at) / 2;
            if (entries[middle].address < symbol.st_value)
                at = middle + 1;
            else
                high = middle;
        }
        for (; at < count && entries[at].address - symbol.st_value < symbol.st_size; at++) {
            const unsigned rank = elf_symbol_rank(&symbol, name);
            if (!entries[at].symbol || rank < entries[at].rank)
                entries[at] = (struct entry){entries[at].address, entries[at].site, name, rank};
        }
    }
}

/* Distributions install the symbols of a stripped file under its build id. */
static void open_installed_symbols(struct elf_file *out, const struct elf_file *file)
{
    *out = (struct elf_file){.fd = -1};
    const void *id = NULL;
    const ssize_t length =
        file->elf && !file->symbols.count ? dwelf_elf_gnu_build_id(file->elf, &id) : 0;
    if (length <= 0)
        return;
    struct buffer path = {0};
    buffer_add_text(&path, "/usr/lib/debug/.build-id/");
    for (ssize_t i = 0; i < length; i++)
        buffer_printf(&path, i ? "%02x" : "%02x/", ((const unsigned char *)id)[i]);
    buffer_add_text(&path, ".debug");
    if (elf_file_open(out, buffer_text(&path)))
        elf_file_close(out);
    buffer_free(&path);
}

static void add_frame(struct frames *frames, const char *function, const char *source,
                      uint32_t line, const char *folder)
{
    char *own = line ? checkout_path_in_project(source, folder) : NULL;
    const char *below = text_after(source, folder); /* a command that is measured in place */
    if (line && !own && below && *below == '/')
        own = xstrdup(below + 1);
    const struct frame frame = {names_keep(&frames->texts, function),
                                names_keep(&frames->texts, own ? own : source), line, own != NULL};
    *ARRAY_PUSH(frames->items, frames->count, frames->capacity) = frame;
    free(own);
}

static void add_scopes(struct frames *frames, const struct code_scopes *scopes,
                       struct code_address place, const char *folder)
{
    while (place.scope != NO_CODE_SCOPE) {
        const struct code_scope *scope = &scopes->items[place.scope];
        add_frame(frames, scopes->functions.list.items[scope->function],
                  scopes->files.list.items[place.position.file], place.position.line, folder);
        place = (struct code_address){place.address, scope->parent, scope->call};
    }
}

static void add_symbol(struct frames *frames, const char *symbol, const char *path)
{
    char *name = symbol         ? symbol_lasting_name(symbol)
                 : *path == '[' ? xstrdup(path)
                                : xformat("[%s]", path_base(path));
    add_frame(frames, name, path_base(path), 0, "");
    free(name);
}

static void read_file(struct frames *frames, const struct code_file *file, struct entry *entries,
                      size_t count, const char *folder)
{
    struct elf_file installed;
    struct code_scopes scopes = {0};
    struct code_address *places = xcalloc(count, sizeof(*places));
    qsort(entries, count, sizeof(*entries), compare_entries);
    open_installed_symbols(&installed, &file->file);
    find_symbols(entries, count, &file->file, &file->file.dynamic_symbols);
    find_symbols(entries, count, &file->file, &file->file.symbols);
    find_symbols(entries, count, &installed, &installed.symbols);
    for (size_t i = 0; i < count; i++)
        places[i] = (struct code_address){entries[i].address, NO_CODE_SCOPE};
    if (file->file.elf)
        code_scopes_read(&scopes, places, count, file->file.elf);
    for (size_t i = 0; i < count; i++) {
        const size_t first = frames->count;
        if (places[i].scope == NO_CODE_SCOPE)
            add_symbol(frames, entries[i].symbol, file->path);
        else
            add_scopes(frames, &scopes, places[i], folder);
        frames->sites[entries[i].site] = (struct frame_span){first, frames->count - first};
    }
    code_scopes_free(&scopes);
    elf_file_close(&installed);
    free(places);
}

void frames_read(struct frames *out, const struct code *code, const char *folder)
{
    *out = (struct frames){.sites = xcalloc(code->site_count, sizeof(*out->sites))};
    struct entry *entries = xcalloc(code->site_count, sizeof(*entries));
    for (size_t file = 0; file < code->file_count; file++) {
        size_t count = 0;
        for (size_t i = 0; i < code->site_count; i++)
            if (code->sites[i].file == file)
                entries[count++] = (struct entry){code->sites[i].address, i};
        if (count)
            read_file(out, &code->files[file], entries, count, folder);
    }
    free(entries);
}

void frames_free(struct frames *frames)
{
    names_free(&frames->texts);
    free(frames->items);
    free(frames->sites);
}
