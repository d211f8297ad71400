/* Work of a known amount, which the hooks do not see. */
#ifndef WORK_H
#define WORK_H

#include <stddef.h>
#include <time.h>

#define UNTRACED __attribute__((no_instrument_function, unused))

/* About a nanosecond a step. */
UNTRACED static void spin(size_t steps)
{
    size_t value = 1;
    for (size_t i = 0; i < steps; i++) {
        value = value * value + i;
        __asm__ volatile("" : "+r"(value));
    }
}

/* Takes at least that long, whatever the machine. */
UNTRACED static void rest_ms(long milliseconds)
{
    struct timespec left = {0, milliseconds * 1000000};
    while (nanosleep(&left, &left) != 0)
        continue;
}

#endif
