/* usage: scenes NAME. Each scene leaves marked calls in another way. It is linked with other.c. */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <macro_profiler.h>

int other(int value);

static jmp_buf target;

static void falls_off(void)
{
    PROFILE
}

static void unbraced(int leaves)
{
    PROFILE
    if (leaves)
        return;
    falls_off();
}

static int passes_on(int value)
{
    PROFILE
    return other(value);
}

static int returns(void)
{
    errno = EDOM;
    unbraced(1);
    unbraced(0);
    return passes_on(errno != EDOM);
}

static int exits(void)
{
    PROFILE
    atexit(falls_off);
    exit(0);
}

static void jumps(void)
{
    PROFILE
    longjmp(target, 1);
}

static int catches(void)
{
    PROFILE
    if (!setjmp(target))
        jumps();
    return 0;
}

static void *worker(void *unused)
{
    PROFILE
    for (int i = 0; i < 20000; i++)
        other(i);
    pthread_exit(unused);
}

static int threads(void)
{
    pthread_t started[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&started[i], NULL, worker, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(started[i], NULL);
    return 0;
}

static pid_t splits(void)
{
    PROFILE
    return fork();
}

static int forks(void)
{
    if (splits() == 0)
        _exit(passes_on(0));
    return wait(NULL) < 0;
}

int main(int argc, char **argv)
{
    PROFILE
    static const struct {
        const char *name;
        int (*play)(void);
    } scenes[] = {{"returns", returns},
                  {"exit", exits},
                  {"longjmp", catches},
                  {"threads", threads},
                  {"fork", forks}};
    for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(scenes[0]); i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            return scenes[i].play();
    return 2;
}
