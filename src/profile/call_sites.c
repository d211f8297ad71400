#include "profile/call_sites.h"

#include <math.h>
#include <stdlib.h>

#include "profile/line_table.h"

struct call_site *call_sites_add(struct call_sites *sites, const char *file, uint32_t line,
                                 const char *caller, const char *callee)
{
    struct call_site site = {.line = line};
    site.file = (uint32_t)names_intern(&sites->names, file);
    site.caller = (uint32_t)names_intern(&sites->names, caller);
    site.callee = (uint32_t)names_intern(&sites->names, callee);
    const size_t place = names_intern_key(
        &sites->index,
        (const uint32_t[NAMES_KEY_PARTS]){site.file, line, site.caller, site.callee});
    if (place == sites->count)
        *ARRAY_PUSH(sites->items, sites->count, sites->capacity) = site;
    return &sites->items[place];
}

void call_sites_merge(struct call_sites *sites, const struct call_sites *other)
{
    char *const *names = other->names.list.items;
    for (size_t i = 0; i < other->count; i++) {
        const struct call_site *from = &other->items[i];
        struct call_site *site = call_sites_add(sites, names[from->file], from->line,
                                                names[from->caller], names[from->callee]);
        site->calls += from->calls;
        site->inlined += from->inlined;
    }
}

void call_sites_write(struct buffer *out, const struct call_sites *sites)
{
    bytes_add_varint(out, sites->names.list.count);
    for (size_t i = 0; i < sites->names.list.count; i++)
        bytes_add_string(out, sites->names.list.items[i]);
    bytes_add_varint(out, sites->count);
    for (size_t i = 0; i < sites->count; i++) {
        const struct call_site *site = &sites->items[i];
        bytes_add_varint(out, site->file);
        bytes_add_varint(out, site->line);
        bytes_add_varint(out, site->caller);
        bytes_add_varint(out, site->callee);
        bytes_add_varint(out, (uint64_t)fmin(site->calls, LINE_COST_MAX));
        bytes_add_varint(out, (uint64_t)fmin(site->inlined, LINE_COST_MAX));
    }
}

static const char *read_name(const struct strlist *names, struct byte_reader *reader)
{
    const uint64_t number = bytes_read_varint(reader);
    reader->failed |= number >= names->count;
    return number < names->count ? names->items[number] : "";
}

void call_sites_read(struct call_sites *out, struct byte_reader *reader)
{
    struct strlist names = {0};
    for (size_t left = bytes_read_count(reader); left && !reader->failed; left--)
        strlist_add(&names, bytes_read_string(reader));
    for (size_t left = bytes_read_count(reader); left && !reader->failed; left--) {
        const char *file = read_name(&names, reader);
        const uint32_t line = (uint32_t)bytes_read_varint(reader);
        const char *caller = read_name(&names, reader);
        struct call_site *site = call_sites_add(out, file, line, caller, read_name(&names, reader));
        site->calls = (double)bytes_read_varint(reader);
        site->inlined = (double)bytes_read_varint(reader);
    }
    strlist_free(&names);
}

void call_sites_free(struct call_sites *sites)
{
    names_free(&sites->names);
    names_free(&sites->index);
    free(sites->items);
    *sites = (struct call_sites){0};
}
