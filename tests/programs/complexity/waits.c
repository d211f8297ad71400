/* usage: waits crowd | waits stall N. Plants the delays that a busy machine causes by chance. */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "work.h"

enum { RIVALS = 5, CALLS = 200000 };

static void tiny(int stalls)
{
    if (stalls)
        rest_ms(10);
}

static void heavy(void)
{
    spin(20000000);
}

/* They spin on this program's core, and end with it. */
UNTRACED static void start_rivals(void)
{
    const pid_t parent = getpid();
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof(one), &one);
    for (int i = 0; i < RIVALS; i++) {
        if (fork() != 0)
            continue;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        while (getppid() == parent)
            spin(100000);
        _exit(0);
    }
}

int main(int argc, char **argv)
{
    const int is_crowded = strcmp(argv[1], "crowd") == 0;
    const int stalled = argc > 2 ? CALLS / 2 + (int)strtol(argv[2], NULL, 10) : -1;
    if (is_crowded)
        start_rivals();
    for (int i = 0; i < CALLS; i++)
        tiny(i == stalled);
    if (!is_crowded)
        return 0;
    heavy();
    FILE *report = fopen("cpu_ns", "w");
    return !report || fprintf(report, "%.0f\n", 1e9 * (double)clock() / CLOCKS_PER_SEC) < 0;
}
