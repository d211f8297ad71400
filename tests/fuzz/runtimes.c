/* Targets for the files that the runtimes write from inside a program, which may trample on them.
 */
#include <elf.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collectors/complexity/result.h"
#include "collectors/memory/tree.h"
#include "collectors/parallel/reader.h"
#include "collectors/parallel/spike_filter.h"
#include "counts/attribution.h"
#include "fuzz.h"
#include "util/bytes.h"
#include "util/file.h"

enum { FUNCTIONS = 3, RESERVOIR_CAPACITY = 4, RUNS = 2, FRAMES_MAX = 256 };

static struct profile *add_profile(struct profile_list *profiles)
{
    struct profile *profile = profile_list_add(profiles);
    profile->header.job = xstrdup("job");
    profile->header.collector = xstrdup("collector");
    return profile;
}

/* An arena is sparse. The input leaves out the nodes that are not in use. */
static void write_arena(const struct fuzz_input *input)
{
    struct runtime_arena arena = {0};
    size_t head = input->length;
    memcpy(&arena, input->bytes, head < sizeof(arena) ? head : sizeof(arena));
    if (head > sizeof(arena) &&
        arena.node_count < (head - sizeof(arena)) / sizeof(struct runtime_node))
        head = sizeof(arena) + arena.node_count * sizeof(struct runtime_node);
    char *path = fuzz_write("run/" RUNTIME_ARENA_PREFIX "1", input->bytes, head);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    REQUIRE(pwrite(fd, input->bytes + head, input->length - head,
                   (off_t)runtime_reservoir_offset(0, RESERVOIR_CAPACITY)) >= 0);
    file_close(&fd);
    free(path);
}

void fuzz_complexity(const struct fuzz_input *input)
{
    static const struct runtime_plan plan = {.function_count = FUNCTIONS,
                                             .reservoir_capacity = RESERVOIR_CAPACITY};
    static const struct complexity_options options = {.samples = RESERVOIR_CAPACITY, .top = 2};
    struct selected_function functions[FUNCTIONS] = {
        {(char[]){"main"}}, {(char[]){"sort"}}, {(char[]){"swap"}}};
    const struct selection selection = {&options, functions, FUNCTIONS};
    struct tally tally = {0};
    char *folder = fuzz_path("run");
    write_arena(input);
    int result = 1;
    for (int i = 1; i <= RUNS && result > 0; i++)
        result = tally_add_run(&tally, folder, &(struct tallied_run){&plan, 0.5, true, i, true});
    if (result > 0) {
        struct profile_list profiles = {0};
        result_fill(add_profile(&profiles), &tally, &selection, 1, true);
        fuzz_store_profile(profiles.items);
        profile_list_free(&profiles);
    }
    tally_free(&tally);
    free(folder);
}

/* The input is the run's total, and then the frames of its ledger. */
void fuzz_memory(const struct fuzz_input *input)
{
    static struct ledger *ledger;
    if (!ledger) {
        ledger =
            mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(ledger != MAP_FAILED);
        strcpy(ledger->module_paths[0], "/dev/null/program");
        strcpy(ledger->module_paths[1], "/dev/null/libc.so.6");
        strcpy(ledger->module_paths[2], "/dev/null/libsort.so");
        memset(ledger->module_paths[3], 'x', PATH_MAX);
    }
    struct byte_reader reader = bytes_reader(input->bytes, input->length);
    struct ledger_amount total = {.allocations = bytes_read_u64(&reader)};
    total.bytes = bytes_read_u64(&reader);
    const size_t count = reader.left / sizeof(struct ledger_frame);
    if (reader.failed || !count || count > FRAMES_MAX)
        return;
    ledger->last_frame = (uint32_t)count - 1;
    memcpy(ledger->frames, reader.at, count * sizeof(struct ledger_frame));

    struct profile_list profiles = {0};
    struct function_names names = {.wrappers = &(struct strlist){0}};
    struct profile *profile = add_profile(&profiles);
    for (int i = 0; i < RUNS; i++)
        memory_tree_add(profile, &names, ledger, total);
    memory_tree_finish(&profile->tree, RUNS);
    fuzz_store_profile(profile);
    function_names_free(&names);
    profile_list_free(&profiles);
}

void fuzz_parallel(const struct fuzz_input *input)
{
    struct profile_list profiles = {0};
    struct profile *profile = add_profile(&profiles);
    if (events_read(profile, input->bytes, input->length, NULL) == 0) {
        struct spike_filter filter = {0};
        spike_filter_apply(&filter, profile->graph, 1);
        REQUIRE(spike_filter_apply(&filter, profile->graph, 1));
        spike_filter_free(&filter);
        fuzz_export_profiles(&profiles);
        fuzz_show_profile(profile);
    }
    profile_list_free(&profiles);
}

/* A program that has nothing but a map, and counters at address 0. */
static char *write_counted_program(const struct fuzz_input *map)
{
    static const char names[] = "\0" COUNTS_SECTION "\0" COUNTS_MAP_SECTION;
    enum { SECTIONS = 4, NAMES_AT = sizeof(Elf64_Ehdr) + SECTIONS * sizeof(Elf64_Shdr) };
    const Elf64_Ehdr header = {
        {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_DYN,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_shoff = sizeof(header),
        .e_ehsize = sizeof(header),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = SECTIONS,
        .e_shstrndx = 1};
    const Elf64_Shdr sections[SECTIONS] = {
        {0},
        {0, SHT_STRTAB, .sh_offset = NAMES_AT, .sh_size = sizeof(names)},
        {1, SHT_NOBITS, .sh_size = 2 * (uint64_t)COUNTS_STRIDE_BYTES},
        {1 + sizeof(COUNTS_SECTION), SHT_PROGBITS, .sh_offset = NAMES_AT + sizeof(names),
         .sh_size = map->length}};
    struct buffer file = {0};
    buffer_add(&file, &header, sizeof(header));
    buffer_add(&file, sections, sizeof(sections));
    buffer_add(&file, names, sizeof(names));
    buffer_add(&file, map->bytes, map->length);
    char *path = fuzz_write("counted", file.data, file.length);
    buffer_free(&file);
    return path;
}

/* The input is a program's map of its counters. Each of those holds its own number. */
void fuzz_counts(const struct fuzz_input *input)
{
    struct {
        char path[COUNTS_PAGE_BYTES];
        uint64_t counts[COUNTS_PER_PAGE];
    } module = {""};
    char *program = write_counted_program(input);
    char *folder = fuzz_path("counts");
    memcpy(module.path, program, strlen(program));
    for (size_t i = 0; i < COUNTS_PER_PAGE; i++)
        module.counts[i] = i;
    free(fuzz_write("counts/" COUNTS_LEDGER_FILE, "", 0));
    free(fuzz_write("counts/" COUNTS_MODULE_FILE "1", &module, sizeof(module)));

    struct counted_run run;
    struct profile_list profiles = {0};
    struct strlist inline_assembly = {0};
    REQUIRE(counted_run_read(&run, folder) == 0 && run.count == 1);
    double cost = 0;
    for (size_t i = 0; i < run.modules->count; i++)
        cost += counted_record_cost(&run.modules->records[i], run.modules->records[i].count);
    REQUIRE(fabs(counted_run_cost(&run, NULL) - cost) <= 1e-9 * cost);
    attribution_add(add_profile(&profiles), &inline_assembly, &run, NAN, folder);
    call_tree_set_cost(&profiles.items->tree, "instructions", "count");
    fuzz_store_profile(profiles.items);
    strlist_free(&inline_assembly);
    profile_list_free(&profiles);
    counted_run_free(&run);
    free(folder);
    free(program);
}
