# Runs are clean: pipelines, what a command leaves running, pauses, and output.
# shellcheck disable=SC2016,SC2154 # the scripts expand their own variables, and bats sets stderr
load helpers

setup() {
    common_setup
    export NOTES=$BATS_TEST_TMPDIR
    # It notes the ids of a process in a session of its own, which prints, and of that one's child.
    write_script daemon <<'END'
rm -f "$NOTES/ready"
(setsid sh -c 'sleep 100 & echo $! $$ >>"$NOTES/pids"; echo $$ >server; : >"$NOTES/ready"
    while echo log; do sleep 0.01; done' &)
until [ -e "$NOTES/ready" ]; do sleep 0.01; done
END
    # Its first run waits until it is told to go on.
    write_script slow <<'END'
echo run >>"$NOTES/runs"
[ ! -e "$NOTES/go" ] || exit 0
echo $PPID $$ >"$NOTES/ids.new" && mv "$NOTES/ids.new" "$NOTES/ids"
until [ -e "$NOTES/go" ]; do sleep 0.01; done
END
}

# configure JOB_KEYS [COLLECTOR]
configure() {
    write_config <<<"jobs: {app: {$1, collectors: {${2-time}: {runs: 1, warmup: 0}}}}"
    commit
}

# Its group is not orphaned, as under a shell with job control, so that SIGTSTP stops it.
start_collecting() {
    set -m
    perf collect >"$NOTES/out" 2>&1 3>&- 4>&- &
    collecting=$!
    set +m
}

none_is_left() {
    local pid
    for pid in $(<"$NOTES/pids"); do
        [[ ! -e /proc/$pid ]] || return
    done
}

is_stopped() {
    [[ $(<"/proc/$1/stat") == *") T "* ]]
}

assert_runs() {
    assert_equal "$(wc -l <"$NOTES/runs")" "$1"
}

@test "a failing stage fails a command, a setup and a build, and SIGPIPE does not" {
    local key
    for key in command 'command: "true", setup' 'command: "true", build'; do
        configure "$key: 'gzip -c absent | wc -c'"
        run --separate-stderr perf collect
        assert_contains "$output$stderr" "exited with 1" "absent"
        configure "$key: 'yes | head -n 1'"
        run_ok perf collect
    done
}

@test "what a run or a build leaves is gone before the next run" {
    write_script app <<<'for pid in $(cat "$NOTES/pids"); do [ ! -e /proc/$pid ] || exit; done; ./daemon'
    configure 'build: ./daemon, command: ./app, matrix: {size: [1, 2]}, env: {N: $size}'
    run_ok perf collect
    assert_equal "$(wc -l <"$NOTES/pids")" 3
    none_is_left
}

@test "daemons end after a timeout, an interrupt, and a kill of perf or its group" {
    configure 'command: "./daemon; sleep 100", timeout: 500ms'
    run --separate-stderr perf collect
    assert_contains "$output$stderr" "timed out"
    none_is_left
    configure 'setup: ./daemon, command: "./daemon; ./slow"'
    local way
    for way in "-INT -- -" "-KILL " "-KILL -- -"; do
        rm -f "$NOTES/ids"
        start_collecting
        wait_until test -e "$NOTES/ids"
        # shellcheck disable=SC2086
        kill $way$collecting
        wait "$collecting" || true
        wait_until none_is_left
    done
}

@test "what a setup starts may print, and lives until its job ends, on both sides of a check" {
    write_script app <<<'sleep 0.05; kill -0 "$(cat server)"'
    write_script later <<<'for pid in $(cat "$NOTES/pids"); do [ ! -e /proc/$pid ] || exit; done'
    write_config <<<'jobs:
      app: {setup: ./daemon, command: ./app, collectors: {time: {runs: 2}}}
      later: {command: ./later, collectors: {time: {runs: 1}}}'
    commit
    run_ok perf collect
    commit
    run --separate-stderr perf check --budget 1ms --force
    refute_contains "$output$stderr" exited
    assert_equal "$(wc -l <"$NOTES/pids")" 3
    none_is_left
}

@test "Ctrl-Z pauses the command too, and the run is repeated and is no timeout" {
    configure 'command: ./slow, timeout: 1s'
    start_collecting
    wait_until test -e "$NOTES/ids"
    read -r _ command <"$NOTES/ids"
    kill -TSTP -- "-$collecting"
    wait_until is_stopped "$collecting"
    sleep 1.2
    [[ $(<"/proc/$command/stat") == *") "[TD]" "* ]] # D while a child that it vforked is stopped
    touch "$NOTES/go"
    kill -CONT -- "-$collecting"
    wait -f "$collecting"
    assert_runs 2
    run_ok perf export HEAD --format json
    assert_json '[.. | objects | select(.metric == "wall") | .values[] < 1e9]' '[true]'
}

# pause_during_slow SECONDS WHO...: the names are collecting, runner and command.
pause_during_slow() {
    local runner command name pids=()
    rm -f "$NOTES"/{ids,go,runs}
    start_collecting
    wait_until test -e "$NOTES/ids"
    # shellcheck disable=SC2034 # read by name
    read -r runner command <"$NOTES/ids"
    for name in "${@:2}"; do pids+=("${!name}"); done
    kill -STOP "${pids[@]}"
    sleep "$1"
    kill -CONT "${pids[@]}"
    touch "$NOTES/go"
    wait -f "$collecting" || fail "$(<"$NOTES/out")"
}

@test "SIGSTOP of perf, the runner or the command repeats the run, with any collector" {
    local who
    for who in collecting runner command; do
        configure 'command: ./slow'
        pause_during_slow 0.2 "$who"
        assert_runs 2
    done
    configure 'command: ./slow' memory
    pause_during_slow 0.2 command
    assert_runs 2
    run_ok perf export HEAD --format json
    assert_json '[.. | objects | select(.metric == "allocations" and .values) | .values | length]' '[1]'
    configure 'command: ./slow, timeout: 1s'
    pause_during_slow 1.2 collecting runner command
    assert_runs 2
}

@test "valgrind's counts of a spoilt run are not added to those of its repeat" {
    command -v valgrind >/dev/null || skip "valgrind is not installed"
    local paused query='[.. | objects | select(.metric == "instructions" and .values) | .values[]][0]'
    write_config <<<'jobs: {app: {command: ./slow, collectors: {instructions: {source: valgrind}}}}'
    commit
    pause_during_slow 0.1 command
    assert_runs 2
    run_ok perf export HEAD --format json
    paused=$(json "$query")
    commit
    run_ok perf collect
    run_ok perf export HEAD --format json
    assert_json "$query / $paused | . > 0.9 and . < 1.1"
}

@test "a paused build or setup goes on, and is not repeated" {
    local key
    for key in build setup; do
        configure "command: 'true', $key: ./slow"
        pause_during_slow 0.1 collecting runner command
        assert_runs 1
    done
}

@test "a program that stops itself is measured, or times out, after a few attempts" {
    write_script app <<<'echo run >>"$NOTES/runs"
        (until grep -q ") T " /proc/$$/stat; do sleep 0.01; done; kill -CONT $$) & kill -STOP $$; sleep 0.05'
    configure 'command: ./app'
    run_ok perf collect
    assert_runs 3
    write_script app <<<'kill -STOP $$'
    configure 'command: ./app, timeout: 100ms'
    run --separate-stderr perf collect
    assert_contains "$output$stderr" "timed out"
}

@test "stdout is discarded, and so is stderr after a flood" {
    write_script app <<<'for fd in 1 2; do
        if [ /proc/$$/fd/$fd -ef /dev/null ]; then seen="$seen null"; else seen="$seen read"; fi
        done; echo $seen >>"$NOTES/runs"; head -c 1000000 /dev/zero >&2'
    run_ok perf collect time --warmup 1 --runs 1 -- ./app
    assert_equal "$(<"$NOTES/runs")" $'null read\nnull null'
}

@test "a failure's stdout is shown, and one that does not repeat is still a failure" {
    write_script app <<<'echo "on stdout"; echo "on stderr" >&2; exit 3'
    configure 'command: ./app'
    run --separate-stderr perf collect
    assert_contains "$output$stderr" "exited with 3" "on stdout" "on stderr"
    write_script app <<<'[ ! -e "$NOTES/once" ] || exit 0; : >"$NOTES/once"; echo "on stderr" >&2; exit 3'
    commit
    run --separate-stderr perf collect
    assert_contains "$output$stderr" "exited with 3" "on stderr" "did not fail in this way again"
    write_script app <<<'echo "on stdout"; sleep 100'
    configure 'command: ./app, timeout: 1100ms'
    run --separate-stderr perf collect
    assert_contains "$output$stderr" "timed out after 1.1" "start of another run" "on stdout"
}
