#!/usr/bin/env bats
# The memory collector.

load helpers

SOURCES=$PROJECT_ROOT/tests/programs/memory
TOTALS='.profiles[0].series | map({(.metric): .total}) | add | [.allocations, .bytes, .peak, .left]'
FUNCTIONS='.profiles[0].functions | INDEX(.name)'

setup_file() {
    export SCENES=$BATS_FILE_TMPDIR/scenes
    cc -fno-builtin -pthread -c "$SOURCES/scenes.c" -o "$SCENES.o"
    cc -pthread "$SCENES.o" -o "$SCENES"
}

setup() {
    common_setup
    commit
    perf init --no-hook >/dev/null 2>&1
}

# measure [OPTION...] -- COMMAND...: leaves the profile in $output.
measure() {
    run_ok perf collect memory --job it --force --json "$@"
}

# added_to TOTALS: allocations, bytes and left, less those of an earlier run.
added_to() {
    json "[($TOTALS), $1] | transpose | map(.[0] - .[1]) | del(.[2])"
}

@test "memory: the totals of the malloc family are exact, with or without stacks" {
    for stacks in sampled none; do
        measure --stacks "$stacks" -- "$SCENES" family
        assert_json "$TOTALS" '[11,1001944,1001837,7]'
    done
    assert_json '.profiles[0].functions | length' 0
    measure -- "$SCENES" refusals
    assert_json "$TOTALS" '[2,310,310,10]'
}

@test "memory: C23's sized frees count, also where the allocator does not pass them to free" {
    cc -x c -shared -fPIC -o libsized.so - <<<'void __libc_free(void *);
        void free_sized(void *block, unsigned long size) { __libc_free(block); }
        void free_aligned_sized(void *block, unsigned long to, unsigned long size) { __libc_free(block); }'
    cc -x c -fno-builtin -o sized - -L. -lsized -Wl,-rpath,"$PWD" <<<'#include <stdlib.h>
        void free_sized(void *, size_t), free_aligned_sized(void *, size_t, size_t);
        int main(void) { free_sized(malloc(100), 100); free_aligned_sized(aligned_alloc(64, 128), 64, 128); }'
    measure -- ./sized
    assert_json "$TOTALS" '[2,228,128,0]'
}

@test "memory: bytes against size get a growth class, and the tree is that of the largest size" {
    measure --size 1000,2000,4000,8000,16000,32000 -- "$SCENES" list '$size'
    assert_json '.profiles[0].series[0] | [.metric, .unit, .min, .class]' '["bytes","B",16000,"linear"]'
    assert_json "$FUNCTIONS | .list | [.calls, .total]" '[32000,512000]'
}

@test "memory: new and delete count the size that was asked for, once, and still throw" {
    c++ -std=c++17 "$SOURCES/operators.cpp" -o operators
    measure -- ./operators
    local idle
    idle=$(json "$TOTALS")
    measure -- ./operators stock
    assert_equal "$(added_to "$idle")" '[8,1254,4]'
    assert_json '.profiles[0].functions[] | select(.name | startswith("shop::stock")).self' 1254
    measure -- ./operators stock refuse
}

@test "memory: new works in a C++ library that a C program loads" {
    c++ -std=c++17 -shared -fPIC -Dmain=start "$SOURCES/operators.cpp" -o library.so
    cc -x c -o host - -ldl <<<'#include <dlfcn.h>
        int main(int argc, char **argv) {
            int (*start)(int, char **) = dlsym(dlopen("./library.so", RTLD_NOW), "_Z5startiPPc");
            return start(argc, argv);
        }'
    measure -- ./host
    local idle
    idle=$(json "$TOTALS")
    measure -- ./host stock
    assert_equal "$(added_to "$idle")" '[8,1254,4]'
    measure -- ./host stock refuse
}

@test "memory: threads and children are counted" {
    measure -- "$SCENES" threads 0
    local idle
    idle=$(json "$TOTALS")
    measure -- "$SCENES" threads 50000
    assert_equal "$(added_to "$idle")" '[200000,4800000,0]'
    measure -- "$SCENES" crowd 10000
    assert_equal "$(added_to "$idle")" '[60001,1361000,160000]'

    measure -- "$SCENES" child 100
    assert_json "$TOTALS" '[101,2600,1600,1600]'
    measure -- sh -c '"$0" list 10 | "$0" list 20; exec "$0" list 30' "$SCENES"
    assert_json "$FUNCTIONS | .list | [.calls, .total]" '[60,960]'
    for form in 0 1 2; do
        measure -- "$SCENES" replace "$form"
        assert_json "$TOTALS" '[10,160,160,160]'
    done
    measure -- "$SCENES" replace 3
    assert_output "scenes is not counted"
}

@test "memory: sampled stacks add up to the total, and miss no large block" {
    measure --wrappers xmalloc -- "$SCENES" mixed 200000
    assert_json "$FUNCTIONS | [.main.calls, .main.total, .rare.self, .xmalloc]" '[400001,30000000,10000000,null]'
    assert_json "$FUNCTIONS | [.small.self / 2e6, .large.self / 18e6, .small.calls / 2e5] | all(. > 0.9 and . < 1.1)"
    measure --stacks all -- "$SCENES" mixed 5000
    assert_json "$FUNCTIONS | [.small.total, .large.total, .large.self]" '[50000,450000,0]'
    for view in treemap flame; do
        run_ok perf show "$view" --job it -o picture.svg
        assert_contains "$(<picture.svg)" rare
    done
    measure -- "$SCENES" deep 1000
    assert_json "$FUNCTIONS | [.[\"[deep stack]\", \"small\"].total]" '[10,10]'
}

@test "memory: a static program is an error that says why, however it is started" {
    cc -static -pthread "$SCENES.o" -o fixed
    for command in './fixed list' 'sh -c "./fixed list; true"' 'env ./fixed list' "\$SCENES replace "{0,1,2}" ./fixed"; do
        eval "run ! perf collect memory --force -- $command"
        assert_output "fixed is statically linked" "without -static"
    done
}

@test "memory: a program that brings its own allocator is an error that says why" {
    cc -fsanitize=address -pthread "$SCENES.o" -o checked
    run ! perf collect memory -- ./checked list
    assert_output "checked is built with a sanitizer"
    cc -x c -o own - <<<'void *__libc_malloc(unsigned long);
        void *malloc(unsigned long size) { return __libc_malloc(size); }
        int main(void) { return !malloc(1); }'
    run ! perf collect memory -- ./own
    assert_output "own has its own malloc"
}

@test "memory: check fails 2% more bytes, and passes an unchanged commit" {
    write_config <<<"jobs: {it: {command: 'xargs -a count $SCENES list', collectors: memory}}"
    commit_file count 100000
    commit
    run_ok perf check HEAD~1 HEAD
    commit_file count 102000
    run_status 1 perf check HEAD~1 HEAD --json
    assert_json '.changes[] | select(.metric == "bytes") | [.verdict, .new - .old]' '["regression",32000]'
    assert_json '[.changes[] | select(.functions | length > 0) | .metric]' '["bytes"]'
    assert_json '.changes[] | select(.metric == "peak") | .verdict' regression
}

@test "memory: check suggests wrappers when it blames one" {
    write_file app.c <<'END'
#include <stdlib.h>
void *grab(size_t size) { return malloc(size); }
void parse(size_t size) { grab(size); }
int main(int argc, char **argv) { parse(atoi(argv[1])); return !grab(8); }
END
    cc app.c -o "$TMPDIR/app"
    write_config <<<"jobs: {it: {command: 'xargs -a count $TMPDIR/app', collectors: memory}}"
    commit_file count 1000000
    commit_file count 9000000
    run_status 1 perf check
    assert_output "mostly in grab" "if grab only allocates" "'wrappers:'"
    sed -i 's/memory}/{memory: {wrappers: [grab]}}}/' .perf/config.yml
    run_status 1 perf check HEAD~ HEAD
    assert_output "mostly in parse"
    refute_output wrappers
}
