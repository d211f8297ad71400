load helpers
load planning

setup() {
    common_setup
    { echo jobs: && quick_job a 'paths: src'; } | write_config
    commit_file src/a 1
    git checkout -q -b side
    commit_file src/a 2
    commit_file README 1
    git checkout -q main
}

# assert_measured LIST: whether each first parent has results, newest first.
assert_measured() {
    run_ok perf status --wait
    run_ok perf log --json --first-parent
    assert_json '[.commits[].results != []]' "$1"
}

@test "a merge is measured, and a squash only once it is committed" {
    perf init --on-merge
    git merge -q --squash side 3>&- 4>&-
    assert_measured '[false]'
    git reset -q --hard
    git merge -q --no-ff -m Merge side 3>&- 4>&-
    assert_measured '[true,false]'
}

@test "a pull measures its tip if any of its commits touched the paths" {
    perf init --on-merge
    git pull -q --ff-only . side 3>&- 4>&-
    assert_measured '[true,false,false]'
}

@test "the hook is there on request, is kept, and leaves no trace" {
    write_script .git/hooks/post-merge <<<'echo mine'
    before=$(cat .git/hooks/post-merge)
    run_ok perf init
    refute_output post-merge
    for removal in --no-on-merge --remove-hook; do
        run_ok perf init --on-merge
        assert_output post-merge
        run_ok perf init --json
        assert_json '.hooks[2] | [.name, .state]' '["post-merge","installed"]'
        run_ok perf status --json
        assert_json .on_merge
        run_ok perf init "$removal"
        assert_equal "$(cat .git/hooks/post-merge)" "$before"
    done
    run_status 2 perf init --on-merge --no-hook
}

@test "a merge succeeds in silence when perf fails" {
    cp "$(command -v perf)" "$TMPDIR/perf"
    "$TMPDIR/perf" init --on-merge
    write_script "$TMPDIR/perf" <<<'exit 9'
    run_ok git merge -q side
    assert_equal "$output${stderr-}" ''
}
