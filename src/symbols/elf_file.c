#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "util/hash.h"
#include "util/text.h"

static bool read_table(struct elf_table *table, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    const size_t entry_size = data ? gelf_fsize(elf, data->d_type, 1, EV_CURRENT) : 0;
    if (!entry_size || data->d_size / entry_size > INT_MAX)
        return false;
    *table = (struct elf_table){data, header->sh_link, (int)(data->d_size / entry_size)};
    return true;
}

bool elf_file_find_tables(struct elf_file *file)
{
    Elf_Scn *section = elf_nextscn(file->elf, NULL);
    if (!section)
        return file->header.e_shoff == 0;
    for (; section; section = elf_nextscn(file->elf, section)) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            return false;
        struct elf_table *table = header.sh_type == SHT_SYMTAB    ? &file->symbols
                                  : header.sh_type == SHT_DYNSYM  ? &file->dynamic_symbols
                                  : header.sh_type == SHT_DYNAMIC ? &file->dynamic
                                                                  : NULL;
        if (table && !read_table(table, file->elf, section, &header))
            return false;
    }
    return true;
}

const char *elf_file_open(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){.fd = -1};
    struct stat status;
    if (stat(path, &status) < 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";
    if ((file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        return strerror(errno);

    char magic[SELFMAG];
    if (pread(file->fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG))
        return "it is not an ELF file";
    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
    if (!file->elf || !gelf_getehdr(file->elf, &file->header))
        return "its header is damaged; build it again";
    if (file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN)
        return "it is neither a program nor a shared library";
    return elf_file_find_tables(file) ? NULL : "it is damaged or cut short; build it again";
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    file->elf = NULL;
    file_close(&file->fd);
}

const char *elf_file_symbol(GElf_Sym *entry, const struct elf_file *file,
                            const struct elf_table *table, int index)
{
    if (!gelf_getsym(table->data, index, entry))
        return NULL;
    return elf_strptr(file->elf, table->strings, entry->st_name);
}

/* Names that others can call come first, then those without underscores, then strong ones. */
unsigned elf_symbol_rank(const GElf_Sym *entry, const char *name)
{
    const unsigned binding = GELF_ST_BIND(entry->st_info);
    const bool is_reserved = *name == '_' && !text_after(name, "_Z");
    return (binding == STB_LOCAL ? 8U : 0) + (strchr(name, '.') ? 4U : 0) + (is_reserved ? 2U : 0) +
           (binding == STB_WEAK ? 1U : 0);
}

/* Linkers and LTO also write file symbols, which name no source. */
bool elf_names_source(const char *file)
{
    return *file && *file != '<' && !text_ends_with(file, ".o");
}

/* Whether an entry of the dynamic section with this tag names a file that matches `glob`. */
static bool names_library(const struct elf_file *file, int64_t tag, const char *glob)
{
    GElf_Dyn entry;
    for (int i = 0; i < file->dynamic.count && gelf_getdyn(file->dynamic.data, i, &entry); i++) {
        if (entry.d_tag != tag)
            continue;
        const char *name = elf_strptr(file->elf, file->dynamic.strings, entry.d_un.d_val);
        if (name && text_matches(glob, path_base(name)))
            return true;
    }
    return false;
}

static void scan_symbols(struct module_traits *traits, const struct elf_file *file,
                         const struct elf_table *table)
{
    for (int i = 0; i < table->count && !(traits->calls_hooks && traits->links_runtime); i++) {
        GElf_Sym entry;
        const char *name = elf_file_symbol(&entry, file, table, i);
        if (!name)
            continue;
        const bool is_defined = entry.st_shndx != SHN_UNDEF;
        /* A library that defines the hooks, as libc does, offers them; a program calls them. */
        if (!strcmp(name, "__cyg_profile_func_enter"))
            traits->calls_hooks |= !is_defined || !names_library(file, DT_SONAME, "*");
        else if (is_defined && GELF_ST_TYPE(entry.st_info) == STT_FUNC)
            traits->links_runtime |= text_after(name, "perf_runtime_") != NULL;
    }
}

struct module_traits elf_file_traits(const struct elf_file *file)
{
    struct module_traits traits = {
        .is_loadable = true,
        .links_runtime = names_library(file, DT_NEEDED, "libperf-runtime.so*"),
    };
    scan_symbols(&traits, file, &file->dynamic_symbols);
    scan_symbols(&traits, file, &file->symbols);
    return traits;
}

uint64_t elf_file_identity(const struct elf_file *file)
{
    const void *build_id;
    const ssize_t length = dwelf_elf_gnu_build_id(file->elf, &build_id);
    if (length > 0)
        return hash_bytes(HASH_START, build_id, (size_t)length);

    size_t size;
    const char *bytes = elf_rawfile(file->elf, &size);
    const size_t headers_size = (size_t)file->header.e_phnum * file->header.e_phentsize;
    if (!bytes || file->header.e_phoff > size || headers_size > size - file->header.e_phoff)
        return HASH_START;
    return hash_bytes(HASH_START, bytes + file->header.e_phoff, headers_size);
}

Elf_Scn *elf_find_section(GElf_Shdr *header, Elf *elf, const char *name)
{
    size_t names = 0;
    Elf_Scn *section = NULL;
    while (elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section)))
        if (gelf_getshdr(section, header) &&
            text_equal(elf_strptr(elf, names, header->sh_name), name))
            break;
    return section;
}
