/* Spins once, and then once more in the way that the argument names. */
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef STEPS
#define STEPS 1000000
#endif

static void *spin(void *unused)
{
    for (volatile long i = 0; i < STEPS; i++)
        continue;
    return unused;
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "";
    char *again[] = {argv[0], NULL};
    pthread_t thread;
    pid_t child;
    spin(NULL);
    if (!strcmp(way, "thread") && !pthread_create(&thread, NULL, spin, NULL))
        pthread_join(thread, NULL);
    if (!strcmp(way, "fork") && !fork())
        spin(NULL);
    if (!strcmp(way, "spawn"))
        posix_spawn(&child, argv[0], NULL, NULL, again, NULL);
    if (!strcmp(way, "system"))
        return system(argv[0]); /* NOLINT(cert-env33-c): the case under test */
    if (!strcmp(way, "exec"))
        execv(argv[0], again);
    wait(NULL);
    return 0;
}
