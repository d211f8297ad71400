#!/usr/bin/env bats
# The complexity collector pairs each entry with its own exit, however control leaves a function.

load helpers
load traced

setup_file() {
    REPO=$BATS_FILE_TMPDIR instrument gcc -O2 -fno-inline scenes.c
}

setup() {
    setup_traced
    cp "$BATS_FILE_TMPDIR/program" .
}

play() {
    trace --functions 'on_*' -- ./program "$1"
}

# A function that was left early is not charged with the rest that follows.
assert_left_in_time() {
    assert_json '[.profiles[0].series[] | select(.name | test("on_(outer|inner)")).min] | all(. < 6e6)'
    assert_json '[.profiles[0].series[] | select(.name | test("on_(attempt|after)")) |
        .count == 3 and .min > 18e6]' '[true,true]'
}

readonly OUTER=on_attempt/on_outer INNER=on_attempt/on_outer/on_inner

# assert_attempts [PATH=CALLS...]: the tree of three whole attempts, and these paths besides.
assert_attempts() {
    assert_tree on_step=5 on_attempt=3 "$OUTER=3" "$INNER=3" "$INNER/on_step=3" \
        on_attempt/on_after=3 "$@"
    assert_left_in_time
}

# The tree of a run that ends inside its first attempt, and these paths besides.
assert_cut_short() {
    assert_tree on_step=5 on_attempt=1 "$OUTER=1" "$INNER=1" "$INNER/on_step=1" "$@"
}

assert_survives() {
    run_status 2 perf collect complexity --functions 'on_*' -- ./program "$1"
    run --separate-stderr perf show --json
    assert_json '.profiles[0].outcome' signal
    assert_cut_short
    assert_json "$(series on_step).count" 6
    assert_contains "$(json '.profiles[0].reason')" "$2"
}

@test "recursion gives a sample for the outermost call, or for each that states its size" {
    instrument gcc -O2 recursion.c
    trace --functions '*' -- ./program 10
    assert_calls main=1 plain=20 sized=20 ping=20 pong=18
    assert_samples main=1 plain=2 sized=20 ping=2 pong=2
    assert_json '[.profiles[0].series[].min] | min > 1.8e6'
    # Each moment counts once.
    assert_json "$(totals plain).total + $(totals sized).total + $(totals ping).total <=
        1.01 * $(totals main).total"
}

@test "deep recursion is counted exactly" {
    instrument gcc -O2 recursion.c
    trace --functions plain -- ./program 20000
    assert_calls plain=40000
    assert_samples plain=2
    assert_json "$(series plain).min > 1e6"
}

@test "each thread has its own stack" {
    play threads
    assert_tree on_thread=8 on_thread/on_step=80000
    assert_json "$(series on_thread).count" 8
}

@test "a forked child adds its own calls, and none of its parent's" {
    play fork
    assert_tree on_step=5 on_child=1 on_child/on_step=7
    assert_samples on_step=12 on_child=1
}

@test "calls before and after an exec are kept" {
    play exec
    assert_cut_short on_child=1 on_child/on_step=7
    assert_json "$(series on_step).count" 13
}

@test "longjmp ends the calls that it skips" {
    play longjmp
    assert_attempts
    instrument clang -O0 scenes.c
    play longjmp
    assert_attempts
}

@test "an exception ends the calls that it unwinds" {
    for compiler in g++ clang++; do
        instrument "$compiler" -O2 -fno-inline exceptions.cpp
        trace --functions 'on_*' -- ./program
        output=${output//()/}
        assert_tree on_attempt=3 "$OUTER=3" "$INNER=3" on_attempt/on_after=3
        assert_left_in_time
    done
}

@test "skipped calls that were inlined give no wrong sample" {
    instrument gcc -O2 scenes.c
    play longjmp
    assert_calls on_step=8 on_attempt=3 on_outer=3 on_inner=3 on_after=3
    [[ $(uname -m) != x86_64 ]] || assert_attempts
    assert_left_in_time
    instrument clang++ -O2 exceptions.cpp
    trace --functions 'on_*' -- ./program
    assert_left_in_time
}

@test "a signal handler is a call from where it interrupts, on either stack" {
    for scene in signal signal-stack; do
        play "$scene"
        assert_attempts "$INNER/on_signal=3" "$INNER/on_signal/on_step=3"
    done
}

@test "a signal handler may jump out" {
    play signal-jump
    assert_attempts "$INNER/on_signal=3"
}

@test "signals that interrupt the hooks leave all counts exact" {
    trace --functions 'on_*' -- sh -c './program storm >counts'
    read -r ticks alarms <counts
    assert_json "$(totals on_tick).calls" "$ticks"
    assert_json "[$(totals on_alarm).calls] | add // 0" "$alarms"
    assert_json '.profiles[0].paths | map(select(.name == "on_tick").parent)' '[null]'
}

@test "exit from deep inside keeps the calls that were open" {
    play exit
    assert_cut_short
    assert_json "$(series on_step).count" 6
    assert_json '.profiles[0].paths | all(.self >= 0 and .self <= .total and .total < 60e9)'
}

@test "a crash keeps the samples so far, and marks the run" {
    ulimit -c 0
    assert_survives crash 'signal 11'
}

@test "SIGKILL keeps the samples so far, and marks the run" {
    assert_survives kill 'signal 9'
}

@test "the program's output, exit code and errno are unchanged" {
    write_script observe <<<'./program observe >"$1" 2>&1 3>&- 4>&-; echo "exit $?" >>"$1"'
    ./observe alone </dev/null
    trace --functions 'on_*' -- ./observe measured
    assert_calls on_failure=100000
    assert_equal "$(<measured)" "$(<alone)"
    assert_contains "$(<measured)" "kept 100000 times" "a complaint" "exit 42"
}
