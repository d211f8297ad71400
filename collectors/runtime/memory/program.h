/* SPDX-License-Identifier: MIT */
/* Telling whether a program is static. It allocates nothing, so it may follow a vfork. */
#ifndef PERF_RUNTIME_MEMORY_PROGRAM_H
#define PERF_RUNTIME_MEMORY_PROGRAM_H

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static inline bool program_lacks_loader(int fd)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) || header.e_phentsize != sizeof(segment))
        return false;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (pread(fd, &segment, sizeof(segment), (off_t)(header.e_phoff + i * sizeof(segment))) !=
                sizeof(segment) ||
            segment.p_type == PT_INTERP)
            return false;
    return true;
}

static inline bool program_file_is_static(const char *path)
{
    /* The loader has none itself, and does preload into the program that it is asked to run. */
    if (strstr(path, "/ld-linux") || access(path, X_OK) < 0)
        return false;
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    const bool is_static = program_lacks_loader(fd);
    close(fd);
    return is_static;
}

/* A name without a slash is looked for in `folders`, which is like PATH, or NULL. */
static inline bool program_is_static(const char *name, const char *folders)
{
    if (!folders || strchr(name, '/'))
        return program_file_is_static(name);
    const size_t name_size = strlen(name) + 1;
    while (*folders) {
        char path[PATH_MAX];
        const size_t length = strcspn(folders, ":");
        if (length && length + name_size < sizeof(path)) {
            memcpy(path, folders, length);
            path[length] = '/';
            memcpy(path + length + 1, name, name_size);
            if (access(path, X_OK) == 0)
                return program_file_is_static(path);
        }
        folders += length + (folders[length] == ':');
    }
    return false;
}

#endif
