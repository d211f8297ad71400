#!/usr/bin/env bats
# The complexity collector's clocks: instructions, and time on a busy machine.

# shellcheck disable=SC2016 # the dollar signs are for the config
load helpers
load traced

setup() {
    setup_traced
}

# configure_counted BUILD ARGUMENTS OPTIONS [MORE OF THE JOB]
configure_counted() {
    [ "$(uname -m)" = x86_64 ] || skip "the clock of instructions needs x86-64"
    cp "$PROGRAMS"/* .
    write_config <<<"
        build: $1 -pthread -o program counted.c
        jobs:
          program:
            command: ./program $2
            collectors: {complexity: {clock: instructions, $3}}
            ${4-}"
    commit
}

# Every call of walk has one count, which is that of 10,000 turns.
assert_walks() {
    assert_json "$(series walk instructions) | [.count, .unit]" "[$1,\"count\"]"
    assert_json "$(series walk instructions) | .max - .min < 10 and .min >= 30000 and .max < 40020"
}

@test "clock: calls are counted in instructions, under both compilers and in a static program" {
    for build in 'gcc -O2' 'clang -O1' 'gcc -O2 -static'; do
        configure_counted "$build" 'walk 10000' 'functions: [walk]'
        trace
        assert_walks 7
        assert_json '.profiles[0].method' instructions
    done
}

@test "clock: time keeps its key, and has no method" {
    configure 'gcc -O2 tree.c' 'functions: [walk], clock: time'
    trace
    assert_samples walk=3
    assert_json '.profiles[0].method' null
}

@test "clock: each thread has a count of its own, and too many threads are refused" {
    configure_counted 'gcc -O2' 'threads 4' 'functions: [walk]'
    trace
    assert_walks 200
    configure_counted 'gcc -O2' 'threads 80' 'functions: [walk]'
    run_status 2 perf collect
    assert_stderr 'over 63' 'clock: time'
}

@test "clock: a library counts, and may be closed" {
    configure_counted 'gcc -O2 -shared -fPIC -o library.so counted.c && gcc -O2 -DLOADS' \
        'load 10000' 'functions: [walk]'
    trace
    assert_json '[.profiles[0].functions[].calls] | add' 6
    assert_json '[.profiles[0].series[] | .min >= 30000 and .max < 40020] | unique' '[true]'
}

@test "clock: a caller is not charged for its callees' hooks" {
    for compiler in gcc clang; do
        configure_counted "$compiler -O2" 'chatter 10000' 'functions: [chatter, tiny]'
        trace
        # A call, a step, a comparison and a branch for each turn.
        assert_json "$(totals chatter).self < 40020"
        assert_json "$(series tiny instructions).max <= 5"
    done
}

@test "clock: the libraries' model is on the clock" {
    configure_counted 'gcc -O2' 'scan 64000' 'functions: [scan]'
    trace
    assert_json "$(series scan instructions) | .max - .min" $(((64000 - 1000) / 8))
}

@test "clock: a count that does not repeat is not called exact" {
    local sizes='matrix: {size: {from: 1000, to: 8000, times: 2}}'
    configure_counted 'gcc -O2' 'unsteady $size' 'functions: [walk]' "$sizes"
    trace
    assert_json '.profiles[0].warnings | any(test("walk.*differs from run to run"))'
    configure_counted 'gcc -O2' 'walk $size' 'functions: [walk]' "$sizes"
    trace
    assert_json '.profiles[0].warnings // []' '[]'
}

@test "clock: instructions need a build that the shims reach" {
    [ "$(uname -m)" = x86_64 ] || skip "the clock of instructions needs x86-64"
    instrument gcc -O2 tree.c
    run_status 2 perf collect complexity --clock instructions -- ./program
    assert_stderr "needs a job with a build"
    write_config <<<'
        build: "true"
        jobs: {program: {command: ./program, collectors: {complexity: {clock: instructions}}}}'
    git add -f program
    commit
    run_status 2 perf collect
    assert_stderr "escaped the compiler shims"
}

@test "time: waiting for a core is charged to no call" {
    instrument gcc -O2 waits.c
    trace -- ./program crowd
    # With five rivals on its core, the run lasts six times its CPU time.
    assert_json "$(totals main).total < 2 * $(<cpu_ns)"
    assert_json "$(totals heavy).self > $(totals main).total / 2"
    # Nor is it taken for the cost of hooks.
    trace --functions heavy -- ./program crowd
    refute_contains "$output$stderr" "cost more than"
}

@test "time: one stalled call does not stand for the calls that were only counted" {
    cp "$PROGRAMS"/* .
    # One call in 31 is timed, so the stall of 10 ms hits a timed one at one of these sizes.
    write_config <<<"
        build: gcc -O2 -o program waits.c
        jobs:
          program:
            command: ./program stall \$size
            matrix: {size: [$(seq -s , 31)]}
            collectors: {complexity: {runs: 1}}"
    commit
    trace
    assert_json "$(series tiny total).max | . >= 10e6 and . < 200e6"
}

assert_no_shares() {
    assert_json '.profiles[0].tree_distorted' true
    for view in summary table tree 'tree --callers tiny' 'tree --root chatter'; do
        # shellcheck disable=SC2086
        run_ok perf show HEAD $view
        assert_output 'perf show lines' chatter
        assert_equal "$(grep -c '[0-9]%' <<<"$output")" 0
    done
    for view in treemap flame; do
        run_ok perf show HEAD "$view" -o -
        assert_output distorted '"isDistorted":true' chatter
        assert_equal "$(grep -cE '[>(][0-9]+\.[0-9]%[<)]' <<<"$output")" 0
    done
}

@test "a tree that the hooks have made shows no share, in either clock" {
    configure_counted 'gcc -O2' 'chatter 100000' ''
    trace
    assert_no_shares
    sed -i 's/clock: instructions/clock: time, every: 1/' .perf/config.yml
    commit
    trace
    assert_no_shares
}

@test "a tree of long calls keeps its shares" {
    configure_counted 'gcc -O2' 'walk 10000' ''
    trace
    assert_json '.profiles[0].tree_distorted' false
    run_ok perf show HEAD tree
    assert_output 100.0%
}

@test "a distorted tree names no culprit, and a sound one does" {
    for scene in walk chatter; do
        configure_counted 'gcc -O2' "$scene 10000" 'functions: [main, walk, chatter, tiny]'
        trace
        sed -i 's/strtol(argv\[2\]/4 * &/' counted.c
        commit
        trace
        run_status 1 perf check --json
        assert_json '[.changes[].functions[].name] | unique | join(" ")' "${scene#chatter}"
    done
}
