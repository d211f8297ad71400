load helpers

# Two repositories of one user. Their job notes each run, and waits while $TMPDIR/hold-NAME exists.
setup() {
    common_setup
    unset PERF_TURN
    for name in two one; do
        new_repo "$BATS_TEST_TMPDIR/$name"
        write_script job <<END
echo $name >>"$TMPDIR/runs"
while [ -e "$TMPDIR/hold-$name" ]; do sleep 0.02; done
END
        write_config <<<"jobs: {job-$name: {command: ./job, pairs: false, collectors: {time: {runs: 1, warmup: 0}}}}"
        commit
    done
    touch "$TMPDIR/hold-one"
}

teardown() {
    rm -f "$TMPDIR/hold-one"
    common_teardown
}

hold_turn() {
    perf collect &>/dev/null 3>&- 4>&- &
    holder=$!
    wait_until test -s "$TMPDIR/runs"
    cd ../two || return
}

@test "a second repository waits, whatever its temporary folders, and is told for whom" {
    hold_turn
    mkdir "$TMPDIR/other"
    errors=$TMPDIR/errors
    env TMPDIR="$TMPDIR/other" XDG_RUNTIME_DIR="$TMPDIR/other" XDG_CACHE_HOME="$TMPDIR/other" \
        perf collect 2>"$errors" 3>&- 4>&- &
    waiter=$!
    wait_until grep -qs waiting "$errors"
    assert_contains "$(cat "$errors")" "pid $holder" job-one "$BATS_TEST_TMPDIR/one"
    run_ok perf status
    assert_output "pid $holder" job-one "$BATS_TEST_TMPDIR/one"
    run_ok perf status --json
    assert_json '.turn[0] | "\(.pid) \(.job) \(.repository)"' "$holder job-one $BATS_TEST_TMPDIR/one"
    assert_equal "$(xargs <"$TMPDIR/runs")" one
    rm "$TMPDIR/hold-one"
    wait "$holder" "$waiter"
    assert_equal "$(xargs <"$TMPDIR/runs")" "one two"
    assert_equal "$(stat -c %a "$HOME/.cache/perf-history/turn/lock")" 600
}

@test "PERF_TURN=repository measures beside another repository" {
    hold_turn
    PERF_TURN=repository run_ok timeout 30 perf collect
    PERF_TURN=mine run_status 2 perf collect
    assert_stderr "PERF_TURN is 'mine'"
    rm "$TMPDIR/hold-one"
    wait "$holder"
}

@test "a collect goes ahead of another repository's worker" {
    perf init >/dev/null
    commit
    wait_until test -s "$TMPDIR/runs"
    (cd ../two && timeout 30 perf collect)
    wait_until awk 'END { exit NR < 3 }' "$TMPDIR/runs"
    rm "$TMPDIR/hold-one"
    run_ok perf status --wait
    assert_equal "$(xargs <"$TMPDIR/runs")" "one two one"
}

@test "a perf that is being measured does not wait for its parent" {
    run_ok timeout 30 perf collect time --runs 1 --warmup 0 -- sh -c 'cd ../two && perf collect'
    assert_equal "$(xargs <"$TMPDIR/runs")" two
    run timeout 30 perf collect time --runs 1 --warmup 0 -- perf collect
    assert_output "measuring in the same repository"
}
