#include "instrument/counting.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/self.h"

#define RUNTIME "libperf-counts"

bool counting_is_available(void)
{
#ifdef __x86_64__
    return true;
#else
    return false;
#endif
}

void counting_describe_build(struct special_build *build, enum rewrite_mode mode)
{
    build->assembly_step = "perf-assembler";
    build->assembly_mode = mode == REWRITE_CLOCK ? REWRITE_CLOCK_MODE : REWRITE_BLOCKS_MODE;
    strlist_add(&build->runtimes, RUNTIME);
    strlist_add(&build->static_link_flags, "-Wl,--wrap=pthread_create,--wrap=clock_gettime");
    /*
     * Only comments tell clang's inline assembly from its own. With -g1 it names functions without
     * their scopes, and -fdebug-info-for-profiling, which mends that, changes what it inlines.
     * GNU's assembler refuses the DWARF 5 that it writes after link-time optimisation.
     */
    strlist_add_array(
        &build->clang_flags,
        (const char *const[]){"-fno-integrated-as", "-fverbose-asm", "-gdwarf-4", NULL});
    /* Line tables with inlining are all that is needed, and they change no code. */
    strlist_add_array(&build->overriding_flags, (const char *const[]){"-g1", "-fident", NULL});
    /* With -g1, gcc leaves out the scopes that tell lambdas and local classes apart. */
    strlist_add_array(
        &build->gcc_cxx_flags,
        (const char *const[]){"-g2", "-fno-var-tracking", "-gno-statement-frontiers", NULL});
    if (mode == REWRITE_BLOCKS)
        strlist_add(&build->flags, "-DPERF_COUNTING");
    else /* The clock sums a total in each module, so none may be unloaded. */
        strlist_add(&build->link_flags, "-Wl,-z,nodelete");
}

int counting_prepare_run(struct supervised_command *command, const char *scratch)
{
    char *runtime = NULL;
    if (self_find_preload(&runtime, RUNTIME ".so", scratch) < 0)
        return ERROR_FAILED;
    supervised_command_preload(command, runtime);
    /* Code that hashes or aligns an address would otherwise count differently in each run. */
    command->has_fixed_addresses = true;
    free(runtime);
    return 0;
}
