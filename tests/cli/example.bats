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

# bats test_tags=plain-only
@test "example: every commit of the demo builds and sorts" {
    copy_example
    assert_sorts_work
    for patch in history/*.patch; do
        git apply "$patch"
        assert_sorts_work
    done
}

# bats test_tags=plain-only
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

# bats test_tags=plain-only
@test "example: the structures build without perf, and pass their own checks" {
    copy_example
    local flags='-Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all'
    run_ok make structures CFLAGS="-std=c11 $flags" CXXFLAGS="-std=c++17 $flags"
    for size in 1 2 3 500; do
        for binary in list stack rbtree flatset; do
            run_ok "bin/$binary" "$size"
        done
        run_ok bin/skiplist "$size" 32 50
        run_ok bin/skiplist "$size" 1 10
    done
    run_status 1 bin/skiplist 10 33 50
    assert_stderr "'33' is not a number from 1 to 32"
}

# bats test_tags=plain-only
@test "example: the driver notices a tree that is out of balance" {
    copy_example
    sed -i '/^    rebalance(tree, node);/d' structures/rbtree.c
    run_ok make bin/rbtree CFLAGS=-O0
    run_status 1 bin/rbtree 100
    assert_stderr "red node is misplaced"
}

@test "example: each operation of the structures gets sizes, a class and a panel" {
    copy_example
    commit
    run_ok perf init --no-hook
    run_ok perf collect complexity
    run_ok perf show --json
    local timed='[.profiles[].series[] | select((.metric == "wall" or .metric == "instructions") and .class) | .name]'
    assert_json "$timed | length" 9
    assert_json '.profiles[].series[] | select(.metric == "calls") | .class' linear
    assert_json '.profiles[].series[] | select(.metric == "instructions") | .class' linear
    mapfile -t names < <(json "${timed}[]")
    run_ok perf show HEAD scatter -o -
    assert_output "${names[@]}"
}

@test "example: the heat equation gives the exact value however it is split, and a graph" {
    copy_example
    commit
    run_ok perf init --no-hook
    run_ok make bin/heat CPPFLAGS="-I$PROJECT_ROOT/include" CFLAGS='-O1 -std=c11 -Wall -Wextra -Werror'
    # After n steps the middle holds 1000 C(2n, n) / 4^n.
    for split in '2 1' '3 7' '4 5000'; do
        # shellcheck disable=SC2086
        OMP_NUM_THREADS=2 run_ok bin/heat 1001 4 $split
        assert_equal "$output" 273.437500
    done
    run_ok perf collect parallel --job one --runs 1 --json -- bin/heat 902 5 3 100
    assert_json '.profiles[0].parallel | [.tasks, .depth]' '[65,3]'
}
