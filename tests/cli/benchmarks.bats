#!/usr/bin/env bats
# The benchmarks collector, on suites that are compiled by the project's own build.

load helpers

SOURCES=$PROJECT_ROOT/tests/programs/benchmarks
COUNTS='.profiles[0].series | map(select(.metric == "instructions")) | INDEX(.name)'
WORSE='[.changes[] | select(.verdict == "regression" and .metric == "instructions") | [.name, .size]]'

setup() {
    common_setup
    [ "$(uname -m)" = x86_64 ] || skip "the compiler source needs x86-64"
    export CCACHE_DIR=$BATS_FILE_TMPDIR/ccache
    cp "$SOURCES"/work.* .
}

# start BUILD [COMMAND]
start() {
    write_config <<END
build: $1
jobs:
  micro:
    command: ${2:-./bench}
    collectors: {benchmarks: {budget: 1ms}}
    check: {budget: 1ms}
    pairs: false
END
    commit Start
    perf init --no-hook >/dev/null 2>&1
}

start_google() {
    cp "$SOURCES/google.cpp" .
    start 'c++ -O2 -c google.cpp && c++ -O2 -c work.cpp && c++ *.o -lbenchmark -pthread -o bench' "$@"
}

change() {
    sed -i "$1" work.cpp
    commit
}

@test "benchmarks: every kind of Google Benchmark loop counts one iteration, and nothing around it" {
    start_google
    run_ok perf collect --json
    assert_json "$COUNTS | length" 8
    assert_json "$COUNTS"' | .plain.max as $plain | del(.sized, .random_data) |
        $plain > 3000 and $plain < 9000 and all(.[]; .min == .max and (.max / $plain - 1 | fabs) < 0.005)'
    assert_json "$COUNTS | .sized.class" linear
    assert_json '[.profiles[0].series[] | select(.metric == "wall") | .name] | sort' \
        "$(json "$COUNTS | keys")"
    assert_json '.profiles[0].warnings' '[]'
    run_ok perf show lines --series sized --json
    assert_json '.profiles[0].lines | max_by(.cost) | [.file, .function, .class]' '["work.cpp","sum(long)","linear"]'
    local costed
    costed=$(json '.profiles[0].lines')
    perf export >"$TMPDIR/all.json"
    run_ok perf show "$TMPDIR/all.json" lines --series sized --json
    assert_json '.profiles[0].lines' "$costed"
    change 's/return sum(1000)/return sum(100)/; s/16 ? 16 : /16 ? 16 : 2 * /'
    run_ok perf collect
    run_ok perf site
    run_ok grep -o 'Why [a-z_]* changed' "perf-site/commits/$(git rev-parse HEAD)/index.html"
    assert_matches "${lines[*]}" '^Why sized changed( Why [a-z_]+ changed){2}$'
}

@test "benchmarks: one small case is blamed, explained and bisected, and no other" {
    start_google 'cd . && ./bench --benchmark_filter="plain|paused|sized|random"'
    change 's/sum(50000)/sum(90000 + std::rand() % 2)/'
    change 's/16 ? 16/16 ? 18/'
    sed -i 's/Range(16, 512)/Range(16, 256)/' google.cpp
    commit
    run_status 1 perf check HEAD~3 HEAD --json
    assert_json "$WORSE" '[["sized",16]]'
    assert_json '.causes[0] | [.name, .function, .origin.file, .origin.line]' '["sized","sum(long)","work.cpp",20]'
    assert_json 'any(.changes[]; .metric == "wall" and .name == "sized")'
    assert_json '[.jobs[] | [.state, .reason]]' '[["gone","only the old side has sized at n = 512"]]'
    run_ok perf why HEAD~2 HEAD~ --json
    assert_json '.causes[0].origin.line' 20
    run_ok perf bisect HEAD~3 HEAD --json
    assert_json .commit "$(git rev-parse HEAD~)"
}

@test "benchmarks: check and why take the stored pairs, and a limit has a case timed" {
    start_google './bench "--benchmark_filter=plain|sized"'
    sed -i -e '/pairs: false/d' -e "s|^build: |&echo >>$TMPDIR/builds; |" .perf/config.yml
    commit
    change 's/return sum(1000)/return sum(300)/'
    run_ok perf collect HEAD~2..
    rm -r "$TMPDIR/builds" .git/perf/checkouts
    run_ok perf check HEAD~ HEAD --json
    assert_json '[.changes[] | select(.verdict != "unchanged") | [.name, .metric, .verdict]]' \
        '[["plain","instructions","improvement"]]'
    run_ok perf why --json
    assert_json '.causes[0] | [.name, .function, .origin.file]' '["plain","sum(long)","work.cpp"]'
    [ ! -e "$TMPDIR/builds" ]

    sed -i 's/check: {/&rules: [{name: plain, metric: wall, max: 1ns}], /' .perf/config.yml
    run_status 1 perf check HEAD~ HEAD --force --json
    assert_json '[.changes[] | select(.breach) | [.name, .metric]]' '[["plain","wall"]]'
}

@test "benchmarks: a case that waits is timed though its count is the same, and one that errs fails" {
    sed -i -e '1a#include <unistd.h>' -e 's/return sum(1000)/return usleep(200) + sum(1000)/' work.cpp
    start_google './bench "--benchmark_filter=plain|sized/16" --benchmark_min_time=0.001'
    sed -i '/check:/d' .perf/config.yml
    commit
    change 's/usleep(200)/usleep(30000)/'
    run_status 1 perf check HEAD~ HEAD --json
    assert_json '[.changes[] | select(.verdict == "regression") | [.name, .metric]] | first' '["plain","wall"]'
    assert_json "$WORSE" '[]'
    change 's/return false/return true/'
    run_status 2 perf check HEAD~ HEAD
    assert_output "'sized/16' failed" "it broke"
}

@test "benchmarks: Catch2's cases are counted, the hidden ones too, and those after one that throws" {
    cp "$SOURCES/catch2.cpp" .
    c++ -x c++ -c -o "$TMPDIR/main.o" -DCATCH_CONFIG_MAIN -DCATCH_CONFIG_ENABLE_BENCHMARKING \
        - <<<'#include <catch2/catch.hpp>'
    start "c++ -O1 -c catch2.cpp && c++ -O2 -c work.cpp && c++ *.o $TMPDIR/main.o -o bench" 'cd . && A=1 ./bench 2>&1'
    run_ok perf collect --json
    assert_json "$COUNTS | keys" '["Sizes/sum","Sums, [plain]/plain","Sums, [plain]/prepared"]'
    assert_json "$COUNTS"' | .["Sizes/sum"].class == "linear" and
        (del(.["Sizes/sum"]) | all(.[]; .min == .max and .max > 3000 and .max < 9000))'
    assert_json '.profiles[0].failed_cases' '["Errors/throws"]'
    sed -i 's/bench 2>&1/bench Sizes --benchmark-samples 5 "--reporter=console"/' .perf/config.yml
    run_ok perf collect --force --json
    assert_json "$COUNTS | keys" '["Sizes/sum"]'
}

@test "benchmarks: without a build the cases are timed, and another program is refused" {
    commit
    c++ "$SOURCES/google.cpp" work.cpp -lbenchmark -pthread -o "$TMPDIR/bench"
    run_ok perf collect benchmarks --runs 1 --json -- "$TMPDIR/bench" --benchmark_filter=plain
    assert_json '[.profiles[0].series[] | [.name, .metric]]' '[["plain","wall"],["plain","cpu"]]'
    run_status 2 perf collect benchmarks -- true
    assert_stderr "is not that of Google Benchmark or Catch2"
}
