#include "run/sameness.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/built_files.h"
#include "util/file.h"
#include "util/text.h"

struct builds {
    const char *old, *new;
    const struct config_job *job;
    int watch;
};

/* Two files of one length. */
struct contents {
    const char *old, *new;
    size_t length;
};

/* A build writes its checkout's name into debug information and search paths. */
static size_t skip_own_name(const struct contents *contents, size_t at, const struct builds *builds)
{
    const char *old = path_base(builds->old);
    const char *new = path_base(builds->new);
    const size_t length = strlen(new);
    const bool is_name = length <= contents->length - at && strlen(old) == length &&
                         memcmp(contents->old + at, old, length) == 0 &&
                         memcmp(contents->new + at, new, length) == 0;
    return is_name ? length : 0;
}

static bool shapes_no_run(const char *name, const GElf_Shdr *header)
{
    return text_equal(name, ".note.gnu.build-id") ||
           (text_after(name, ".debug_") && !(header->sh_flags & SHF_ALLOC));
}

/*
 * The linker orders debug strings by a hash, and the build id is a digest of the whole file, so
 * both change with that name. Neither shapes a run. Returns how much of such a section is left.
 */
static size_t skip_debug_section(const struct contents *contents, size_t at)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)contents->new, contents->length);
    size_t names = 0;
    size_t left = 0;
    const bool is_elf = elf && elf_getshdrstrndx(elf, &names) == 0;
    for (Elf_Scn *section = NULL; is_elf && !left && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
            at < header.sh_offset || at - header.sh_offset >= header.sh_size)
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && header.sh_size <= contents->length && shapes_no_run(name, &header))
            left = header.sh_size - (at - header.sh_offset);
    }
    elf_end(elf);
    return left;
}

static bool have_same_bytes(const struct contents *contents, const struct builds *builds)
{
    if (memcmp(contents->old, contents->new, contents->length) == 0)
        return true;
    for (size_t at = 0, step = 0; at < contents->length; at += step) {
        step = contents->old[at] == contents->new[at] ? 1 : skip_own_name(contents, at, builds);
        if (!step && !(step = skip_debug_section(contents, at)))
            return false;
    }
    return true;
}

/* libelf may write to the memory that it is given, which a private mapping keeps from the file. */
static void *map_file(const char *path, size_t length)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    void *bytes =
        fd < 0 ? MAP_FAILED : mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    file_close(&fd);
    return bytes == MAP_FAILED ? NULL : bytes;
}

static bool have_same_content(const char *old, const char *new, size_t length,
                              const struct builds *builds)
{
    void *old_bytes = map_file(old, length);
    void *new_bytes = map_file(new, length);
    const bool is_same = old_bytes && new_bytes &&
                         have_same_bytes(&(struct contents){old_bytes, new_bytes, length}, builds);
    if (old_bytes)
        munmap(old_bytes, length);
    if (new_bytes)
        munmap(new_bytes, length);
    return is_same;
}

/* A program or shared library, with nothing appended to its last table. */
struct program {
    char *bytes;
    size_t length;
    Elf *elf;
    GElf_Ehdr header;
};

static bool program_open(struct program *out, const char *path, size_t length)
{
    const GElf_Ehdr *header = &out->header;
    *out = (struct program){map_file(path, length), length};
    elf_version(EV_CURRENT);
    out->elf = out->bytes ? elf_memory(out->bytes, length) : NULL;
    return out->elf && gelf_getehdr(out->elf, &out->header) &&
           (header->e_type == ET_EXEC || header->e_type == ET_DYN) &&
           header->e_shoff + (size_t)header->e_shnum * header->e_shentsize == length;
}

static void program_close(struct program *program)
{
    elf_end(program->elf);
    if (program->bytes)
        munmap(program->bytes, program->length);
}

static bool have_same_part(const struct program *old, const struct program *new,
                           const GElf_Shdr parts[2], const struct builds *builds)
{
    const size_t length = parts[0].sh_size;
    return length == parts[1].sh_size && parts[0].sh_addr == parts[1].sh_addr &&
           (parts[0].sh_type == SHT_NOBITS ||
            (length <= old->length && parts[0].sh_offset <= old->length - length &&
             length <= new->length &&parts[1].sh_offset <=
                 new->length - length &&have_same_bytes(
                                   &(struct contents){old->bytes + parts[0].sh_offset,
                                                      new->bytes + parts[1].sh_offset, length},
                                   builds)));
}

static bool have_same_sections(const struct program *old, const struct program *new,
                               const struct builds *builds)
{
    const GElf_Shdr segments[2] = {
        {.sh_offset = old->header.e_phoff,
         .sh_size = (size_t)old->header.e_phnum * old->header.e_phentsize},
        {.sh_offset = new->header.e_phoff,
         .sh_size = (size_t) new->header.e_phnum *new->header.e_phentsize}};
    bool is_same =
        old->header.e_shnum == new->header.e_shnum &&
        old->header.e_entry == new->header.e_entry &&have_same_part(old, new, segments, builds);
    for (size_t i = 1; is_same && i < new->header.e_shnum; i++) {
        GElf_Shdr parts[2];
        if (!gelf_getshdr(elf_getscn(old->elf, i), &parts[0]) ||
            !gelf_getshdr(elf_getscn(new->elf, i), &parts[1]))
            return false;
        const char *name = elf_strptr(new->elf, new->header.e_shstrndx, parts[1].sh_name);
        is_same =
            name && (shapes_no_run(name, &parts[1]) || have_same_part(old, new, parts, builds));
    }
    return is_same;
}

/* A comment moves lines, and so changes the length of the debug information that numbers them. */
static bool are_same_program(const char *old_path, size_t old_length, const char *new_path,
                             size_t new_length, const struct builds *builds)
{
    struct program old = {0}, new = {0};
    const bool is_same = program_open(&old, old_path, old_length) &&
                         program_open(&new, new_path, new_length) &&
                         have_same_sections(&old, &new, builds);
    program_close(&old);
    program_close(&new);
    return is_same;
}

static bool have_same_target(const char *old, const char *new, const struct builds *builds)
{
    char old_target[PATH_MAX];
    char new_target[PATH_MAX];
    const ssize_t length = readlink(new, new_target, sizeof(new_target));
    return length > 0 && readlink(old, old_target, sizeof(old_target)) == length &&
           have_same_bytes(&(struct contents){old_target, new_target, (size_t)length}, builds);
}

static bool watch_file(const struct builds *builds, const char *path)
{
    return inotify_add_watch(builds->watch, path, IN_OPEN | IN_ONESHOT | IN_DONT_FOLLOW) >= 0;
}

/* A file's length can be asked without opening it, so one that the job names counts as read. */
static bool is_named(const struct config_job *job, const char *path)
{
    const char *name = path_base(path);
    bool is_found =
        (job->command && strstr(job->command, name)) || (job->setup && strstr(job->setup, name));
    for (size_t i = 0; i < job->env.count; i++)
        is_found |= strstr(job->env.items[i], name) != NULL;
    return is_found;
}

/* The two repositories are at different commits, and every git command opens HEAD. */
static bool watch_repository(const struct builds *builds, const char *git_dir)
{
    char *head = path_join(git_dir, "HEAD");
    const bool is_watched = watch_file(builds, head);
    free(head);
    return is_watched;
}

static bool is_same_or_watched(const struct builds *builds, const char *old, const char *new)
{
    struct stat before;
    struct stat after;
    if (lstat(old, &before) < 0 || lstat(new, &after) < 0 || before.st_mode != after.st_mode)
        return false;
    if (S_ISDIR(after.st_mode))
        return !text_equal(path_base(new), ".git") || watch_repository(builds, new);
    if (S_ISLNK(after.st_mode))
        return have_same_target(old, new, builds);
    if (!S_ISREG(after.st_mode) || !before.st_size != !after.st_size)
        return false;
    if (!after.st_size ||
        are_same_program(old, (size_t)before.st_size, new, (size_t)after.st_size, builds))
        return true;
    if (before.st_size != after.st_size)
        return !is_named(builds->job, new) && watch_file(builds, new);
    return have_same_content(old, new, (size_t)after.st_size, builds) || watch_file(builds, new);
}

/* What earlier jobs have left in the new checkout is watched too, as the old one lacks it. */
static bool watch_differences(const struct builds *builds, const struct strlist *built,
                              const struct strlist *present)
{
    size_t found = 0;
    bool is_watched = true;
    for (size_t i = 0; i < present->count && is_watched; i++) {
        char *old = path_join(builds->old, present->items[i]);
        char *new = path_join(builds->new, present->items[i]);
        const bool is_built =
            found < built->count && text_equal(present->items[i], built->items[found]);
        is_watched = is_built ? is_same_or_watched(builds, old, new) : watch_file(builds, new);
        found += is_built;
        free(new);
        free(old);
    }
    return is_watched && found == built->count;
}

int sameness_watch(const char *old, const char *new, const struct config_job *job)
{
    struct builds builds = {old, new, job, inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    struct strlist old_paths = {0};
    struct strlist new_paths = {0};
    struct strlist present = {0};
    bool is_alike = builds.watch >= 0 && built_files_list(&old_paths, old) &&
                    built_files_list(&new_paths, new) && old_paths.count == new_paths.count &&
                    built_files_list_present(&present, new);
    for (size_t i = 0; is_alike && i < new_paths.count; i++)
        is_alike = text_equal(old_paths.items[i], new_paths.items[i]);
    if (!is_alike || !watch_differences(&builds, &new_paths, &present))
        file_close(&builds.watch);
    strlist_free(&present);
    strlist_free(&new_paths);
    strlist_free(&old_paths);
    return builds.watch;
}

bool sameness_holds(int *watch)
{
    char event[sizeof(struct inotify_event) + NAME_MAX + 1];
    const bool is_quiet = *watch >= 0 && read(*watch, event, sizeof(event)) < 0 && errno == EAGAIN;
    file_close(watch);
    return is_quiet;
}
