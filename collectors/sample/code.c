#include "collectors/sample/code.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "util/clock.h"
#include "util/text.h"

/* The kernel gives every process the same one, so ours stands for the command's. */
static bool open_vdso(struct code_file *out)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return false;
    const size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    out->image = xmemdup(header, size, 1);
    elf_version(EV_CURRENT);
    out->file.elf = elf_memory(out->image, size);
    out->file.header = *header;
    return out->file.elf && elf_file_find_tables(&out->file);
}

uint32_t code_add_file(struct code *code, const char *path)
{
    /* A command may build a program anew under the same name. */
    struct stat status = {0};
    const bool exists = *path == '/' && stat(path, &status) == 0;
    char *key = xformat("%ju %jd %s", (uintmax_t)status.st_ino,
                        (intmax_t)clock_ns_of(status.st_mtim), path);
    const size_t number = names_intern(&code->file_keys, key);
    free(key);
    if (number < code->file_count)
        return (uint32_t)number;
    struct code_file *added = ARRAY_PUSH(code->files, code->file_count, code->file_capacity);
    *added = (struct code_file){xstrdup(path), {.fd = -1}};
    if (text_equal(path, "[vdso]") ? open_vdso(added)
                                   : exists && !elf_file_open(&added->file, path))
        added->unwinding = dwarf_getcfi_elf(added->file.elf);
    else
        elf_file_close(&added->file);
    return (uint32_t)number;
}

static uint64_t address_of(Elf *elf, uint64_t offset)
{
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return 0;
}

uint32_t code_add_site(struct code *code, uint32_t file, uint64_t offset)
{
    const struct code_file *owner = &code->files[file];
    offset = owner->file.elf ? offset : 0;
    const size_t number = names_intern_key(
        &code->site_keys,
        (const uint32_t[NAMES_KEY_PARTS]){file, (uint32_t)offset, (uint32_t)(offset >> 32)});
    if (number < code->site_count)
        return (uint32_t)number;
    struct code_site *site = ARRAY_PUSH(code->sites, code->site_count, code->site_capacity);
    *site = (struct code_site){file, address_of(owner->file.elf, offset)};
    if (!owner->unwinding || dwarf_cfi_addrframe(owner->unwinding, site->address, &site->frame))
        site->frame = NULL;
    return (uint32_t)number;
}

void code_free(struct code *code)
{
    for (size_t i = 0; i < code->site_count; i++)
        free(code->sites[i].frame);
    for (size_t i = 0; i < code->file_count; i++) {
        dwarf_cfi_end(code->files[i].unwinding);
        elf_file_close(&code->files[i].file);
        free(code->files[i].image);
        free(code->files[i].path);
    }
    free(code->sites);
    free(code->files);
    names_free(&code->site_keys);
    names_free(&code->file_keys);
}
