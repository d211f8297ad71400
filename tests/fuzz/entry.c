/* What libFuzzer calls. One program holds all targets, and PERF_FUZZ_TARGET names the one to run.
 */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz.h"
#include "util/text.h"

// NOLINTBEGIN(readability-identifier-naming)
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const struct fuzz_target *find_target(void)
{
    const char *name = getenv("PERF_FUZZ_TARGET");
    for (const struct fuzz_target *target = fuzz_targets; name && target->name; target++)
        if (text_equal(target->name, name))
            return target;
    puts("set PERF_FUZZ_TARGET to a name in tests/fuzz/targets.def");
    fflush(stdout);
    _Exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const struct fuzz_target *target;
    target = target ? target : find_target();
    target->run(&(struct fuzz_input){target->name, (const char *)bytes, length});
    return 0;
}
// NOLINTEND(readability-identifier-naming)
