#include "symbols/layout.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/elf_file.h"
#include "symbols/name.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

/* The layout of one ELF object, which is a whole file or a member of an archive. */

/* More zeroed memory than any address space holds. */
#define BSS_BYTES_MAX (UINT64_C(1) << 48)

struct section {
    enum layout_kind kind;
    uint32_t name;
    uint64_t address, bytes;
    uint64_t covered_to, covered; /* by the symbols so far */
};

/* A symbol's place in its section. The strings belong to the ELF file. */
struct extent {
    size_t section;
    uint64_t start, end;
    const char *name, *source;
    unsigned rank;
};

struct object {
    struct layout *layout;
    struct elf_file file;
    const char *bytes;
    size_t size;
    uint64_t tls_address;
    Elf_Data *large_indices; /* of symbols' sections, in a file with more than 65,279 */
    struct section *sections;
    size_t section_count;
    struct extent *extents;
    size_t extent_count, extent_capacity;
};

static void add_part(struct layout *layout, struct layout_part part)
{
    if (part.bytes)
        *ARRAY_PUSH(layout->parts, layout->count, layout->capacity) = part;
}

static uint32_t intern(struct layout *layout, const char *name)
{
    return name ? (uint32_t)names_intern(&layout->names, name) : LAYOUT_NONE;
}

/* Adds bytes that have no symbol. */
static void layout_add_bytes(struct layout *layout, enum layout_kind kind, const char *section,
                             uint64_t bytes)
{
    add_part(layout,
             (struct layout_part){kind, intern(layout, section), LAYOUT_NONE, LAYOUT_NONE, bytes});
}

static void add_symbol(struct layout *layout, const struct section *section, const char *raw,
                       const char *source, uint64_t bytes)
{
    char *name = symbol_lasting_name(raw);
    add_part(layout, (struct layout_part){section->kind, section->name, intern(layout, name),
                                          intern(layout, source), bytes});
    free(name);
}

static bool holds(const struct object *object, uint64_t offset, uint64_t bytes)
{
    return offset <= object->size && bytes <= object->size - offset;
}

/* An object may have a section for each symbol, such as .text.main, which the linker would join. */
static size_t joined_length(const char *name)
{
    static const char *const joined[] = {
        ".text",      ".rodata",   ".data.rel.ro",      ".data", ".bss",     ".tdata",
        ".tbss",      ".sdata",    ".gcc_except_table", ".sbss", ".srodata", ".ARM.exidx",
        ".ARM.extab", ".gnu.lto_", ".gnu.debuglto_",    ".rela", ".rel",
    };
    for (size_t i = 0; i < COUNT_OF(joined); i++) {
        const char *rest = text_after(name, joined[i]);
        if (rest && (*rest == '.' || !*rest))
            return strlen(joined[i]);
    }
    return strlen(name);
}

static enum layout_kind kind_of(const GElf_Shdr *header)
{
    if (!(header->sh_flags & SHF_ALLOC))
        return LAYOUT_UNLOADED;
    if (header->sh_type == SHT_NOBITS)
        return LAYOUT_BSS;
    return header->sh_flags & SHF_EXECINSTR || !(header->sh_flags & SHF_WRITE) ? LAYOUT_TEXT
                                                                               : LAYOUT_DATA;
}

static bool read_section(struct object *object, size_t index, size_t names, const char *marker)
{
    struct layout *layout = object->layout;
    Elf_Scn *found = elf_getscn(object->file.elf, index);
    GElf_Shdr header;
    if (!found || !gelf_getshdr(found, &header))
        return false;
    const char *name = names ? elf_strptr(object->file.elf, names, header.sh_name) : "";
    const bool is_in_file = header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL;
    if (!name || (is_in_file ? !holds(object, header.sh_offset, header.sh_size)
                             : header.sh_size > BSS_BYTES_MAX))
        return false;
    name = *name ? name : "[unnamed]";
    const enum layout_kind kind = kind_of(&header);
    const bool is_linked = object->file.header.e_type != ET_REL;
    object->sections[index] = (struct section){
        .kind = kind,
        .name = (uint32_t)names_intern_bytes(&layout->names, name,
                                             is_linked ? strlen(name) : joined_length(name)),
        .address = is_linked ? header.sh_addr : 0,
        .bytes = is_in_file || kind == LAYOUT_BSS ? header.sh_size : 0,
    };
    if (header.sh_type == SHT_SYMTAB_SHNDX)
        object->large_indices = elf_getdata(found, NULL);
    if (is_in_file && kind != LAYOUT_UNLOADED && !layout->loads_marker)
        layout->loads_marker =
            memmem(object->bytes + header.sh_offset, header.sh_size, marker, strlen(marker));
    return true;
}

static bool read_sections(struct object *object, const char *marker)
{
    size_t names = 0;
    if (elf_getshdrnum(object->file.elf, &object->section_count) < 0 ||
        (object->section_count && elf_getshdrstrndx(object->file.elf, &names) < 0))
        return false;
    object->sections = xcalloc(object->section_count, sizeof(*object->sections));
    for (size_t i = 1; i < object->section_count; i++)
        if (!read_section(object, i, names, marker))
            return false;
    return true;
}

/* In a file that is stripped even of its section headers, the segments stand in for sections. */
static bool read_segments(struct object *object)
{
    size_t count = 0;
    if (elf_getphdrnum(object->file.elf, &count) < 0 || (!count && object->file.header.e_phnum))
        return false;
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(object->file.elf, (int)i, &header))
            return false;
        if (header.p_type == PT_TLS)
            object->tls_address = header.p_vaddr;
        if (header.p_type != PT_LOAD || object->section_count)
            continue;
        if (!holds(object, header.p_offset, header.p_filesz) ||
            header.p_memsz - header.p_filesz > BSS_BYTES_MAX)
            return false;
        const bool is_data = header.p_flags & PF_W;
        layout_add_bytes(object->layout, is_data ? LAYOUT_DATA : LAYOUT_TEXT,
                         is_data ? "[data]" : "[text]", header.p_filesz);
        layout_add_bytes(object->layout, LAYOUT_BSS, ".bss", header.p_memsz - header.p_filesz);
    }
    return true;
}

static void add_extent(struct object *object, const GElf_Sym *entry, struct extent extent)
{
    const GElf_Ehdr *header = &object->file.header;
    const unsigned type = GELF_ST_TYPE(entry->st_info);
    if (!extent.section || extent.section >= object->section_count)
        return;
    const struct section *section = &object->sections[extent.section];
    uint64_t address = entry->st_value + (type == STT_TLS ? object->tls_address : 0);
    if (header->e_machine == EM_ARM && type == STT_FUNC)
        address &= ~UINT64_C(1); /* the mark of Thumb code */
    extent.start = address - section->address;
    if (section->kind == LAYOUT_UNLOADED || extent.start >= section->bytes)
        return;
    const uint64_t room = section->bytes - extent.start;
    extent.end = extent.start + (entry->st_size < room ? entry->st_size : room);
    *ARRAY_PUSH(object->extents, object->extent_count, object->extent_capacity) = extent;
}

static bool read_extents(struct object *object)
{
    const struct elf_file *file = &object->file;
    const struct elf_table *table = file->symbols.count ? &file->symbols : &file->dynamic_symbols;
    const char *source = NULL;
    for (int i = 0; i < table->count; i++) {
        GElf_Sym entry;
        const char *name = elf_file_symbol(&entry, file, table, i);
        if (!name)
            return false;
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
            source = elf_names_source(name) ? path_base(name) : NULL;
        if (!*name || !entry.st_size || entry.st_size > BSS_BYTES_MAX)
            continue;
        Elf32_Word section = entry.st_shndx < SHN_LORESERVE ? entry.st_shndx : SHN_UNDEF;
        if (entry.st_shndx == SHN_XINDEX)
            gelf_getsymshndx(table->data, object->large_indices, i, &entry, &section);
        if (entry.st_shndx == SHN_COMMON)
            add_symbol(object->layout,
                       &(struct section){LAYOUT_BSS, intern(object->layout, ".bss")}, name, NULL,
                       entry.st_size);
        add_extent(
            object, &entry,
            (struct extent){.section = section,
                            .name = name,
                            .source = GELF_ST_BIND(entry.st_info) == STB_LOCAL ? source : NULL,
                            .rank = elf_symbol_rank(&entry, name)});
    }
    return true;
}

static int compare_extents(const void *left_item, const void *right_item)
{
    const struct extent *left = left_item, *right = right_item;
    if (left->section != right->section)
        return left->section < right->section ? -1 : 1;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    if (left->end != right->end)
        return left->end > right->end ? -1 : 1;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return strcmp(left->name, right->name);
}

/* Each byte goes to the first symbol that covers it, which leaves nothing for an alias. */
static void share_out(struct object *object)
{
    if (object->extent_count)
        qsort(object->extents, object->extent_count, sizeof(*object->extents), compare_extents);
    for (size_t i = 0; i < object->extent_count; i++) {
        const struct extent *extent = &object->extents[i];
        struct section *section = &object->sections[extent->section];
        const uint64_t start =
            extent->start > section->covered_to ? extent->start : section->covered_to;
        if (extent->end <= start)
            continue;
        add_symbol(object->layout, section, extent->name, extent->source, extent->end - start);
        section->covered += extent->end - start;
        section->covered_to = extent->end;
    }
    for (size_t i = 1; i < object->section_count; i++) {
        const struct section *section = &object->sections[i];
        add_part(object->layout,
                 (struct layout_part){section->kind, section->name, LAYOUT_NONE, LAYOUT_NONE,
                                      section->bytes - section->covered});
    }
}

/* Adds its sections and symbols, but not its headers and padding. False if it is damaged. */
static bool layout_add_object(struct layout *layout, Elf *elf, const char *marker)
{
    struct object object = {.layout = layout, .file = {.fd = -1, .elf = elf}};
    object.bytes = elf_rawfile(elf, &object.size);
    const bool is_sound = object.bytes && gelf_getehdr(elf, &object.file.header) &&
                          elf_file_find_tables(&object.file) && read_sections(&object, marker) &&
                          read_segments(&object) && read_extents(&object);
    if (is_sound)
        share_out(&object);
    layout->is_stripped |= object.file.header.e_type != ET_REL && !object.file.symbols.count;
    free(object.extents);
    free(object.sections);
    return is_sound;
}

#define DAMAGED "damaged or cut short; build it again"

static int add_member(struct layout *layout, Elf *member, const Elf_Arhdr *header,
                      const char *marker)
{
    if (*header->ar_name == '/')
        layout_add_bytes(layout, LAYOUT_UNLOADED, "[archive index]", (uint64_t)header->ar_size);
    else if (elf_kind(member) != ELF_K_ELF)
        layout_add_bytes(layout, LAYOUT_UNLOADED, "[other members]", (uint64_t)header->ar_size);
    else if (!layout_add_object(layout, member, marker))
        return error_set("its member %s is " DAMAGED, header->ar_name);
    return 0;
}

static int add_archive(struct layout *layout, int fd, Elf *archive, const char *marker)
{
    int result = 0;
    uint64_t end = SARMAG;
    for (Elf_Cmd next = ELF_C_READ_MMAP; next != ELF_C_NULL && !result;) {
        Elf *member = elf_begin(fd, next, archive);
        const Elf_Arhdr *header = member ? elf_getarhdr(member) : NULL;
        if (header) {
            end = (uint64_t)elf_getbase(member) + (uint64_t)header->ar_size;
            result = add_member(layout, member, header, marker);
        }
        next = header ? elf_next(member) : ELF_C_NULL;
        elf_end(member);
    }
    /* libelf ends the list silently at a broken header. Members are padded to even sizes. */
    if (!result && layout->file_bytes != end && layout->file_bytes != end + end % 2)
        return error_set("the archive is " DAMAGED);
    return result;
}

static int add_remainder(struct layout *layout)
{
    uint64_t rest = layout->file_bytes;
    for (size_t i = 0; i < layout->count; i++) {
        const uint64_t bytes = layout->parts[i].kind == LAYOUT_BSS ? 0 : layout->parts[i].bytes;
        if (bytes > rest)
            return error_set("its sections overlap, so it is " DAMAGED);
        rest -= bytes;
    }
    layout_add_bytes(layout, LAYOUT_UNLOADED, "[headers and padding]", rest);
    return 0;
}

static int read_contents(struct layout *layout, int fd, const char *marker)
{
    char magic[SARMAG] = {0};
    if (pread(fd, magic, sizeof(magic), 0) < 0)
        return error_set("%s", strerror(errno));
    const bool is_archive = !memcmp(magic, ARMAG, SARMAG);
    layout->is_thin_archive = !memcmp(magic, "!<thin>\n", SARMAG);
    layout->is_elf = is_archive || !memcmp(magic, ELFMAG, SELFMAG);
    if (!layout->is_elf)
        return 0;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    int result = 0;
    if (elf && is_archive)
        result = add_archive(layout, fd, elf, marker);
    else if (!elf || !layout_add_object(layout, elf, marker))
        result = error_set("it is an ELF file, but " DAMAGED);
    elf_end(elf);
    if (result < 0)
        return result;
    return add_remainder(layout);
}

int layout_read(struct layout *out, const char *path, const char *marker)
{
    *out = (struct layout){0};
    struct stat status;
    if (stat(path, &status) < 0)
        return error_set("%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set("it is not a regular file");
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return error_set("%s", strerror(errno));
    out->file_bytes = (uint64_t)status.st_size;
    const int result = read_contents(out, fd, marker);
    file_close(&fd);
    return result;
}

void layout_free(struct layout *layout)
{
    names_free(&layout->names);
    free(layout->parts);
    *layout = (struct layout){0};
}
