load helpers

# Jobs note their runs in $TMPDIR/ran. The stranger's clone is ../other.
setup() {
    common_setup
    use_job mine
    PERF_HOOK=0 commit First
    git clone -q . ../other
    git remote add other ../other
    git config pull.rebase false
    perf init --on-merge >/dev/null
    : >"$TMPDIR/ran"
}

# use_job WORD [MORE KEYS]
use_job() {
    write_config <<END
jobs:
  job:
    command: echo $1 >>\$TMPDIR/ran
    pairs: false

    collectors: {time: {runs: 1, warmup: 0}}

    ${2:-timeout: 1m}
END
}

# Hooks must not pass bats' descriptors on to a worker.
git() {
    command git "$@" 3>&- 4>&-
}

stranger_commits() {
    (cd ../other && "$@" && commit Theirs) && git fetch -q other
}

assert_ran() {
    run_ok perf status --wait --json
    assert_equal "$(xargs <"$TMPDIR/ran")" "$1"
}

assert_head_waits() {
    run_ok perf status --wait --json
    assert_json ".unapproved | index(\"$(git rev-parse HEAD)\") != null"
    refute_contains "$(cat "$TMPDIR/ran")" theirs
}

# Keeps the worker from the queue until release_worker.
hold_worker() {
    mkdir -p .git/perf
    touch "$TMPDIR/hold"
    flock .git/perf/measuring.lock sh -c "touch '$TMPDIR/held'; while [ -e '$TMPDIR/hold' ]; do sleep 0.02; done" 3>&- 4>&- &
    wait_until test -e "$TMPDIR/held"
}

release_worker() {
    rm "$TMPDIR/hold"
}

@test "a commit keeps its config when a stranger's branch, or one without any, is checked out" {
    stranger_commits use_job theirs
    hold_worker
    commit_file file 1
    git checkout -q other/main
    release_worker
    assert_ran mine
    git checkout -q main
    rm "$TMPDIR/held" && hold_worker
    commit_file file 2
    git checkout -q -b bare && git rm -q .perf/config.yml && commit
    release_worker
    assert_ran "mine mine"
    assert_equal "$(ls .git/perf/snapshots)" ""
}

# check_overlay FILLER FILES
check_overlay() {
    write_script bench/run <<<'echo tracked $(cat bench/extra) $(ls bench/new 2>/dev/null) >>"$TMPDIR/ran"'
    mkdir bench/data && (cd bench/data && seq "$1" | xargs touch)
    write_config <<<'{overlay: [bench], jobs: {job: {command: bench/run, pairs: false, collectors: {time: {runs: 1, warmup: 0}}}}}'
    PERF_HOOK=0 commit
    git checkout -q -b stranger
    write_script bench/run <<<'echo theirs >>"$TMPDIR/ran"'
    PERF_HOOK=0 commit_file bench/new text
    git checkout -q main
    echo bench/extra >>.git/info/exclude
    echo untracked >bench/extra
    hold_worker
    commit_file file 1
    git checkout -q stranger
}

@test "a small overlay is taken at queueing" {
    check_overlay 1
    echo later >bench/extra
    release_worker
    assert_ran "tracked untracked"
}

@test "a large overlay is as it was at queueing, though the hook copies none of it" {
    check_overlay 200
    assert_equal "$(find .git/perf/snapshots -name run)" ""
    release_worker
    assert_ran "tracked untracked"
}

@test "a large overlay whose untracked file has changed is not measured" {
    check_overlay 200
    echo later >bench/extra
    release_worker
    assert_ran ""
    assert_contains "$(json .trouble)" "bench/extra in the overlay has changed"
}

@test "each commit is measured in its own environment, which is not written down" {
    use_job '$$WORD'
    hold_worker
    WORD=first-secret commit_file file 1
    WORD=second-secret commit_file file 2
    run grep -rl -e -secret .git/perf
    assert_equal "$output" ""
    release_worker
    assert_ran "first-secret second-secret"
}

@test "a pull that changes the commands waits for one collect, as do own commits after it" {
    stranger_commits use_job theirs
    git pull -q other main
    assert_head_waits
    commit_file file 1
    assert_head_waits
    use_job theirs 'setup: "true"' && commit
    assert_head_waits
    run_ok perf status
    assert_output Waiting "'perf collect' once"
    perf collect --dry-run
    assert_head_waits
    perf collect 3>&- 4>&-
    assert_ran "theirs theirs theirs"
    assert_json .unapproved '[]'
    commit_file file 2
    assert_ran "theirs theirs theirs theirs"
}

@test "a pull that changes no command is measured at once" {
    commit_file file 1
    stranger_commits use_job mine 'timeout: 2m'
    git pull -q --no-edit other main
    assert_ran "mine mine"
}

@test "every key that can run something waits" {
    for key in 'build: "true"' 'setup: "true"' 'input: /dev/null' 'env: {A: b}' 'matrix: {a: [b]}' \
        $'timeout: 1m\noverlay: [.perf/config.yml]'; do
        stranger_commits use_job mine "$key"
        git pull -q other main
        assert_head_waits
    done
    stranger_commits write_config <<<'jobs: {job: {collectors: {size: {files: [a]}}}}'
    git pull -q other main
    assert_head_waits
    assert_ran ""
    run_ok perf status --cancel --json
    assert_json '[.cancelled, .unapproved]' '[7,[]]'
}

@test "a stranger's commands wait however git brings them" {
    stranger_commits use_job theirs
    PERF_HOOK=0 commit_file file 1
    start=$(git rev-parse HEAD)
    for way in 'git pull --rebase other main' 'git rebase other/main' 'git cherry-pick other/main' \
        'git format-patch -1 --stdout other/main | git am && commit' \
        'git merge --squash other/main && commit' 'git cherry-pick -n other/main && commit' \
        'git checkout other/main -- .perf && commit' 'git checkout other/main && commit'; do
        git checkout -q -B main "$start"
        eval "$way"
        assert_head_waits
    done
}

@test "a conflicted merge waits" {
    stranger_commits use_job theirs
    use_job ours && commit
    run git merge other/main
    assert_status 1
    git checkout --theirs .perf/config.yml
    commit Merge
    assert_head_waits
}

@test "a stranger's config waits behind a link, and after the user has mended it" {
    stranger_commits use_job theirs 'tmieout: 1m'
    git pull -q other main
    run_status 2 perf status --wait
    use_job theirs
    assert_head_waits
    stranger_commits eval 'use_job theirs-too && mv .perf/config.yml a.yml && ln -s ../a.yml .perf/config.yml'
    git checkout -q .perf
    git pull -q other main
    assert_head_waits
}

@test "a stranger's config waits when git converts it on the way out" {
    echo '.perf/config.yml ident' >../other/.gitattributes
    stranger_commits write_config <<<'jobs: {job: {command: "echo theirs \\$Id$ >>$TMPDIR/ran"}}'
    git pull -q other main
    assert_contains "$(cat .perf/config.yml)" 'Id: '
    assert_head_waits
}

@test "the user's own edits are measured at once, also when rebased before the worker came" {
    use_job edited && commit
    assert_ran edited
    stranger_commits write_file theirs </dev/null
    hold_worker
    use_job again && commit
    git pull -q --rebase other main
    release_worker
    run_ok perf status --wait --json
    assert_json '[.unapproved, .unprofiled[0] != "'"$(git rev-parse HEAD)"'"]' '[[],true]'
    assert_contains "$(cat "$TMPDIR/ran")" again
}

@test "a commit with a broken config waits until that is mended" {
    write_config <<<'jbos: {}'
    commit Broken
    run_status 2 perf status --wait
    use_job mended
    assert_ran mended
}

@test "an entry without a copy takes today's config, but not on a stranger's branch" {
    stranger_commits write_file theirs </dev/null
    mkdir -p .git/perf/queue
    entry=.git/perf/queue/$(printf '%020d' 1)-$(git rev-parse HEAD)
    printf '\n%s' "$PWD" >"$entry"
    git checkout -q other/main
    assert_ran ""
    assert_json '.unapproved | length' 1
    git checkout -q main
    printf '\n%s' "$PWD" >"$entry"
    assert_ran mine
}
