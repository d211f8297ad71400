#include "collectors/instructions/hardware.h"

#include <errno.h>
#include <stdlib.h>

#include "util/file.h"
#include "util/runner/counter.h"

/* Tests on machines without counters put the number of a software event here. */
static const char TEST_SETTING[] = "PERF_TEST_SOFTWARE_EVENT";

static struct counter_event choose_event(void)
{
    const char *number = getenv(TEST_SETTING);
    return number ? (struct counter_event){PERF_TYPE_SOFTWARE, strtoull(number, NULL, 10)}
                  : (struct counter_event){PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS};
}

const char *hardware_method(void)
{
    return getenv(TEST_SETTING) ? "software-event" : "hardware";
}

int hardware_refusal(void)
{
    int fd = counter_open(choose_event(), true);
    const int refusal = fd < 0 ? errno : 0;
    file_close(&fd);
    return refusal;
}

bool hardware_is_reliable(void)
{
    /* With two kinds of core, the counter stops whenever the program moves to the other kind. */
    if (!getenv(TEST_SETTING) && file_exists("/sys/bus/event_source/devices/cpu_atom"))
        return false;
    /* Some hypervisors offer a counter that stays at zero. */
    int fd = counter_open(choose_event(), false);
    const bool counts = fd >= 0 && counter_read(fd) > 0;
    file_close(&fd);
    return counts;
}

int hardware_count(double *count, struct collection *collection, const struct collector_run *run)
{
    const struct counter_event event = choose_event();
    struct supervised_result result;
    run->command->counter = &event;
    const int status = collection_execute(&result, collection, run);
    run->command->counter = NULL;
    *count = (double)result.count;
    if (!status && result.end == SUPERVISED_OK && !result.count)
        outcome_set(&collection->failure, OUTCOME_FAILED,
                    "the hardware counter missed some or all of the run (stop other profilers, or "
                    "set source: valgrind)",
                    NULL);
    supervised_result_free(&result);
    return status;
}
