#include "collectors/sample/stacks.h"

#include <stdlib.h>

struct mapping {
    uint64_t start, end, offset;
    uint32_t file;
};

struct process {
    struct mapping *mappings; /* a later one hides an earlier one */
    size_t count, capacity;
    bool is_ours;
};

static struct process *find_process(struct stacks *stacks, uint32_t pid)
{
    const size_t number = names_intern_key(&stacks->pids, (const uint32_t[NAMES_KEY_PARTS]){pid});
    return number < stacks->process_count
               ? &stacks->processes[number]
               : ARRAY_PUSH(stacks->processes, stacks->process_count, stacks->process_capacity);
}

static const struct mapping *find_mapping(const struct process *process, uint64_t address)
{
    for (size_t i = process->count; i-- > 0;)
        if (address >= process->mappings[i].start && address < process->mappings[i].end)
            return &process->mappings[i];
    return NULL;
}

static void forget_processes(struct stacks *stacks)
{
    while (stacks->process_count)
        free(stacks->processes[--stacks->process_count].mappings);
    names_free(&stacks->pids);
}

struct sampled_run *stacks_begin_run(struct stacks *stacks, double size, double period_ns)
{
    forget_processes(stacks);
    struct sampled_run *run = ARRAY_PUSH(stacks->runs, stacks->run_count, stacks->run_capacity);
    *run = (struct sampled_run){size, period_ns};
    return run;
}

void stacks_note_mapping(struct stacks *stacks, uint32_t pid, uint64_t start, uint64_t end,
                         uint64_t offset, const char *path)
{
    struct process *process = find_process(stacks, pid);
    const bool is_anonymous = !*path || !strcmp(path, "//anon");
    const struct mapping added = {
        start, end, offset, code_add_file(&stacks->code, is_anonymous ? "[generated code]" : path)};
    const struct mapping *known = find_mapping(process, start);
    if (!known || known->start != start || known->end != end || known->offset != offset ||
        known->file != added.file)
        *ARRAY_PUSH(process->mappings, process->count, process->capacity) = added;
}

void stacks_note_fork(struct stacks *stacks, uint32_t parent, uint32_t child)
{
    struct process copy = *find_process(stacks, parent);
    copy.mappings = xmemdup(copy.mappings, copy.count, sizeof(*copy.mappings));
    copy.capacity = copy.count;
    struct process *process = find_process(stacks, child);
    free(process->mappings);
    *process = copy;
}

void stacks_note_exec(struct stacks *stacks, uint32_t pid, bool is_ours)
{
    struct process *process = find_process(stacks, pid);
    process->count = 0;
    process->is_ours = is_ours;
}

void stacks_add(struct stacks *stacks, uint32_t pid, struct unwinding *sample)
{
    const struct process *process = find_process(stacks, pid);
    if (process->is_ours)
        return;
    size_t depth = 0;
    enum unwind_step step = UNWIND_CALLER;
    sample->stack_start = sample->registers[REGISTER_SP];
    while (step == UNWIND_CALLER) {
        const uint64_t address = sample->registers[REGISTER_PC] - sample->is_after_call;
        const struct mapping *mapping = find_mapping(process, address);
        if (!mapping)
            break;
        const uint32_t site =
            code_add_site(&stacks->code, mapping->file, address - mapping->start + mapping->offset);
        *ARRAY_PUSH(stacks->path, depth, stacks->path_capacity) = site;
        step = unwind_step(sample, stacks->code.sites[site].frame);
    }
    const size_t run = stacks->run_count - 1;
    uint32_t node =
        call_tree_child(&stacks->tree, CALL_NONE, (uint32_t)(2 * run + (step != UNWIND_OUTERMOST)));
    while (depth)
        node = call_tree_child(&stacks->tree, node, stacks->path[--depth]);
    stacks->tree.nodes[node].self++;
    stacks->runs[run].samples++;
}

void stacks_free(struct stacks *stacks)
{
    forget_processes(stacks);
    free(stacks->processes);
    free(stacks->path);
    free(stacks->runs);
    call_tree_free(&stacks->tree);
    code_free(&stacks->code);
}
