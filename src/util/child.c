#include "util/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"

static void build_environment(struct strlist *out, const char *const *added)
{
    for (char **entry = environ; *entry; entry++) {
        const size_t name_length = strcspn(*entry, "=") + 1;
        bool is_replaced = false;
        for (size_t i = 0; added && added[i]; i++)
            is_replaced |= strncmp(added[i], *entry, name_length) == 0;
        if (!is_replaced)
            strlist_add(out, *entry);
    }
    strlist_add_array(out, added);
}

static void plan_descriptors(posix_spawn_file_actions_t *actions, const int fds[CHILD_FDS])
{
    for (int fd = 0; fd < CHILD_FDS; fd++) {
        if (fds[fd] != CHILD_FD_NULL)
            posix_spawn_file_actions_adddup2(actions, fds[fd], fd);
        else if (fd <= STDERR_FILENO)
            posix_spawn_file_actions_addopen(actions, fd, "/dev/null", O_RDWR, 0);
    }
}

int child_spawn(pid_t *pid, const struct child_spec *spec, const int fds[CHILD_FDS])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    plan_descriptors(&actions, fds);
    if (spec->folder)
        posix_spawn_file_actions_addchdir_np(&actions, spec->folder);

    posix_spawnattr_t attributes;
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, spec->is_detached
                                              ? POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID
                                              : POSIX_SPAWN_SETSIGDEF);

    struct strlist environment = {0};
    build_environment(&environment, spec->env);
    const int cause =
        posix_spawnp(pid, spec->argv[0], &actions, &attributes, (char *const *)spec->argv,
                     (char *const *)strlist_array(&environment));
    strlist_free(&environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (!cause)
        return 0;
    if (spec->folder && !file_is_folder(spec->folder))
        return error_set("the folder %s does not exist", spec->folder);
    return error_set("cannot run %s: %s", spec->argv[0], strerror(cause));
}

int child_wait(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            return error_set_errno("cannot wait for a child process");
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Stdin and stderr are files in memory, so that neither side can block the other. */
static int open_memory_file(const struct buffer *content)
{
    int fd = memfd_create("perf", MFD_CLOEXEC);
    if (fd >= 0 && content &&
        (!file_write_fd(fd, content->data, content->length) || lseek(fd, 0, SEEK_SET) < 0))
        file_close(&fd);
    return fd;
}

/* The child's own children share the file's position, and the kernel does not lock a memfd's. */
static int open_message_file(void)
{
    int fd = open_memory_file(NULL);
    if (fd >= 0 && fcntl(fd, F_SETFL, O_APPEND) < 0)
        file_close(&fd);
    return fd;
}

/* Not from the shared position: a process that outlives the child may still move it. */
static void read_messages(struct buffer *out, int fd)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return;
    const size_t size = (size_t)status.st_size;
    const ssize_t length = pread(fd, buffer_reserve(out, size), size, 0);
    buffer_resize(out, out->length + (length > 0 ? (size_t)length : 0));
    buffer_trim(out);
}

int child_start(struct child *child, const struct child_spec *spec)
{
    int result = 0;
    int out[2] = {-1, -1};
    int input = spec->input ? open_memory_file(spec->input) : CHILD_FD_NULL;
    child->error_fd = open_message_file();
    if ((spec->input && input < 0) || child->error_fd < 0 || pipe2(out, O_CLOEXEC) < 0)
        result = error_set_errno("cannot run %s", spec->argv[0]);
    else
        result = child_spawn(&child->pid, spec,
                             (const int[]){input, out[1], child->error_fd, CHILD_FD_NULL});
    child->out_fd = out[0];
    file_close(&input);
    file_close(&out[1]);
    if (result < 0) {
        file_close(&child->out_fd);
        file_close(&child->error_fd);
    }
    return result;
}

int child_finish(struct child *child, struct buffer *errors)
{
    file_close(&child->out_fd);
    const int status = child_wait(child->pid);
    if (errors)
        read_messages(errors, child->error_fd);
    file_close(&child->error_fd);
    return status;
}

int child_run(struct buffer *out, struct buffer *errors, const struct child_spec *spec)
{
    struct child child;
    if (child_start(&child, spec) < 0)
        return ERROR_FAILED;
    struct buffer ignored = {0};
    const int result =
        file_read_fd(out ? out : &ignored, child.out_fd, spec->argv[0], SIZE_MAX / 2);
    buffer_free(&ignored);
    const int status = child_finish(&child, errors);
    return result < 0 ? result : status;
}

void child_find_programs(struct strlist *paths, const char *name)
{
    const char *search = getenv("PATH");
    struct strlist folders = {0};
    if (search)
        strlist_split(&folders, search, strlen(search), ':');
    for (size_t i = 0; i < folders.count; i++) {
        char *path = path_join(folders.items[i], name);
        if (file_is_program(path))
            strlist_add(paths, path);
        free(path);
    }
    strlist_free(&folders);
}

char *child_find_program(const char *name)
{
    struct strlist paths = {0};
    child_find_programs(&paths, name);
    char *path = paths.count ? realpath(paths.items[0], NULL) : NULL;
    strlist_free(&paths);
    return path;
}
