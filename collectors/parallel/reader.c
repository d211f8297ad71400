#include "collectors/parallel/reader.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "collectors/parallel/openmp.h"
#include "collectors/runtime/parallel/events.h"
#include "profile/task_builder.h"
#include "profile/task_graph.h"
#include "util/alloc.h"
#include "util/bytes.h"
#include "util/error.h"

/* Which block of shared memory an address lies in. Start from `{0}`. */

struct shared_block {
    uint64_t address, last; /* of its first and last byte */
    struct task_access whole;
};

struct shared_blocks {
    void *tree;
    uint32_t count; /* of all that were ever added */
};

/* Blocks that overlap are equal, and the tree holds none that do. */
static int compare_blocks(const void *left, const void *right)
{
    const struct shared_block *a = left;
    const struct shared_block *b = right;
    return (a->address > b->last) - (a->last < b->address);
}

static struct shared_block *find_overlap(const struct shared_blocks *blocks,
                                         const struct shared_block *range)
{
    struct shared_block *const *node = tfind(range, &blocks->tree, compare_blocks);
    return node ? *node : NULL;
}

static void forget_overlaps(struct shared_blocks *blocks, const struct shared_block *range)
{
    for (struct shared_block *old; (old = find_overlap(blocks, range));) {
        tdelete(old, &blocks->tree, compare_blocks);
        free(old);
    }
}

/* The allocation's offset is its address. Blocks that it overlaps are forgotten. */
static const struct shared_block *shared_blocks_add(struct shared_blocks *blocks,
                                                    struct task_access allocation)
{
    const uint64_t address = allocation.offset;
    const uint64_t bytes = allocation.count * allocation.element_size;
    const uint64_t last = address + (bytes ? bytes - 1 : 0);
    struct shared_block *block = xmalloc(sizeof(*block));
    *block = (struct shared_block){address, last < address ? UINT64_MAX : last, allocation};
    block->whole.offset = 0;
    block->whole.block = blocks->count++;
    forget_overlaps(blocks, block);
    if (tsearch(block, &blocks->tree, compare_blocks))
        return block;
    free(block);
    return NULL;
}

/* Or NULL. */
static const struct shared_block *shared_blocks_find(const struct shared_blocks *blocks,
                                                     uint64_t address)
{
    return find_overlap(blocks, &(struct shared_block){address, address});
}

enum { WARNINGS_MAX = 32 };

struct group {
    uint32_t owner, first; /* activations */
};

struct event_reader {
    struct byte_reader bytes;
    struct task_builder builder;
    struct profile *out;
    struct sources *sources;
    struct shared_blocks blocks;
    uint32_t *sites; /* the builder's numbers for the file's */
    size_t site_count, site_capacity;
    struct group *groups;
    size_t group_count, group_capacity;
    uint32_t segment_site; /* where the open segment began */
    bool has_exited, has_told_size, has_told_no_lines;
};

static uint64_t read_number(struct event_reader *reader)
{
    return bytes_read_varint(&reader->bytes);
}

static uint32_t read_small_number(struct event_reader *reader)
{
    const uint64_t number = read_number(reader);
    reader->bytes.failed |= number > UINT32_MAX;
    return (uint32_t)number;
}

static const char *read_text(struct event_reader *reader)
{
    const char *text = bytes_read_string(&reader->bytes);
    reader->bytes.failed |= strlen(text) >= EVENTS_TEXT_MAX;
    return reader->bytes.failed ? "" : text;
}

static uint32_t read_site(struct event_reader *reader)
{
    const uint64_t number = read_number(reader);
    reader->bytes.failed |= number >= reader->site_count;
    return reader->bytes.failed ? 0 : reader->sites[number];
}

static uint32_t add_site(struct event_reader *reader, const char *function, const char *file,
                         uint32_t line)
{
    struct source_line found = {file, NULL};
    if (reader->sources)
        found = sources_find(reader->sources, file, line);
    const uint32_t site =
        task_builder_site(&reader->builder, function, found.file, line, found.text);
    free(found.text);
    return site;
}

/* Nothing marks where main begins, but it is mostly in the file of the first site. */
static void begin_root(struct event_reader *reader, const char *function, const char *file)
{
    const uint32_t line = reader->sources ? sources_find_main(reader->sources, file) : 0;
    const bool is_there = line || strcmp(function, "main") == 0;
    reader->segment_site = add_site(reader, "main", is_there ? file : "", line);
    task_builder_begin(&reader->builder, reader->segment_site);
}

static void number_site(struct event_reader *reader, const char *function, const char *file,
                        uint32_t line)
{
    if (!reader->builder.graph->activation_count)
        begin_root(reader, function, file);
    const uint32_t site = add_site(reader, function, file, line);
    *ARRAY_PUSH(reader->sites, reader->site_count, reader->site_capacity) = site;
}

static void define_site(struct event_reader *reader)
{
    const uint32_t line = read_small_number(reader);
    const char *function = read_text(reader);
    number_site(reader, function, read_text(reader), line);
}

static void define_code_site(struct event_reader *reader)
{
    const uint64_t address = read_number(reader);
    const char *module = read_text(reader);
    struct place place = {0};
    if (reader->sources && *module)
        place = places_find(&reader->sources->places, module, address);
    if (place.file && !*place.file && !reader->has_told_no_lines &&
        openmp_tell_no_lines(reader->out, module))
        reader->has_told_no_lines = true;
    number_site(reader, place.function && *place.function ? place.function : "(OpenMP)",
                place.file ? place.file : "", place.line);
    free(place.function);
    free(place.file);
}

static void read_gap(struct event_reader *reader)
{
    const uint64_t gap = read_number(reader);
    const uint32_t site = read_site(reader);
    reader->bytes.failed |= gap >= OPENMP_GAP_KINDS;
    if (!reader->bytes.failed && !reader->builder.trouble &&
        reader->out->warnings.count < WARNINGS_MAX)
        openmp_tell_gap(reader->out, (enum openmp_gap)gap, reader->builder.graph, site);
}

static void tell_wrong_size(struct event_reader *reader, uint32_t site, struct task_access stated,
                            struct task_access whole)
{
    const struct task_graph *graph = reader->builder.graph;
    reader->has_told_size = true;
    profile_warn(reader->out,
                 "%s:%" PRIu32 ": PFree names %" PRIu64 " x %" PRIu32 " bytes of a block that has "
                 "%" PRIu64 " x %" PRIu32 "; all of it is freed",
                 task_graph_name(graph, graph->sites[site].file), graph->sites[site].line,
                 stated.count, stated.element_size, whole.count, whole.element_size);
}

static void read_access(struct event_reader *reader, enum vertex_kind kind, uint32_t site)
{
    struct task_access access = {.offset = read_number(reader), .block = TASK_NONE};
    access.count = read_number(reader);
    access.element_size = read_small_number(reader);
    if (reader->bytes.failed || reader->builder.trouble)
        return;
    const struct shared_block *block = kind == VERTEX_ALLOCATE
                                           ? shared_blocks_add(&reader->blocks, access)
                                           : shared_blocks_find(&reader->blocks, access.offset);
    if (block) {
        access.offset -= block->address;
        access.block = block->whole.block;
    }
    if (block && kind == VERTEX_FREE && !access.offset) {
        if (!reader->has_told_size &&
            access.count * access.element_size != block->whole.count * block->whole.element_size)
            tell_wrong_size(reader, site, access, block->whole);
        access = block->whole;
    }
    task_builder_access(&reader->builder, kind, site, access);
}

static bool has_open_group(const struct event_reader *reader)
{
    return reader->group_count &&
           reader->groups[reader->group_count - 1].owner == reader->builder.current;
}

static void end_activation(struct event_reader *reader, uint32_t site)
{
    const struct task_graph *graph = reader->builder.graph;
    const uint32_t fork = graph->activations[reader->builder.current].fork;
    while (has_open_group(reader))
        reader->group_count--;
    task_builder_end(&reader->builder, site);
    if (fork != TASK_NONE)
        reader->segment_site = graph->vertices[fork].site;
}

static void read_exit(struct event_reader *reader)
{
    struct task_builder *builder = &reader->builder;
    const uint64_t time = read_number(reader);
    read_number(reader);
    if (!builder->graph->activation_count)
        begin_root(reader, "", "");
    task_builder_segment(builder, reader->segment_site, time);
    if (builder->current)
        profile_warn(reader->out, "the program exited inside an activation, so a run in parallel "
                                  "may do other work than was recorded");
    while (builder->current != TASK_NONE && !builder->trouble)
        end_activation(reader, builder->graph->activations[builder->current].procedure);
    reader->has_exited = true;
}

static void read_timed(struct event_reader *reader, enum event_kind kind)
{
    struct task_builder *builder = &reader->builder;
    const uint64_t time = read_number(reader);
    const uint32_t site = read_site(reader);
    reader->bytes.failed |= (kind == EVENT_END && !builder->current) ||
                            (kind == EVENT_GROUP_WAIT && !has_open_group(reader));
    if (reader->bytes.failed)
        return;
    task_builder_segment(builder, reader->segment_site, time);
    reader->segment_site = site;
    switch (kind) {
    case EVENT_FORK:
        reader->segment_site = read_site(reader);
        task_builder_fork(builder, site, reader->segment_site);
        break;
    case EVENT_END:
        end_activation(reader, site);
        break;
    case EVENT_WAIT:
        task_builder_wait(builder, site);
        break;
    case EVENT_GROUP_WAIT:
        task_builder_group_wait(builder, site, reader->groups[--reader->group_count].first);
        break;
    case EVENT_CHOICE:
        task_builder_choice(builder, site, read_number(reader));
        break;
    default:
        read_access(reader, (enum vertex_kind)(VERTEX_ALLOCATE + (kind - EVENT_ALLOCATE)), site);
    }
}

static void open_group(struct event_reader *reader)
{
    const size_t first = reader->builder.graph->activation_count;
    /* Before the first site, the root has yet to be opened. */
    *ARRAY_PUSH(reader->groups, reader->group_count, reader->group_capacity) =
        first ? (struct group){reader->builder.current, (uint32_t)first} : (struct group){0, 1};
}

static int read_event(struct event_reader *reader)
{
    const uint64_t kind = read_number(reader);
    if (kind < EVENT_EXIT) {
        read_timed(reader, (enum event_kind)kind);
    } else if (kind == EVENT_EXIT) {
        read_exit(reader);
    } else if (kind == EVENT_SITE) {
        define_site(reader);
    } else if (kind == EVENT_GROUP) {
        open_group(reader);
    } else if (kind == EVENT_UNGROUP && has_open_group(reader)) {
        reader->group_count--;
    } else if (kind == EVENT_CODE_SITE) {
        define_code_site(reader);
    } else if (kind == EVENT_GAP) {
        read_gap(reader);
    } else if (kind == EVENT_RELEASE) {
        const uint64_t address = read_number(reader);
        forget_overlaps(&reader->blocks, &(struct shared_block){address, address});
    } else if (kind == EVENT_WARNING) {
        const char *text = read_text(reader);
        if (*text && reader->out->warnings.count < WARNINGS_MAX)
            profile_warn(reader->out, "%s", text);
    } else if (kind == EVENT_FAILURE) {
        const char *reason = read_text(reader);
        error_record("%s", reason);
        return reader->bytes.failed ? 0 : EVENTS_STOPPED;
    } else {
        reader->bytes.failed = true;
    }
    return 0;
}

static int read_events(struct event_reader *reader, size_t length)
{
    const char *magic = length ? bytes_read(&reader->bytes, strlen(EVENTS_MAGIC)) : EVENTS_MAGIC;
    if (!magic || memcmp(magic, EVENTS_MAGIC, strlen(EVENTS_MAGIC)) != 0)
        return error_set("the recording is not one of this version of perf; reinstall perf");
    while (!reader->has_exited && !reader->builder.trouble) {
        const size_t offset = length - reader->bytes.left;
        if (!reader->bytes.left)
            return error_set("the recording stops before the program's end; the program must "
                             "return from main or call exit, and not crash or call _exit or exec");
        if (read_event(reader) < 0)
            return EVENTS_STOPPED;
        if (reader->bytes.failed || (reader->has_exited && reader->bytes.left))
            return error_set("the recording is damaged at byte %zu; look for a stray write or a "
                             "longjmp in the program",
                             offset);
    }
    return 0;
}

int events_read(struct profile *out, const void *bytes, size_t length, struct sources *sources)
{
    struct event_reader reader = {bytes_reader(bytes, length), .out = out, .sources = sources};
    task_builder_start(&reader.builder);
    const int status = read_events(&reader, length);
    char *fault = status < 0 ? xstrdup(error_message()) : NULL;
    int result = task_builder_finish(&out->graph, &reader.builder);
    if (fault) {
        task_graph_release(out->graph);
        out->graph = NULL;
        error_record("%s", fault);
        result = status;
    }
    free(fault);
    tdestroy(reader.blocks.tree, free);
    free(reader.sites);
    free(reader.groups);
    return result;
}
