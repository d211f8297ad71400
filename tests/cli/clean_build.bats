#!/usr/bin/env bats
# Each commit is measured as its clean build would be.
# shellcheck disable=SC2016 # the variables are perf's and make's

load helpers

setup() {
    common_setup
    export SEEN=$BATS_TEST_TMPDIR/seen
}

# configure BUILD [LINE...]: the job notes what ./main prints.
configure() {
    printf '%s\n' "build: $1" "${@:2}" \
        'jobs: {a: {command: "./main >>$$SEEN", collectors: {time: {runs: 1, warmup: 0}}}}' |
        write_config
}

# write_main EXPRESSION [HEADER]
write_main() {
    printf '#include <stdio.h>\n#include <%s>\nint main(void) { printf("%%d\\n",\n%s\n); }\n' \
        "${2-stdio.h}" "$1" >main.c
}

assert_seen() {
    assert_equal "$(xargs <"$SEEN")" "$1"
}

@test "a changed file that the build does not know of reaches the program" {
    configure make
    write_file Makefile <<<$'CFLAGS = -I. $(shell cat opts)\nmain: main.c'
    write_main $'\n#include "n.tbl"\n+ FROM_HEADER + FROM_FLAGS' a.h
    echo 1 >n.tbl
    echo '#define FROM_HEADER 10' >a.h
    echo -DFROM_FLAGS=100 >opts
    commit_file stray.d ""
    commit_file n.tbl 2
    commit_file a.h '#define FROM_HEADER 20'
    commit_file opts -DFROM_FLAGS=200
    perf collect HEAD~3
    perf collect HEAD~3.. --in-order
    assert_seen "111 112 122 222"
}

@test "a build that hides its failure leaves no older program to measure" {
    configure '"make main; true"'
    write_main 1
    commit
    perf collect
    commit_file main.c 'no C'
    run_status 2 perf collect
    assert_seen 1
}

@test "a new header that hides an older one is used, whatever ccache's settings" {
    export CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime CCACHE_DEPEND=1
    configure 'cc -MD -Ifirst -Isecond -c main.c && cc main.o -o main'
    write_main VALUE a.h
    commit_file second/a.h '#define VALUE 1'
    perf collect
    commit_file first/a.h '#define VALUE 2'
    perf collect
    assert_seen "1 2"
}

@test "a tracked file that the last build changed is put back" {
    configure 'cc main.c -o main && sed -i s/1/2/ main.c'
    write_main 1
    commit
    perf collect
    commit_file README words
    perf collect
    assert_seen "1 1"
}

@test "only what keep names outlives the cleaning" {
    local build='mkdir -p out/deps; for f in out/deps/a out/b c.o d; do echo >>$$f; done'
    configure "$build" 'keep: [./out/deps/, "*.o"]'
    write_script main <<<'for f in out/deps/a out/b c.o d; do wc -l <$f; done'
    commit
    commit
    commit
    perf collect HEAD~2
    perf collect HEAD~ # in the other checkout
    perf collect
    assert_seen "1 1 1 1 1 1 1 1 2 1 2 1"
    configure "$build" 'keep: .'
    perf collect --force
    assert_seen "1 1 1 1 1 1 1 1 2 1 2 1 3 2 3 2"
}

@test "a build that fails on what was kept is tried again without it" {
    configure 'mkdir out' 'keep: out'
    write_script main <<<'echo ran'
    commit
    perf collect
    perf collect --force
    assert_seen "ran ran"
}

@test "keep refuses a path outside the project" {
    configure make 'keep: [../x]'
    run_status 2 perf collect --dry-run
    assert_stderr config.yml:2 keep "inside the project"
}

@test "a submodule is cleaned too" {
    new_repo "$BATS_TEST_TMPDIR/library"
    commit_file version 1
    cd "$REPO"
    git -c protocol.file.allow=always submodule add -q ../library library
    configure 'echo >>library/product; echo >>library/kept' 'keep: library/kept'
    write_script main <<<'wc -l <library/product; wc -l <library/kept'
    commit
    perf collect
    perf collect --force
    assert_seen "1 1 1 2"
}

@test "ccache compiles only what changed, also in the other checkout of a check" {
    configure 'cmake -S . -B out -DCMAKE_C_COMPILER_WORKS=1 -DCMAKE_C_ABI_COMPILED=1 && cmake --build out && cp out/main .'
    write_file CMakeLists.txt <<<$'project(p C)\nadd_compile_options(-g)\nadd_executable(main main.c other.c)'
    write_main 1
    commit_file other.c 'int other;'
    perf collect
    write_main 2
    commit
    ccache --zero-stats
    run perf check --budget 1ms
    assert_equal "$(ccache --print-stats | awk '/^(cache_miss|preprocessed_cache_hit)/ { print $2 }' | xargs)" "1 3"
    assert_equal "$(sort -u "$SEEN" | xargs)" "1 2"
}

@test "a program that is built outside the checkout is the commit's own, and is never paired" {
    local place
    for place in ../out/prog "$TMPDIR/prog"; do
        write_config <<END
build: install -D prog $place
jobs:
  a: {command: $place, collectors: {time: {runs: 1, warmup: 0}}}
  b: {command: "true", collectors: {time: {runs: 3, warmup: 0}}}
  c: {command: $place, collectors: {time: {runs: 1, warmup: 0}}}
END
        write_script prog <<<"echo old >>$TMPDIR/ran" && commit
        run_ok perf collect
        write_script prog <<<"echo new >>$TMPDIR/ran" && commit
        rm -r .git/perf/checkouts "$TMPDIR/ran"
        run_ok perf collect --job b --job c
        assert_contains "$output$stderr" "no pairs, as the build writes prog outside its checkout"
        run_ok perf collect --job a
        assert_equal "$(xargs <"$TMPDIR/ran")" "new new"
        run_status 2 perf check HEAD~ HEAD --job a
        assert_output "the build writes prog outside its checkout"
    done
}
