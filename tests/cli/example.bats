#!/usr/bin/env bats
# The example project that the demo measures.

load helpers

assert_sorts_work() {
    local binary size
    run_ok make CFLAGS='-std=c11 -Wall -Wextra -Werror'
    for binary in quick merge heap; do
        for size in 1 2 3 500; do
            run_ok "bin/$binary" "$size"
        done
    done
}

copy_example() {
    cp -r "$PROJECT_ROOT/.perun-example/." .
    rm -rf bin README.md
}

@test "example: every commit of the demo builds and sorts" {
    copy_example
    assert_sorts_work
    for patch in history/*.patch; do
        git apply "$patch"
        assert_sorts_work
    done
}

@test "example: the driver notices a wrong result" {
    copy_example
    for body in '' 'while (count--) lines[count] = lines[0];'; do
        write_file sorts/heap.c <<<"#include \"sort.h\"
            void sort_lines(const char **lines, size_t count) { $body }"
        run_ok make -B bin/heap
        run_status 1 bin/heap 100
        assert_stderr "not the sorted log"
    done
}
