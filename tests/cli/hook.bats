load helpers

setup() {
    common_setup
    write_config <<<'jobs: {nothing: {command: "true", collectors: {time: {runs: 1, warmup: 0}}}}'
    perf init >/dev/null
}

# assert_measured LIST: whether each commit has results, newest first.
assert_measured() {
    run_ok perf status --wait
    run_ok perf log --json
    assert_json '[.commits[].results != []]' "$1"
}

@test "five quick commits are all measured" {
    for i in 1 2 3 4 5; do commit_file file "$i"; done
    assert_measured '[true,true,true,true,true]'
}

@test "PERF_HOOK=0 skips a commit" {
    commit First
    PERF_HOOK=0 commit_file file text
    assert_measured '[false,true]'
}

@test "an amend that keeps the tree keeps the profiles" {
    commit First
    assert_measured '[true]'
    run_ok perf show --json
    median=$(json '.profiles[0].series[0].median')
    git commit -q --amend -m Reworded 3>&- 4>&-
    assert_measured '[true]'
    run_ok perf show --json
    assert_json '.profiles[0].series[0].median' "$median"
}

@test "a commit is silent when perf is gone" {
    cp "$(command -v perf)" "$TMPDIR/perf"
    "$TMPDIR/perf" init
    rm "$TMPDIR/perf"
    run commit First
    assert_status 0
    assert_equal "$output" ""
}

@test "status names a broken config" {
    write_config <<<'jbos: {}'
    commit First
    run perf status --wait
    assert_output jbos
}

@test "the worker builds at low priority, and --cancel stops it" {
    write_config <<'END'
build: nice >$root/.git/priority; touch $root/.git/building; sleep 60
jobs: {nothing: {command: "true"}}
END
    commit First
    wait_until test -e .git/building
    (($(cat .git/priority) > 0))
    run_ok perf status
    assert_output Running
    refute_output Queued
    run_ok perf log
    assert_stderr "perf status --wait"
    run_status 2 perf show
    assert_stderr "is queued, and has no profile yet; to wait"
    commit_file file text
    run_ok perf status --json
    assert_json '.queued | index("'"$(git rev-parse HEAD)"'") != null'
    run_ok perf status --cancel
    assert_measured '[false,false]'
}

@test "a rebased commit and one in a linked worktree are measured" {
    commit First
    commit_file one text
    git worktree add -q -b topic ../linked HEAD~1
    cd ../linked
    commit_file two text
    git rebase -q main 3>&- 4>&-
    assert_measured '[true,true,true]'
}

# A job that notes each run in .git/runs, and then waits while .git/hold exists.
use_holding_job() {
    write_script job <<'END'
exec 2>/dev/null # with perf gone, a complaint would end this shell before its trap
mkdir "$1/.git/busy" || echo overlap >>"$1/.git/runs"
trap 'rmdir "$1/.git/busy"' EXIT
trap exit TERM
cat file >>"$1/.git/runs"
while [ -e "$1/.git/hold" ] && [ "$(cat file)" = slow ]; do sleep 0.02; done
END
    write_config <<'END'
jobs: {job: {command: ./job $root, pairs: false, collectors: {time: {runs: 1, warmup: 0}}}}
END
}

@test "queued commits run one at a time, in order" {
    use_holding_job
    touch .git/hold
    for text in slow 2 3 4; do commit_file file "$text"; done
    rm .git/hold
    assert_measured '[true,true,true,true]'
    assert_equal "$(xargs <.git/runs)" "slow 2 3 4"
}

@test "a collect goes ahead of the worker, which then takes its commit up again" {
    use_holding_job
    PERF_HOOK=0 commit_file file quick
    touch .git/hold
    commit_file file slow
    wait_until grep -qs slow .git/runs
    run_ok perf collect HEAD~1
    rm .git/hold
    assert_measured '[true,true]'
    assert_equal "$(xargs <.git/runs)" "slow quick slow"
}

@test "the commits of a killed worker are measured by the next" {
    use_holding_job
    touch .git/hold
    commit_file file slow
    commit_file file next
    wait_until grep -qs slow .git/runs
    for pid in $(pgrep -f 'perf worker$'); do
        [[ $(readlink "/proc/$pid/cwd") != "$(pwd -P)" ]] || kill -KILL "$pid"
    done
    wait_until test ! -e .git/busy
    rm .git/hold
    assert_measured '[true,true]'
    assert_equal "$(xargs <.git/runs)" "slow slow next"
}

@test "a rebase queues nothing until it ends" {
    export PERF_HOOK=0
    commit First
    git checkout -q -b topic
    commit_file one text
    commit_file two text
    git checkout -q main
    commit_file three text
    git checkout -q topic
    unset PERF_HOOK
    run git rebase -q --exec 'test ! -e two' main
    assert_status 1
    assert_measured '[false,false,false,false]'
    git rebase --continue 3>&- 4>&-
    assert_measured '[true,true,false,false]'
}
