/* SPDX-License-Identifier: MIT */
/*
 * Chooses the OpenMP library of each process. A program that brings a libomp keeps it, since an
 * older one may lack what its compiler calls. gcc's libgomp reports nothing, so libomp must come
 * before it, and only a new start of the process can bring that about.
 */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collectors/runtime/loaded.h"
#include "collectors/runtime/parallel/events.h"

/* In LD_PRELOAD, it stands before what start_again added. The loader takes it for a separator. */
#define ADDED_MARK ": : :"

/* The library in which the program's calls of the function would end, or NULL. */
static const char *find_definer(const char *function)
{
    const void *address = dlsym(RTLD_NEXT, function);
    return address ? loaded_find((uintptr_t)address).name : NULL;
}

/* Takes away what start_again added, so that each child chooses for itself. */
static bool forget_preload(char *preloads)
{
    char *mark = strstr(preloads, ADDED_MARK);
    if (mark)
        *mark = '\0';
    return mark != NULL;
}

/* Only glibc gives a constructor the arguments. The list ends in NULL; it is NULL on a failure. */
static char **read_arguments(void)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    char **arguments = NULL;
    for (size_t count = 0; file; count++) {
        char **longer = realloc((void *)arguments, (count + 1) * sizeof(*arguments));
        if (!longer)
            abort();
        arguments = longer;
        arguments[count] = NULL;
        size_t size = 0;
        if (getdelim(&arguments[count], &size, '\0', file) < 0) {
            arguments[count] = NULL;
            fclose(file);
            break;
        }
    }
    return arguments;
}

static _Noreturn void start_again(const char *preloads, const char *libomp)
{
    char program[PATH_MAX];
    char *added = NULL;
    char **arguments = read_arguments();
    if (arguments && realpath("/proc/self/exe", program) &&
        asprintf(&added, "%s" ADDED_MARK "%s", preloads, libomp) >= 0 &&
        setenv("LD_PRELOAD", added, 1) == 0)
        execv(program, arguments);
    fprintf(stderr, "perf: cannot start the program with %s: %s\n", libomp, strerror(errno));
    _exit(EXIT_FAILURE);
}

/* It runs before our other constructors, which begin the recording. */
__attribute__((constructor(101))) static void choose_library(void)
{
    const char *spare = getenv(EVENTS_LIBOMP_VARIABLE);
    char *preloads = getenv("LD_PRELOAD");
    if (!spare || !preloads || forget_preload(preloads))
        return;
    const int saved_errno = errno;
    const char *own = find_definer("__kmpc_fork_call");
    const char *first = find_definer("GOMP_barrier");
    const char *libomp = own ? own : spare;
    if (*libomp && first && first != own)
        start_again(preloads, libomp);
    if (*libomp && !own) /* for a library that the program opens later */
        dlopen(libomp, RTLD_LAZY | RTLD_GLOBAL);
    dlerror(); /* the program must not find our error */
    errno = saved_errno;
}
