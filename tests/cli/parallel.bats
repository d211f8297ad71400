#!/usr/bin/env bats
# perf_parallel.h, and the parallel collector on programs that use it.

load helpers

SOURCE=$PROJECT_ROOT/tests/programs/parallel/scenes.c
STRICT=(-D_POSIX_C_SOURCE=200809L -I"$PROJECT_ROOT/include" -pthread -Werror -Wall -Wextra -Wpedantic
    -Wconversion -Wshadow -Wundef -Wcast-qual)
GRAPH='.profiles[0].parallel'

setup_file() {
    export SCENES=$BATS_FILE_TMPDIR/scenes
    cc -std=c99 "${STRICT[@]}" -Wmissing-prototypes "$SOURCE" -o "$SCENES"
}

setup() {
    common_setup
    commit
    perf init --no-hook >/dev/null 2>&1
}

# record ARGUMENT...: leaves the profile of one run in $output.
record() {
    run_ok perf collect parallel --job it --force --json --runs 1 -- "$@"
}

refuse() {
    run_status 2 perf collect parallel --job it --force --runs 1 -- "$@"
}

assert_results() {
    OMP_NUM_THREADS=$2 run_ok "$1" results 12
    assert_equal "$output" $'1520 2016 144 -7\nsaid 12'
}

@test "parallel: one source gives the same results in sequence and under OpenMP, in C and C++" {
    assert_results "$SCENES" 1
    cc -U__ELF__ "${STRICT[@]}" "$SOURCE" -o unhooked
    assert_results ./unhooked 1
    for compiler in 'gcc -std=c11' 'clang -std=c99' 'g++ -x c++ -std=c++11'; do
        # shellcheck disable=SC2086
        $compiler -fopenmp "${STRICT[@]}" "$SOURCE" -o team
        assert_results ./team 1
        assert_results ./team 3
        OMP_NUM_THREADS=2 run_ok ./team meet
        record ./team fibonacci 10
        assert_json "$GRAPH | [.tasks, .depth]" '[177,10]'
    done
}

@test "parallel: files share procedures and waits, also in a program that is not position-independent" {
    write_file common.h <<<'#include <perf_parallel.h>
        struct Wide { _Alignas(128) int *out; int value; };
        void Store(struct Wide *);
        void start(int *out);'
    write_file a.c <<<'#include "common.h"
        int main(void) { int out = 0; start(&out); Wait(); return out != 5; }'
    write_file b.c <<<'#include "common.h"
        parallel(Store, Wide) { *P_(out) = (size_t)&P_(out) % 128 ? 0 : P_(value); }
        void start(int *out) { PCall(Store, &(struct Wide){out, 5}); }'
    cc -O2 -fopenmp -fno-pie -no-pie -I"$PROJECT_ROOT/include" a.c b.c -o both
    run_ok ./both
    record ./both
    assert_json "$GRAPH.tasks" 1
}

@test "parallel: sleeping activations give their work, and side by side a shorter span" {
    record "$SCENES" sleep 5
    assert_json "$GRAPH | .tasks == 12 and .work >= 59e6 and .span >= 4.9e6 and .span < .work"
}

@test "parallel: a graph that differs between runs gets a warning" {
    write_script growing <<'END'
echo >>runs
exec "$1" fibonacci "$(wc -l <runs)"
END
    run_ok perf collect parallel --job same --runs 2 -- "$SCENES" fibonacci 3
    [[ $output != *differs* ]]
    run_ok perf collect parallel --job other --runs 2 -- ./growing "$SCENES"
    assert_output "the graph differs from run to run"
}

@test "parallel: other programs' turns on the processor are no work" {
    write_script crowded <<'END'
#!/bin/bash
taskset -pc "$(awk '$1 == "Cpus_allowed_list:" { print $2 + 0 }' /proc/self/status)" $$
for _ in 1 2 3 4 5 6 7; do
    PERF_PARALLEL_EVENTS='' "$SCENES" spin 30 &
done
"$SCENES" spin 30
wait
END
    run_ok perf collect parallel --job it --json --runs 1 --warmup 0 -- ./crowded
    assert_json "$GRAPH.procedures[] | select(.name == \"Spin\").work | . > 25e6 and . < 90e6"
}

@test "parallel: each size gives samples, and the largest the graph" {
    run_ok perf collect parallel --job it --json --runs 2 --size 4,10,6 -- "$SCENES" fibonacci '$size'
    assert_json '.profiles[0].series[] | select(.name == "it" and .metric == "span").count' 6
    assert_json "$GRAPH.tasks" 177
}

@test "parallel: memory operations are counted, and a late read or second free is survived" {
    record "$SCENES" memory 10
    assert_json "$GRAPH.traffic | [.allocated, .written, .read]" '[2080,32,24]'
    refute_contains "$stderr" "PFree names"
    record "$SCENES" memory 9
    assert_stderr "scenes.c:" "PFree names 9 x 8 bytes of a block that has 10 x 8"
}

@test "parallel: other threads and processes are left out, and it says so" {
    record "$SCENES" others 10
    assert_json "$GRAPH.tasks" 176
    assert_stderr "only one thread is recorded"
    record sh -c "$SCENES fibonacci 3; $SCENES fibonacci 10; $SCENES fibonacci 2"
    assert_json "$GRAPH.tasks" 177
    assert_stderr "several processes were recorded"
}

@test "parallel: a run that cannot give a graph says why" {
    refuse true
    assert_stderr "recorded nothing" "perf_parallel.h"
    refuse "$SCENES" quit 1
    assert_stderr "stops before the program's end"
    refuse "$SCENES" quit 2
    assert_stderr "killed by signal 6"
    refuse "$SCENES" ordinary
    assert_stderr "scenes.c:$(grep -n 'PCall(ordinary' "$SOURCE" | cut -d: -f1): PCall names an ordinary"
    record "$SCENES" quit 0
    assert_stderr "exited inside an activation"
}

@test "parallel: a program past the limit of vertices is stopped" {
    refuse "$SCENES" fibonacci 90
    assert_stderr "limit of 50 million vertices"
}
