#include "counts/counted_run.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "symbols/elf_file.h"
#include "util/bytes.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/text.h"

/* A sample further than this from any code that ran is in code without counters. */
enum { SAMPLE_REACH_BYTES = 1024 };

int counted_run_prepare(const char *folder, bool wants_samples)
{
    if (folder_remove(folder) < 0 || folder_make(folder) < 0)
        return ERROR_FAILED;
    char *path = path_join(folder, COUNTS_LEDGER_FILE);
    struct counts_ledger *ledger = xcalloc(1, sizeof(*ledger));
    ledger->wants_samples = wants_samples;
    const int result = file_write(path, ledger, sizeof(*ledger));
    free(ledger);
    free(path);
    return result;
}

double counted_record_cost(const struct counted_record *record, uint64_t count)
{
    if (record->kind == COUNTS_REPEATS || record->kind == COUNTS_BYTES)
        return (int64_t)count > 0 ? floor((double)count / COUNTS_EIGHTHS)
                                  : 0; /* a kill may fall within a `rep` */
    return record->kind == COUNTS_CODE || record->kind == COUNTS_LIBRARY
               ? (double)count * (double)record->weight
               : 0;
}

/* A module's counters, read a page at a time. Most of the file is holes. */
struct pages {
    int fd;
    uint64_t offset; /* of the page in slot 0 that is loaded */
    size_t slot_count;
    uint64_t counts[COUNTS_SLOTS][COUNTS_PER_PAGE];
};

static void add_record(struct counted_run *run, struct counted_module *module, struct pages *pages,
                       struct counted_record record)
{
    const uint64_t page = record.counter - record.counter % COUNTS_PAGE_BYTES;
    const size_t bytes = pages->slot_count * COUNTS_PAGE_BYTES;
    if (page != pages->offset &&
        pread(pages->fd, pages->counts, bytes, (off_t)(COUNTS_PAGE_BYTES + page)) != (ssize_t)bytes)
        memset(pages->counts, 0, bytes);
    pages->offset = page;
    for (size_t slot = 0; slot < pages->slot_count; slot++) {
        const uint64_t count =
            pages->counts[slot][record.counter % COUNTS_PAGE_BYTES / sizeof(uint64_t)];
        const double cost = counted_record_cost(&record, count);
        record.count += count;
        run->slot_costs[slot] += cost;
        run->library_cost +=
            record.kind == COUNTS_LIBRARY || record.kind == COUNTS_BYTES ? cost : 0;
    }
    if (record.count || (run->keeps_all && record.address))
        *ARRAY_PUSH(module->records, module->count, module->capacity) = record;
}

/* The linker gives an object whose code it dropped an address outside the counters. */
static bool read_map(struct counted_run *run, struct counted_module *module, struct pages *pages,
                     struct byte_reader map, const GElf_Shdr *counters)
{
    uint64_t object = UINT64_MAX;
    while (map.left && !map.failed) {
        struct counted_record record = {.kind =
                                            (enum counts_record)(bytes_read_varint(&map) & 0xFF)};
        if (record.kind == COUNTS_FOREIGN) {
            const char *name = bytes_read_string(&map);
            if (!strlist_has(&run->foreign_files, name))
                strlist_add(&run->foreign_files, name);
            continue;
        }
        record.address = bytes_read_u64(&map);
        if (record.kind == COUNTS_OBJECT) {
            object = record.address - counters->sh_addr;
            continue;
        }
        const uint64_t number = bytes_read_varint(&map);
        record.weight = bytes_read_varint(&map);
        record.counter = object + number / COUNTS_PER_PAGE * COUNTS_STRIDE_BYTES +
                         number % COUNTS_PER_PAGE * sizeof(uint64_t);
        if (object < counters->sh_size && record.counter < counters->sh_size)
            add_record(run, module, pages, record);
    }
    return !map.failed;
}

static int compare_records(const void *left, const void *right)
{
    const struct counted_record *a = left, *b = right;
    return a->address != b->address ? (a->address > b->address ? 1 : -1)
                                    : (int)a->kind - (int)b->kind;
}

static bool read_module(struct counted_run *run, struct counted_module *module, struct pages *pages)
{
    struct elf_file file;
    GElf_Shdr counters, header;
    const bool has_counters = !elf_file_open(&file, module->path) &&
                              elf_find_section(&counters, file.elf, COUNTS_SECTION);
    Elf_Scn *map = has_counters ? elf_find_section(&header, file.elf, COUNTS_MAP_SECTION) : NULL;
    if (map && header.sh_flags & SHF_COMPRESSED)
        elf_compress(map, 0, 0);
    const Elf_Data *data = map ? elf_getdata(map, NULL) : NULL;
    const bool is_read =
        data && data->d_buf &&
        read_map(run, module, pages, bytes_reader(data->d_buf, data->d_size), &counters);
    elf_file_close(&file);
    if (module->count)
        qsort(module->records, module->count, sizeof(*module->records), compare_records);
    return is_read;
}

static void add_module(struct counted_run *run, const char *file)
{
    char path[COUNTS_PAGE_BYTES + 1] = "";
    struct pages *pages = xmalloc(sizeof(*pages));
    pages->fd = open(file, O_RDONLY | O_CLOEXEC);
    pages->offset = UINT64_MAX;
    pages->slot_count = 1;
    while (pages->slot_count < COUNTS_SLOTS && run->ledger->slots[pages->slot_count].owner)
        pages->slot_count++;
    if (pread(pages->fd, path, COUNTS_PAGE_BYTES, 0) > 0 && *path) {
        struct counted_module *module = ARRAY_PUSH(run->modules, run->count, run->capacity);
        *module = (struct counted_module){
            strtoull(path_base(file) + strlen(COUNTS_MODULE_FILE), NULL, 16), xstrdup(path)};
        if (!read_module(run, module, pages))
            strlist_add(&run->unreadable, path_base(path));
    }
    file_close(&pages->fd);
    free(pages);
}

/* The program shares the ledger's memory, and may have written anything there. */
static void make_ledger_safe(struct counts_ledger *ledger)
{
    for (uint32_t i = 0; i < COUNTS_SLOTS; i++) {
        ledger->regions[i].name[COUNTS_REGION_NAME_BYTES - 1] = '\0';
        ledger->regions[i].parent = ledger->regions[i].parent < i ? ledger->regions[i].parent : 0;
        ledger->slots[i].region =
            ledger->slots[i].region <= COUNTS_SLOTS ? ledger->slots[i].region : 0;
    }
}

static int read_run(struct counted_run *out, const char *folder, bool keeps_all)
{
    struct buffer bytes = {0};
    struct strlist paths = {0};
    *out = (struct counted_run){.ledger = xcalloc(1, sizeof(*out->ledger)), .keeps_all = keeps_all};
    const int result = folder_read(&bytes, folder, COUNTS_LEDGER_FILE, sizeof(*out->ledger));
    if (result == 0)
        memcpy(out->ledger, buffer_text(&bytes), bytes.length);
    make_ledger_safe(out->ledger);
    folder_list_paths(&paths, folder, ".");
    for (size_t i = 0; i < paths.count; i++)
        if (text_after(path_base(paths.items[i]), COUNTS_MODULE_FILE))
            add_module(out, paths.items[i]);
    strlist_free(&paths);
    buffer_free(&bytes);
    return result;
}

int counted_run_read(struct counted_run *out, const char *folder)
{
    return read_run(out, folder, false);
}

int counted_run_read_maps(struct counted_run *out, const char *folder)
{
    return read_run(out, folder, true);
}

void counted_run_place(struct counted_run *run)
{
    for (struct counted_module *module = run->modules; module < run->modules + run->count;
         module++) {
        struct elf_file file;
        if (module->places)
            continue;
        module->places = xcalloc(module->count, sizeof(*module->places));
        for (size_t i = 0; i < module->count; i++)
            module->places[i].address = module->records[i].address;
        elf_file_open(&file, module->path);
        code_scopes_read(&module->scopes, module->places, module->count, file.elf);
        elf_file_close(&file);
    }
}

void counted_run_free(struct counted_run *run)
{
    for (size_t i = 0; i < run->count; i++) {
        free(run->modules[i].path);
        free(run->modules[i].records);
        free(run->modules[i].places);
        code_scopes_free(&run->modules[i].scopes);
    }
    free(run->modules);
    free(run->ledger);
    strlist_free(&run->foreign_files);
    strlist_free(&run->unreadable);
    *run = (struct counted_run){0};
}

double counted_run_cost(const struct counted_run *run, const char *region)
{
    const struct counts_ledger *ledger = run->ledger;
    double cost = 0;
    for (size_t slot = 0; slot < COUNTS_SLOTS; slot++) {
        uint32_t at = ledger->slots[slot].region ? ledger->slots[slot].region - 1 : 0;
        while (region && at && !text_equal(ledger->regions[at].name, region))
            at = ledger->regions[at].parent;
        cost += !region || at ? run->slot_costs[slot] : 0;
    }
    return cost;
}

/* Any record within reach of the address counts as equal. */
static int compare_with_record(const void *key, const void *item)
{
    const uint64_t address = *(const uint64_t *)key;
    const uint64_t start = ((const struct counted_record *)item)->address;
    return address + SAMPLE_REACH_BYTES < start ? -1 : address > start + SAMPLE_REACH_BYTES;
}

double counted_run_sampled_ns(const struct counted_run *run)
{
    const struct counts_ledger *ledger = run->ledger;
    if (ledger->sample_count > COUNTS_SAMPLES_MAX)
        return -1;
    double ticks = 0;
    for (const struct counts_sample *sample = ledger->samples;
         sample < ledger->samples + ledger->sample_count; sample++)
        for (const struct counted_module *module = run->modules; module < run->modules + run->count;
             module++)
            if (module->id == sample->module && module->count &&
                bsearch(&sample->address, module->records, module->count, sizeof(*module->records),
                        compare_with_record))
                ticks += (double)sample->ticks;
    return ticks * COUNTS_SAMPLE_NS;
}
