load helpers

COUNT='.profiles[0].series[0].median'
SPIN='.profiles[0].functions[] | select(.name == "spin")'
# Software events stand in for the hardware's.
TASK_CLOCK=1 PAGE_FAULTS=2 NEVER=9

setup() {
    common_setup
    cp "$PROJECT_ROOT/tests/programs/instructions/work.c" .
    commit_file .gitignore work
    perf init --no-hook >/dev/null 2>&1
}

need_valgrind() {
    command -v valgrind >/dev/null || skip "valgrind is not installed"
}

need_events() {
    run env PERF_TEST_SOFTWARE_EVENT=$TASK_CLOCK perf collect instructions --source hardware --job probe -- true
    [[ $output != *"cannot be opened"* ]] || skip "perf_event_open is not allowed"
}

# count SOURCE COMMAND...: leaves the profile in $output.
count() {
    run_ok perf collect instructions --source "$1" --job it -- "${@:2}"
    run_ok perf show --json --job it
}

@test "valgrind counts threads, children and what precedes an exec, each once" {
    need_valgrind
    cc -pthread work.c -o work
    count valgrind ./work
    assert_json '.profiles[0].series[0] | [.name, .metric, .unit, .count]' '["it","instructions","count",1]'
    assert_contains "$(perf show --job it)" "instructions by valgrind on"
    local once way
    once=$(json "$SPIN | .self")
    for way in thread fork spawn system exec; do
        count valgrind ./work "$way"
        assert_json "$SPIN | [\"$way\", .calls, .self]" "[\"$way\",2,$((2 * once))]"
        assert_json "([.profiles[0].functions[].self] | add) == $COUNT"
    done
    count valgrind sh -c './work | ./work; ./work'
    assert_json "$SPIN | .self" $((3 * once))
}

@test "check fails 2% more work, names the function, and passes an unchanged commit" {
    need_valgrind
    write_config <<'END'
build: cc -pthread work.c -o work
jobs:
  work: {command: ./work, collectors: {instructions: {source: valgrind}}}
END
    commit "Measure"
    commit_file README "Words"
    run_ok perf check --json
    assert_json '[.verdict, .compared, .changes[0].ratio]' '["unchanged",1,1]'
    sed -i s/1000000/1020000/ work.c
    commit "Work more"
    run_status 1 perf check
    assert_output instructions spin
}

@test "a failure shows the program's words, and not valgrind's" {
    need_valgrind
    # shellcheck disable=SC2016 # for the measured shell
    write_script crash <<<'echo "out of cheese"; kill -SEGV $$'
    run -2 perf collect instructions --source valgrind -- ./crash
    assert_output "out of cheese" "signal 11"
    refute_output "==" allgrind
}

@test "valgrind's settings and a percent sign in TMPDIR change nothing" {
    need_valgrind
    count valgrind true
    mkdir "$TMPDIR/100%d"
    TMPDIR=$TMPDIR/100%d VALGRIND_OPTS=--collect-atstart=no count valgrind true
    assert_json "$COUNT > 1000"
}

@test "without a source it names the cure, and measures once that is applied" {
    need_valgrind
    write_config <<<'jobs: {it: {command: /bin/true, collectors: [instructions]}}'
    commit "Measure"
    mkdir "$TMPDIR/bin"
    ln -s "$(command -v git)" "$TMPDIR/bin"
    export PERF_TEST_SOFTWARE_EVENT=$NEVER
    run -2 env PATH="$TMPDIR/bin" "$(command -v perf)" collect
    assert_output "no usable hardware counter" "install valgrind"
    run_ok perf collect
    run_ok perf show --json
    assert_json '[.profiles[] | select(.outcome == "ok") | .method]' '["valgrind"]'
}

@test "the counter follows children" {
    need_events
    export PERF_TEST_SOFTWARE_EVENT=$PAGE_FAULTS
    count hardware sh -c /bin/true
    local few
    few=$(json "$COUNT")
    count hardware sh -c "$(printf '/bin/true; %.0s' {1..40})"
    assert_json "$COUNT > 5 * $few"
}

@test "a counter that is refused or stays at zero is a failure" {
    need_events
    run -2 env PERF_TEST_SOFTWARE_EVENT=$NEVER perf collect instructions --source hardware -- true
    assert_output "missed some or all" "source: valgrind"
    run -2 env PERF_TEST_SOFTWARE_EVENT=999 perf collect instructions --source hardware -- true
    assert_output "cannot be opened" "source: valgrind"
}

@test "the two sources are never compared" {
    need_valgrind
    need_events
    write_config <<<'jobs: {it: {command: /bin/true, collectors: [instructions]}}'
    commit "First"
    PERF_TEST_SOFTWARE_EVENT=$TASK_CLOCK run_ok perf collect
    commit "Second"
    PERF_TEST_SOFTWARE_EVENT=$NEVER run_ok perf collect
    run --separate-stderr perf check --stored --json
    assert_json .compared 0
    PERF_TEST_SOFTWARE_EVENT=$TASK_CLOCK run_ok perf collect
    run --separate-stderr perf check --stored --json
    assert_json .compared 1
}

@test "when valgrind cannot run the program, its words come with a cure" {
    write_script "$TMPDIR/bin/valgrind" <<'END'
[ "$1" != --version ] || exec echo valgrind-3.19.0
for word; do
    case $word in --log-file=*) echo "==1== Valgrind: $COMPLAINT" >"${word#*=}" ;; esac
done
exit "$STATUS"
END
    export PATH=$TMPDIR/bin:$PATH
    commit
    STATUS=1 COMPLAINT="debuginfo reader" run_status 2 perf collect instructions -- true
    assert_contains "$output$stderr" "Valgrind: debuginfo reader" "build with -gdwarf-4"
    STATUS=1 COMPLAINT="Unrecognised instruction" run_status 2 perf collect instructions --force -- true
    assert_contains "$output$stderr" "build without -march=native"
    STATUS=0 run_status 2 perf collect instructions --force -- true
    assert_contains "$output$stderr" "valgrind wrote no counts"
}
