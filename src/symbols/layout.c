#include "symbols/layout.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/layout_object.h"
#include "util/error.h"
#include "util/file.h"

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
