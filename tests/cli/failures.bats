#!/usr/bin/env bats
# Jobs that fail are stored with their cause, and the others go on.
# shellcheck disable=SC2016 # the variables are perf's

load helpers

setup() {
    common_setup
    export SEEN=$BATS_TEST_TMPDIR/seen
}

collect_failing() {
    run_status 2 perf collect --runs 1 --warmup 0 "$@"
}

# A zombie counts as gone, since a container may have nobody to reap it.
is_gone() {
    ! grep -qs '^State:[[:space:]]*[^Z[:space:]]' "/proc/$1/status"
}

@test "each kind of failure is stored with the tail of its output" {
    write_config <<'END'
jobs:
  unbuilt: {build: "echo no compiler; exit 1", command: "true"}
  unbuilt2: {build: "echo no compiler; exit 1", command: "false"}
  exits: {command: "echo last words >&2; exit 3"}
  killed: {command: ./suicide}
  missing: {command: ./absent}
  unprepared: {setup: "false", command: "true"}
  fine: {command: "true"}
END
    write_script suicide <<<'kill -TERM $$'
    commit
    collect_failing
    assert_stderr "| no compiler" "| last words" "exited with 3" ./absent "the setup"
    assert_output "unbuilt2  failed: the build"
    assert_equal "$(grep -c 'error: unbuilt' <<<"$stderr")" 1
    run perf show --json
    assert_json '[.profiles[] | .job + ":" + .outcome] | sort | join(" ")' \
        "exits:failed fine:ok killed:signal missing:failed unbuilt2:build-failed unbuilt:build-failed unprepared:failed"
}

@test "a failure is tried again when forced or when its options change" {
    write_config <<<'jobs: {a: {command: "echo ran >>$SEEN; false"}}'
    commit
    collect_failing
    collect_failing
    assert_stderr "--force tries again"
    assert_equal "$(wc -l <"$SEEN")" 2 # the run, and one more for its stdout
    collect_failing --force
    collect_failing --timeout 1m
    assert_equal "$(wc -l <"$SEEN")" 6
}

@test "a timeout ends the process group, keeps smaller sizes and skips larger ones" {
    write_config <<<'jobs: {a: {command: ./hang $size, timeout: 1s, matrix: {size: [3, 1, 2]}}}'
    write_script hang <<'END'
echo "$1" >>"$SEEN"
[ "$1" = 1 ] && exit
trap '' TERM
sleep 100 &
echo $! >"$SEEN.pid"
wait
END
    commit
    collect_failing --json
    assert_json '.profiles[0] | [.outcome, .series[0].count]' '["timeout",1]'
    assert_stderr "at size 2"
    assert_equal "$(xargs <"$SEEN")" "1 2 2" # the failure runs once more, for its stdout
    wait_until is_gone "$(<"$SEEN.pid")"
}

@test "Ctrl-C ends the running job and keeps the finished one" {
    write_config <<<'jobs: {first: {command: "true"}, second: {command: ./hang}}'
    write_script hang <<<'echo $$ >"$SEEN"; exec sleep 100'
    commit
    env --default-signal=INT perf collect --runs 1 --warmup 0 2>"$SEEN.err" 3>&- &
    collector=$!
    wait_until test -s "$SEEN"
    kill -INT "$collector"
    wait "$collector" && fail "an interrupted run must not succeed"
    assert_contains "$(<"$SEEN.err")" "interrupted; the 1 finished job is stored"
    wait_until is_gone "$(<"$SEEN")"
    run_ok perf show --json
    assert_json '[.profiles[].job]' '["first"]'
}
