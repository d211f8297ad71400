#!/usr/bin/env bats
# The store lies under the git directory, and one that lies in the working tree moves there.

load helpers

SAMPLE=$PROJECT_ROOT/tests/data/store-v1/on-disk

teardown() {
    [[ -z ${ELSEWHERE-} ]] || rm -rf "$ELSEWHERE"
    chmod -R u+w "$BATS_TEST_TMPDIR"
    common_teardown
}

# store JOB [REV]
store() {
    printf 'name,ms\nwork,5\nwork,6\n' | perf import - --format csv --job "$1" --rev "${2:-HEAD}" >/dev/null
}

# assert_jobs JOBS [REV]
assert_jobs() {
    run_ok perf show "${2:-HEAD}" --json
    assert_json '[.profiles[].job] | unique | join(" ")' "$1"
}

check_out_sample() {
    export PERF_MACHINE=sample
    git fast-import --quiet <"$SAMPLE-repository.fast-import"
    git reset -q --hard main
}

lay_old_store() {
    rm -rf .perf/store
    tar -xzf "$SAMPLE-store.tar.gz" --no-same-owner
}

# Later releases may add members, so only those that were recorded are compared. The class of
# elapsed time is fitted on reading, and is withheld here, as CPU time contradicts it.
assert_sample_is_whole() {
    local revision changed
    changed=$(for revision in HEAD~1 HEAD WORK; do perf export "$revision"; done |
        jq -cs --slurpfile old "$SAMPLE-profiles.jsonl" '
            map(.profiles |= map(select(.job != "new"))) as $new | [$old |
            del(.[].profiles[].series[] | select(.metric == "wall") | .class, .runner_up, .exponent, .curves) |
            paths(type != "object" and type != "array") as $path |
            select(getpath($path) != ($new | getpath($path))) | $path]')
    assert_equal "$changed" '[]'
}

assert_moved() {
    [[ -L .perf/store && $(readlink .perf/store) != /* ]] || fail ".perf/store is no relative link"
    assert_equal "$(realpath .perf/store)" "$(realpath "$(git rev-parse --git-common-dir)")/.perf/store"
    assert_equal "$(git status --porcelain)" ""
}

use_other_file_system() {
    local folder
    for folder in /dev/shm /tmp /var/tmp; do
        [[ -w $folder && $(stat -c %d "$folder") != $(stat -c %d .) ]] || continue
        ELSEWHERE=$(mktemp -d "$folder/perf-test.XXXXXX")
        mv .git "$ELSEWHERE/git"
        echo "gitdir: $ELSEWHERE/git" >.git
        return
    done
    skip "there is no second file system"
}

# kill_at_each_step PREPARE CHECK
kill_at_each_step() {
    local library wreck step=-1
    local -A seen
    library=$(dirname "$(command -v perf)")/tests/libfaults.so
    [[ -e $library ]] || skip "the library of faults is not built"
    while ((++step < 256)); do
        rm -rf "$(git rev-parse --git-common-dir)/.perf"
        "$1"
        # A struct fault_plan, for FAULT_KILL_ALL at this step.
        { printf '\1\0\0\0\0\0\0\0%b' "\\0$(printf %o "$step")" && head -c 15 /dev/zero; } >"$TMPDIR/plan"
        run setsid -w env FAULT_PLAN="$TMPDIR/plan" LD_PRELOAD="$library" \
            ASAN_OPTIONS="${ASAN_OPTIONS-}:verify_asan_link_order=0" perf accept --list
        ((status != 0)) || break
        # Most steps differ only in the objects written so far, and one check of those is enough.
        wreck=$(find .perf "$(git rev-parse --git-common-dir)/.perf" -name objects -prune -o -print 2>&1 | cksum)
        [[ -z ${seen[$wreck]-} ]] || continue
        seen[$wreck]=1
        assert_sample_is_whole
        assert_moved
        "$2"
    done
    ((step >= 5 && step < 256)) || fail "the move took $step steps"
}

assert_sound() {
    run_ok perf fsck --json
    assert_json .damage '[]'
    [[ ! -e .perf/store/arrived && ! -e .perf/store/damaged ]]
}

# The small one is in the tree, as its merging takes few steps.
lay_two_stores() {
    [[ -e ../small ]] || PERF_STORE=../small store new
    tar -C .git -xzf "$SAMPLE-store.tar.gz" --no-same-owner
    rm -rf .perf/store
    cp -a ../small .perf/store
}

assert_both_are_kept() {
    assert_jobs "broken new sum"
    assert_sound
}

@test "a released store moves with the first command of any kind, and opens whole" {
    check_out_sample
    local command
    for command in log fsck status 'gc --dry-run' 'collect --dry-run'; do
        rm -rf .git/.perf
        lay_old_store
        # shellcheck disable=SC2086 # several words
        run_ok perf $command
        refute_contains "$stderr" store
        assert_moved
    done
    git clean -qffdx
    assert_sample_is_whole
    assert_moved
    git -C .perf/store fsck --strict
    git --git-dir=.perf/store/.git rev-parse -q --verify refs/perf/local
}

@test "git clean -ffdx and a sparse checkout lose nothing, and the link comes back" {
    write_config <<<'jobs: {}'
    commit_file near/file text
    store a
    store b WORK
    git clean -qffdx
    git sparse-checkout set near
    [[ ! -e .perf ]]
    git sparse-checkout disable
    rm -rf .git/perf
    assert_jobs a
    assert_jobs b WORK
    assert_moved
}

@test "a kill at any step of the move loses nothing" {
    check_out_sample
    kill_at_each_step lay_old_store assert_sound
}

@test "an old store beside a new one is merged into it, whichever step is killed" {
    check_out_sample
    kill_at_each_step lay_two_stores assert_both_are_kept
}

@test "a second store brings its failures, records and profiles of WORK along" {
    check_out_sample
    store new
    lay_old_store
    assert_sample_is_whole
    assert_both_are_kept
    local merged=$output
    mkdir ../plain && tar -C ../plain -xzf "$SAMPLE-store.tar.gz" --no-same-owner
    PERF_STORE=../plain/.perf/store run_ok perf fsck --json
    assert_json '[.profiles + 1, .records]' "$(jq -c '[.profiles, .records]' <<<"$merged")"
}

@test "a store moves to a git directory on another file system, whichever step is killed" {
    check_out_sample
    use_other_file_system
    kill_at_each_step lay_old_store assert_sound
    assert_sample_is_whole
    assert_moved
}

@test "a damaged second store gives what it can, and is kept" {
    check_out_sample
    store new
    lay_old_store
    : >.perf/store/.git/refs/perf/local
    assert_jobs "new sum"
    assert_stderr "it is kept as"
    [[ -d $(echo .perf/store/damaged/store-*/.git) ]]
}

@test "a store that is locked is used where it is, and moves later" {
    check_out_sample
    lay_old_store
    local lock
    for lock in lock gc.lock objects.lock remote.lock; do
        run_ok flock ".perf/store/$lock" timeout 20 perf show --json
        assert_json '[.profiles[].job] | unique | join(" ")' "broken sum"
        [[ ! -L .perf/store ]]
    done
    assert_sample_is_whole
    assert_moved
}

@test "a read-only repository is read where it is, without a warning" {
    ((EUID != 0)) || skip "root may write anywhere"
    check_out_sample
    lay_old_store
    chmod -R a-w .
    assert_jobs "broken sum"
    assert_equal "$stderr" ""
    [[ ! -L .perf/store ]]
}

@test "a repository that was copied or moved uses its own store" {
    commit
    store a
    cp -a "$REPO" ../copy
    store b
    mv ../copy ../moved
    cd ../moved
    store c
    assert_jobs "a c"
    assert_moved
    cd "$REPO"
    assert_jobs "a b"
}

@test "a linked worktree moves the main one's store, and one of a bare repository finds its own" {
    check_out_sample
    lay_old_store
    git worktree add -q ../linked
    cd ../linked
    assert_jobs "broken sum"
    cd "$REPO"
    assert_moved
    git clone -q --bare . ../bare.git
    tar -C ../bare.git -xzf "$SAMPLE-store.tar.gz" --no-same-owner
    git -C ../bare.git worktree add -q ../tree
    cd ../tree
    git clean -qffdx
    assert_jobs "broken sum"
}

@test "each project of a monorepo keeps its store, also through a renaming of its folder" {
    write_file one/.perf/config.yml <<<'jobs: {}'
    write_file two/.perf/config.yml <<<'jobs: {}'
    commit
    (cd one && store a)
    (cd two && store b)
    [[ -d .git/.perf/in/one/store/.git ]]
    mkdir deep
    git mv two deep/three
    cd deep/three
    assert_jobs b
    git clean -qffdx ../..
    assert_jobs b
    cd ../../one
    assert_jobs a
    git -C .perf/store rev-parse -q --verify refs/perf/store
}

@test "PERF_STORE outside the tree is used as it is, and inside it survives git clean" {
    commit
    PERF_STORE=../outside store a
    [[ -d ../outside/.git && ! -L ../outside && ! -e .git/.perf ]]
    mkdir results
    cp -a ../outside results/mine
    export PERF_STORE=results/mine
    store b
    assert_equal "$(git status --porcelain)" ""
    git clean -qffdx
    assert_jobs "a b"
    git -C results/mine rev-parse -q --verify refs/perf/store
    write_file notes/plan <<<text
    PERF_STORE=notes store c
    [[ ! -L notes && -f notes/plan ]]
}

@test "a user's own link to a store elsewhere is followed, also after git clean" {
    commit
    PERF_STORE=../disk store a
    mkdir .perf
    ln -s ../../disk .perf/store
    store b
    git clean -qffdx
    store c
    PERF_STORE=../disk assert_jobs "a b c"
}

@test "what git tracks in the link's place is left alone, and a tracked link is not followed" {
    check_out_sample
    lay_old_store
    git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),.perf/store"
    assert_jobs "broken sum"
    assert_stderr "git tracks it"
    git update-index --force-remove .perf/store
    mv .perf/store ../foreign
    ln -s ../../foreign .perf/store
    git add -f .perf/store
    store mine
    assert_jobs mine
    assert_equal "$(readlink .perf/store)" ../../foreign
}
