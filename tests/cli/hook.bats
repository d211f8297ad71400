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
