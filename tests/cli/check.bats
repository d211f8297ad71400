#!/usr/bin/env bats
# perf check from end to end. Planted effects are large and thresholds wide, so that noise cannot
# decide; tests/unit/check_test.c has the fine points.
# shellcheck disable=SC2016 # the variables are the config's

load helpers

setup() {
    common_setup
    configure
    commit_script true
}

# configure [JOB KEYS]: one job, which runs ./run.
configure() {
    write_config <<<"jobs: {app: {command: ./run, check: {threshold: 100%, memory-threshold: 100%}, ${1-}}}"
}

# For tests that need no clock: what ./run prints is its time.
configure_reported() {
    write_config <<<"jobs: {app: {command: ./run, collectors: {regex: {pattern: '(.+)', runs: 5}}}}"
}

commit_script() {
    write_script run <<<"$1"
    commit
}

# commit_program STEPS [MEGABYTES]: a C program, in which parse takes STEPS, a formula of n.
commit_program() {
    write_file app.c <<END
#include <stdlib.h>
volatile long sum;
void parse(long n)
{
    for (long i = 0; i < $1; i++)
        sum += i;
}
int main(int argc, char **argv)
{
    volatile char *block = malloc(${2-0} * 1000000L + 1);
    for (long i = 0; i < ${2-0} * 1000000L; i += 1000)
        block[i] = 1;
    parse(atol(argv[argc - 1]));
    return 0;
}
END
    commit
}

# configure_program [JOB KEYS]
configure_program() {
    write_config <<<"{build: cc app.c -o app, jobs: {app: {command: ./app \$size, matrix: {size: 1000}, $1}}}"
}

verdict_of() {
    json ".changes[] | select(.metric == \"$1\") | .verdict"
}

# For tests of which revisions are compared, whatever the verdict.
check_briefly() {
    run --separate-stderr perf check --json --budget 1ms "$@"
    assert_json .compared 3
}

assert_sides() {
    assert_json '[.old, .new] | join(" ")' "$(git rev-parse "$1") $(git rev-parse "$2")"
}

@test "an unchanged commit passes, with no stored profile" {
    configure_reported
    commit_script 'echo 5 ms'
    commit
    run_ok perf check --json
    assert_json '[.verdict, .compared, .jobs]' '["unchanged",1,[]]'
    assert_sides HEAD~ HEAD
}

@test "BASE, BASE REV and BASE...REV choose the sides" {
    commit Fork
    git checkout -q -b topic
    commit Topic
    git checkout -q main
    commit Later
    git checkout -q topic
    check_briefly main
    assert_sides main topic
    check_briefly main~2 main
    assert_sides main~2 main
    check_briefly main...HEAD
    assert_sides main~ topic
}

@test "waiting in uncommitted work is a regression, and the user's tree stays as it is" {
    write_script run <<<'touch litter; sleep 0.2'
    echo staged >staged && git add staged
    local before
    before=$(git status --porcelain --branch && git diff HEAD && git for-each-ref)
    run_status 1 perf check HEAD WORK --json --budget 120s
    assert_equal "$(verdict_of wall)" regression
    assert_json .new WORK
    assert_equal "$(git status --porcelain --branch && git diff HEAD && git for-each-ref)" "$before"
}

@test "more work and more memory are regressions" {
    configure_program 'check: {threshold: 100%}'
    commit_program n
    commit_program 'n * 30000' 40
    run_status 1 perf check --json --budget 120s
    assert_equal "$(verdict_of cpu) $(verdict_of rss)" "regression regression"
}

@test "a call tree names the function behind a regression" {
    local collector
    for collector in 'complexity: {}' 'macro-log: {mark: [app.c]}'; do
        configure_program "collectors: {$collector}"
        commit_program 'n * 20'
        commit_program 'n * 10000'
        run_status 1 perf check --json --threshold 100% --budget 120s
        assert_json '.changes[] | select(.name == "main") | .functions[0].name' parse
    done
}

@test "a culprit is named once, and not for each of its callers" {
    configure 'collectors: macro-log'
    local cost
    for cost in 1 9; do
        commit_script "printf '%s -- time : %s.000000s\\n' main 0 load 0 parse 0 END $cost END $cost END $cost >profile.log"
    done
    run_status 1 perf check --budget 60s
    assert_output "main wall: 9" "load wall: 9"
    assert_equal "$(grep -c 'mostly in parse' <<<"$output")" 1
}

@test "a first commit and a shallow clone give no pass" {
    run_status 3 perf check
    assert_output "first commit" "nothing could be compared"
    run_status 3 perf check --format junit
    assert_output 'skipped="1"' "<testcase"
    commit
    git clone -q --depth 1 "file://$REPO" ../shallow
    cd ../shallow
    run --separate-stderr perf check
    ((status >= 2))
    assert_contains "$output$stderr" shallow "git fetch"
}

@test "a job that fails is an error on the new side, and new if only on the old" {
    commit_script 'echo "no <luck>" >&2; exit 7'
    run_status 2 perf check
    assert_output "app: fails on the new side" "exited with 7" "| no <luck>"
    run_status 2 perf check --format markdown
    assert_output "      no <luck>"
    run_status 2 perf check --format junit
    assert_output 'errors="1"' "no &lt;luck"
    xmllint --noout - <<<"$output"
    run_status 3 perf check HEAD HEAD~ --json
    assert_json '[.verdict, .jobs[].state]' '["unknown","new"]'
    run_status 2 perf check HEAD HEAD --json
    assert_json '.jobs[].state' fails-both
}

@test "a job that the change drops from the config takes an acceptance" {
    write_config <<<'jobs: {app: {command: ./run}, other: {command: ./run}, extra: {command: ./run}}'
    commit
    write_config <<<'jobs: {app: {command: ./run}, other: {command: ./run}}'
    commit
    run_status 1 perf check
    assert_output "extra: gone" "Perf-Accept: extra"
    check_briefly --job app
    assert_json .jobs '[]'
    perf accept --job '*'
    run_ok perf check
}

@test "a timeout where the base finished is a regression" {
    configure 'timeout: 2s'
    commit_script 'sleep 60'
    run_status 1 perf check
    assert_output "app wall: " "timed out" "where the old side finished"
}

@test "setup runs on both sides for each size, and the largest is judged" {
    configure 'matrix: {size: [1, 2]}, env: {N: $size}, setup: "echo $size >made"'
    commit_script 'test "$(cat made)" = "$N"'
    commit
    check_briefly
    assert_json '[.jobs, ([.changes[].size] | unique)]' '[[],[2]]'
    [[ ! -e made ]]
}

@test "flags override a job's settings, and a bad setting names its line" {
    commit
    check_briefly
    assert_json '[.changes[].threshold]' '[1,1,1]'
    check_briefly --threshold 50%
    assert_json '[.changes[].threshold] | sort' '[0.5,0.5,1]'
    check_briefly --threshold 5
    assert_contains "$(json '.warnings[]')" "the threshold is 500%; if you meant 5%"
    write_config <<<'jobs: {app: {command: ./run, check: {treshold: 5%}}}'
    run_status 2 perf check
    assert_stderr config.yml:1 threshold
}

@test "--stored says that its threshold is wider, and keeps machines apart" {
    configure_reported
    commit_script 'echo 5 ms'
    commit_script 'echo 300 ms'
    run_status 3 perf check --stored
    assert_output "has no stored profile"
    PERF_MACHINE=one perf collect HEAD~
    PERF_MACHINE=two perf collect HEAD
    run_status 3 perf check --stored
    assert_output "different machines, one and two"
    PERF_MACHINE=two perf collect HEAD~
    PERF_MACHINE=two run_status 1 perf check --stored
    assert_output "stored timings"
}

@test "a job's name stays text in markdown and JUnit" {
    write_config <<<'jobs: {"a|<b>&*": {command: ./run}}'
    commit
    run --separate-stderr perf check --budget 1ms --format markdown
    assert_output '### Performance: ' '| a\|&#60;b>&#38;\* wall |'
    run --separate-stderr perf check --budget 1ms --format junit
    assert_equal "$(xmllint --xpath 'string(//testcase/@classname)' - <<<"$output")" 'a|<b>&*'
}

@test "Ctrl-C ends the run and gives no verdict" {
    commit_script "echo \$\$ >'$TMPDIR/new' && mv '$TMPDIR/new' '$TMPDIR/pid' && exec sleep 60"
    env --default-signal=INT perf check >../verdict 3>&- &
    local check=$! code=0
    wait_until test -e "$TMPDIR/pid"
    kill -INT "$check"
    wait "$check" || code=$?
    assert_equal "$code" 130
    [[ ! -s ../verdict ]]
    run ! kill -0 "$(<"$TMPDIR/pid")"
}

@test "stored WORK is checked, and series that only one side has are named" {
    write_config <<<'jobs: {app: {command: cat out.csv, collectors: {import: {runs: 5}}}}'
    commit_file out.csv $'name,time_ms\nkept,1\nold,1'
    perf collect &>/dev/null
    { echo $'name,time_ms\nkept,9' && printf 'new%s,1\n' {a..l}; } >out.csv
    perf collect WORK &>/dev/null
    run_status 1 perf check --stored HEAD WORK
    assert_output "only the old side has old" "only the new side has newa, newb" " more"
}
