/* usage: loop marked|fprintf
 *
 * Prints what a logged call of an empty function takes, in nanoseconds, with the writing of its
 * log. The peer is the usual logger: gettimeofday and fprintf on entry and on exit. */
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

#include <macro_profiler.h>

enum { CALLS = 300000 };

static FILE *peer_log;

static void print_line(const char *name)
{
    struct timeval now;
    gettimeofday(&now, NULL);
    fprintf(peer_log, "%s -- time : %ld.%06lds\n", name, (long)now.tv_sec, (long)now.tv_usec);
}

__attribute__((noinline)) static void logged(void)
{
    print_line(__func__);
    print_line("END");
}

__attribute__((noinline)) static void marked(void)
{
    PROFILE
}

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
    void (*const call)(void) = argc > 1 && strcmp(argv[1], "marked") == 0 ? marked : logged;
    peer_log = fopen("peer.log", "w");
    if (!peer_log)
        return 2;
    call();
    const double begin = now_ns();
    for (int i = 0; i < CALLS; i++)
        call();
    printf("%.1f\n", (now_ns() - begin) / CALLS);
    return fclose(peer_log) == 0 ? 0 : 2;
}
