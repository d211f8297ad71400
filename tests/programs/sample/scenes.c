/* Programs whose time goes to known places. The first argument names the scene. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static _Thread_local volatile unsigned long sink;
static long amount = 5000000;

static inline __attribute__((always_inline)) void spin(long turns)
{
    unsigned long value = sink;
    for (long i = 0; i < turns; i++)
        value = (value ^ value >> 7) * 31 + 1; /* the hot line */
    sink = value;
}

APART static void heavy(void)
{
    spin(9 * amount);
}

APART static void light(void)
{
    spin(amount);
}

/* Each of these touches `sink` last, so that no call is a tail call. */
APART static void *worker(void *unused)
{
    heavy();
    sink++;
    return unused;
}

APART static void child(void)
{
    heavy();
    sink++;
}

APART static void handler(int signal_number)
{
    heavy(); /* NOLINT(*signal-handler,*sig30*): it only computes */
    sink += (unsigned long)signal_number;
}

APART static void pong(int depth);

APART static void ping(int depth)
{
    if (depth)
        pong(depth);
    else
        light();
    sink++;
}

APART static void pong(int depth)
{
    ping(depth - 1);
    sink++;
}

APART static void in_libc(void)
{
    static char text[1 << 16];
    memset(text, 'x', sizeof(text) - 1);
    for (const char *volatile start = text; sink < 4000000000;)
        sink += strlen(start); /* the calling line */
}

APART static void in_vdso(void)
{
    struct timespec now;
    for (long i = 0; i < amount / 4; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

static void spread(const char *library)
{
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    if (fork() == 0) {
        child();
        _exit(0);
    }
    light();
    void (*plugged)(void) = NULL;
    *(void **)&plugged = dlsym(dlopen(library, RTLD_NOW), "plugged");
    plugged();
    pthread_join(thread, NULL);
    wait(NULL);
}

void plugged(void);
void plugged(void)
{
    spin(9 * amount);
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "";
    if (!strcmp(scene, "split")) {
        amount = argc > 2 ? strtol(argv[2], NULL, 10) : amount;
        light();
        heavy();
    } else if (!strcmp(scene, "spread")) {
        spread(argv[2]);
    } else if (!strcmp(scene, "recurse")) {
        ping(20);
        ping(20000);
    } else if (!strcmp(scene, "libc")) {
        in_libc();
    } else if (!strcmp(scene, "vdso")) {
        in_vdso();
    } else if (!strcmp(scene, "signal")) {
        signal(SIGUSR1, handler);
        raise(SIGUSR1);
    }
    return 0;
}
