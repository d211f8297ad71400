#include "util/clock.h"

#include <stdlib.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "util/file.h"
#include "util/text.h"

bool clock_has_invariant_tsc(void)
{
    bool is_invariant = false;
#if defined(__x86_64__)
    enum { INVARIANT_BIT = 1 << 8 };
    unsigned registers[4] = {0};
    char *sources =
        file_read_trimmed("/sys/devices/system/clocksource/clocksource0/available_clocksource");
    is_invariant =
        __get_cpuid(0x80000007, &registers[0], &registers[1], &registers[2], &registers[3]) &&
        (registers[3] & INVARIANT_BIT) && (!sources || strstr(sources, "tsc"));
    free(sources);
#endif
    return is_invariant && !text_equal(getenv("PERF_CLOCK"), "monotonic");
}
