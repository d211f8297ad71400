#!/usr/bin/env bats
# The parallel collector on OpenMP programs. The scenes spend known amounts of processor time.

load helpers

SOURCE=$PROJECT_ROOT/tests/programs/openmp/scenes.c
UNITS='.profiles[0].parallel | [(.work, .span | . / 4e6 + 0.3 | floor), .tasks]'

setup_file() {
    for compiler in gcc clang; do
        "$compiler" -O2 -g -fopenmp "$SOURCE" -o "$BATS_FILE_TMPDIR/$compiler"
    done
}

setup() {
    common_setup
    commit
    perf init --no-hook >/dev/null 2>&1
}

# record COMPILER SCENE [OPTION...]
record() {
    run_ok perf collect parallel --job it --force --json --runs 1 "${@:3}" -- "$BATS_FILE_TMPDIR/$1" "$2"
}

# expect SCENE '[WORK,SPAN,TASKS]': each phase of a region counts four tasks.
expect() {
    for compiler in gcc clang; do
        record "$compiler" "$1" --threads 4
        assert_json "$UNITS" "$2"
        assert_json '.profiles[0].warnings' '[]'
    done
}

line_of() {
    grep -nF -- "$1" "$SOURCE" | cut -d: -f1
}

@test "openmp: taskwait waits for children, and taskgroup and taskloop for all below" {
    expect taskwait '[3,2,6]'
    expect taskgroup '[3,3,6]'
    expect taskloop '[4,2,7]'
}

@test "openmp: undeferred tasks, and those outside a region, are serial" {
    expect undeferred '[5,3,6]'
    expect final '[3,2,5]'
    expect no-region '[4,4,0]'
}

@test "openmp: barriers part phases, and loops show their parallelism" {
    expect barrier '[4,3,8]'
    expect static '[4,1,4]'
    expect dynamic '[6,1,10]'
}

@test "openmp: the team's size is not the machine's, and tasks have their function and line" {
    for compiler in gcc clang; do
        OMP_NUM_THREADS=1 record "$compiler" trees
        assert_json '.profiles[0].parallel.tasks' $((64 + 126))
        assert_json "any(.profiles[0].parallel.procedures[]; .name == \"tree\" and
            (.file | endswith(\"scenes.c\")) and .line == $(line_of 'task untied'))"
    done
}

@test "openmp: what is not modelled is named with its line" {
    for compiler in gcc clang; do
        record "$compiler" gaps --threads 4
        assert_stderr "scenes.c:$(line_of '/* depend */'): depend is not modelled" \
            "scenes.c:$(line_of '/* critical */'): waiting for a critical section" \
            "scenes.c:$(line_of '/* lock */'): waiting for a lock" \
            "scenes.c:$(line_of '/* inside another */'): this region is inside another" \
            "scenes.c:$(line_of '/* outside OpenMP */'): a thread is started" \
            "ordered is not modelled"
        record "$compiler" exit --threads 4
        assert_stderr "the program exited inside this construct"
    done
    record clang detach --threads 4
    assert_stderr "scenes.c:$(line_of 'detach(event)'): detach is not modelled"
}

@test "openmp: cancel, teams and target are named too" {
    for compiler in clang gcc; do
        OMP_CANCELLATION=true record "$compiler" rare-gaps --threads 4
        assert_stderr "scenes.c:$(line_of '/* cancel */'): cancel is not modelled" \
            "scenes.c:$(line_of '/* teams */'): teams is not modelled"
    done
    assert_stderr "scenes.c:$(line_of '/* target */'): target is not modelled"
}

@test "openmp: what cannot be recorded says what to do" {
    run ! perf collect parallel --job a -- "$BATS_FILE_TMPDIR/gcc" detach
    assert_output "build the program with clang"
    run ! perf collect parallel --job b --libomp absent.so -- "$BATS_FILE_TMPDIR/gcc" trees
    assert_output "install libomp-dev"
    gcc -static -fopenmp "$SOURCE" -o static 2>/dev/null
    run ! perf collect parallel --job c -- "$PWD/static" trees
    assert_output "without -static"
}

@test "openmp: without debug information, what is not modelled is named by its function" {
    objcopy --strip-debug "$BATS_FILE_TMPDIR/gcc" "$BATS_FILE_TMPDIR/bare"
    record bare gaps --threads 4
    assert_stderr "has no debug information" "in gaps: depend is not modelled"
}

@test "openmp: a program keeps its own libomp, also below one of gcc's, and a plug-in gets the system's" {
    local source=${SOURCE%/*}/which_library.c libomp
    libomp=$(ldd "$BATS_FILE_TMPDIR/clang" | awk '/libomp/ { print $3 }')
    mkdir own && cp "$libomp" own/
    clang -g -fopenmp -Wl,-rpath,"$PWD/own" "$source" -o with_own
    gcc -g -fopenmp "$source" -o with_gomp
    gcc -g -fopenmp -shared -fPIC "$source" -o plug_in.so
    gcc -x c -o host - <<<'#include <dlfcn.h>
        int main(int count, char **words) {
            return ((int (*)(int, char **))dlsym(dlopen("./plug_in.so", RTLD_NOW), "main"))(count, words);
        }'
    for command in "./with_own /own/" "./with_gomp '' ./with_own /own/" "./host libomp"; do
        run_ok perf collect parallel --job it --force --json --runs 1 --threads 4 -- sh -c "$command"
        assert_json '.profiles[0].parallel.tasks > 0' true
    done
    run_ok perf collect parallel --job it --force --runs 1 --threads 4 --libomp "$libomp" -- ./with_own "$(realpath "$libomp")"
}
