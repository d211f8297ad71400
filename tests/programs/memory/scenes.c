/* usage: scenes SCENE [N [PROGRAM]]. Each scene allocates known amounts, and prints nothing. */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-*,misc-no-recursion): leaks and odd calls are what is measured */
static long count;
static char *program;
static volatile size_t too_much = SIZE_MAX / 2;

static void require(bool condition)
{
    if (!condition)
        _exit(1);
}

static void *aligned(void *block, size_t alignment)
{
    require(block && (uintptr_t)block % alignment == 0);
    return block;
}

static void *xmalloc(size_t size)
{
    return aligned(malloc(size), 1);
}

static void list(void)
{
    for (long i = 0; i < count; i++)
        xmalloc(16);
}

static void family(void)
{
    void *blocks[9] = {malloc(0), calloc(3, 10), reallocarray(malloc(100), 2, 200), strdup("four")};
    blocks[4] = aligned(aligned_alloc(64, 640), 64);
    blocks[5] = aligned(memalign(256, 253), 256);
    blocks[6] = aligned(valloc(254), 4096);
    blocks[7] = aligned(pvalloc(255), 4096);
    require(posix_memalign(&blocks[8], 128, 1000000) == 0);
    for (size_t i = 0; i < 9; i++)
        free(blocks[i]);
    xmalloc(7);
}

static void refusals(void)
{
    void *block = xmalloc(10);
    require(!malloc(too_much) && errno == ENOMEM && !calloc(too_much, 4));
    require(!realloc(block, too_much) && !reallocarray(block, too_much, 4));
    require(posix_memalign(&block, 3, 8) == EINVAL);
    errno = EDOM;
    require(!realloc(xmalloc(300), 0) && errno == EDOM);
}

static void *churn(void *unused)
{
    for (long i = 0; i < count; i++)
        free(xmalloc(24));
    return unused;
}

static void threads(void)
{
    pthread_t workers[4];
    for (size_t i = 0; i < 4; i++)
        require(pthread_create(&workers[i], NULL, churn, NULL) == 0);
    for (size_t i = 0; i < 4; i++)
        pthread_join(workers[i], NULL);
}

static void child(void)
{
    void *inherited = xmalloc(1000);
    if (fork() == 0) {
        free(inherited);
        list();
        _exit(0);
    }
    int status = 0;
    require(wait(&status) > 0 && status == 0);
    free(inherited);
}

static void crowd(void)
{
    threads();
    churn(NULL);
    child();
}

static void replace(void)
{
    char *const nothing[] = {NULL};
    if (count == 0)
        execl(program, program, "list", "10", (char *)NULL);
    else if (count == 1)
        execlp(program, program, "list", "10", (char *)NULL);
    else
        execle(program, program, "list", "10", (char *)NULL, count == 2 ? environ : nothing);
    require(false);
}

static void small(void)
{
    free(xmalloc(10));
}

static void large(void)
{
    free(xmalloc(90));
}

static void rare(void)
{
    free(xmalloc(10000000));
}

static void mixed(void)
{
    for (long i = 0; i < count; i++) {
        small();
        large();
    }
    rare();
}

static void pong(long depth);

static void ping(long depth)
{
    depth ? pong(depth) : small();
}

static void pong(long depth)
{
    ping(depth - 1);
}

static void deep(void)
{
    ping(count);
}
/* NOLINTEND(clang-analyzer-*,misc-no-recursion) */

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"list", list},       {"family", family}, {"refusals", refusals},
                  {"threads", threads}, {"child", child},   {"replace", replace},
                  {"mixed", mixed},     {"deep", deep},     {"crowd", crowd}};
    count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    program = argc > 3 ? argv[3] : argv[0];
    for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}
