/* usage: many SCENE CALLS. Makes that many calls, to be sampled. */
#include <perf_size.h>
#include <stdlib.h>
#include <string.h>

#include "work.h"

static void tick(void)
{
    __asm__ volatile("");
}
static void tock(void)
{
    __asm__ volatile("");
}
static void drift(size_t steps)
{
    spin(steps);
}

static void grow(size_t size)
{
    PERF_SIZE(size);
}

static void busy(size_t calls)
{
    for (size_t i = 0; i < calls; i++)
        tick();
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const char *scene = argv[1];
    const size_t calls = strtoul(argv[2], NULL, 10);
    if (strcmp(scene, "nested") == 0) {
        for (int i = 0; i < 50; i++)
            busy(calls);
        return 0;
    }
    for (size_t i = 0; i < calls; i++) {
        if (strcmp(scene, "growing") == 0) {
            grow(i + 1);
        } else if (strcmp(scene, "drifting") == 0) {
            /* Only the first and the last tenth are cheap. */
            drift(i < calls / 10 || i >= calls - calls / 10 ? 1 : 5000);
        } else {
            tick();
            tock();
        }
    }
    return 0;
}
