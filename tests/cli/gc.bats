#!/usr/bin/env bats
# perf gc: what it packs, what it trims, and all that it must leave alone.

load helpers

setup() {
    common_setup
    write_config <<<'jobs: {nothing: {command: "true", collectors: {time: {runs: 2, warmup: 0}}}}'
    commit_file file 0
    perf init --no-hook >/dev/null
}

in_store() {
    git -C .perf/store "$@"
}

# measure TEXT: commits it, and stores a profile.
measure() {
    commit_file file "$1" && perf collect HEAD &>/dev/null
}

profile_ids() {
    in_store ls-tree -r "${1:-refs/perf/store}" | grep -v 'format$' | cut -c13-52
}

loose_count() {
    in_store count-objects | cut -d' ' -f1
}

object_files() {
    find .perf/store/.git/objects -type f | sort
}

# Empty objects, as a power cut leaves them, and enough to make packing due.
litter() {
    local digits
    digits=$(printf '%037d' 0)
    mkdir -p .perf/store/.git/objects/{0..9}0
    touch .perf/store/.git/objects/{0..9}0/"$digits"{0..9}
}

@test "gc squashes and packs, and the history reads the same" {
    measure 1 && measure 2 && perf accept >/dev/null
    local before earliest
    before=$(perf log --json && perf accept --list)
    earliest=$(in_store log -1 --format=%b refs/perf/store)
    run_ok perf gc
    assert_output "Packed the store from"
    assert_equal "$(loose_count) $(in_store rev-list --count refs/perf/store)" "0 1"
    assert_equal "$(in_store log -1 --format=%b refs/perf/store)" "$earliest"
    assert_equal "$(in_store fsck --unreachable 2>/dev/null)" ""
    run_ok git verify-pack -s .perf/store/.git/objects/pack/*.idx
    assert_output "non delta"
    refute_output "chain length" # so that one bad byte costs one object
    rm -r .git/perf/cache
    assert_equal "$(perf log --json && perf accept --list)" "$before"
    run_ok perf gc
    measure 3
    assert_equal "$(profile_ids | wc -l)" 5 # with the record and its index
}

@test "gc without a store makes none" {
    rm -rf .perf/store .git/.perf
    run_ok perf gc
    assert_output "Nothing to delete"
    [[ ! -e .perf/store && ! -e .git/.perf ]]
}

@test "gc refuses a damaged store, and deletes nothing" {
    measure 1 && measure 2
    local id path files
    for id in "$(profile_ids | head -1)" "$(in_store ls-tree -d refs/perf/store | head -1 | cut -c13-52)"; do
        path=.perf/store/.git/objects/${id:0:2}/${id:2}
        mv "$path" "$TMPDIR/sound" && head -c 20 "$TMPDIR/sound" >"$path"
        files=$(object_files)
        run_status 2 perf gc
        assert_stderr "${id:0:12}" "perf fsck"
        assert_equal "$(object_files)" "$files"
        mv -f "$TMPDIR/sound" "$path"
    done
    run_ok perf gc
}

@test "gc keeps a profile that a lost ref led to" {
    measure 1
    local id
    id=$(profile_ids)
    rm .perf/store/.git/{refs/perf/store,has-store}
    measure 2
    run_ok perf gc --json
    assert_json .strays 1
    in_store cat-file -e "$id"
}

@test "gc trims old checkouts, caches and WORK, and keeps the recent" {
    measure 1
    echo changed >file
    perf collect WORK &>/dev/null && perf log >/dev/null
    local id
    id=$(profile_ids refs/perf/local)
    run_ok perf gc --json
    assert_json '[.checkouts, .files, .work_profiles]' '[0,0,0]'

    find .git/perf/{checkouts,cache} -exec touch -h -d '15 days ago' {} +
    run_ok perf gc --dry-run
    assert_output "Would delete 1 scratch checkout"
    run_ok flock .git/perf/measuring.lock perf gc --json
    assert_json '.checkouts == 0 and .files > 0'
    run_ok perf gc --json
    assert_json '[.checkouts, .work_profiles]' '[1,0]'
    assert_equal "$(find .git/perf/checkouts .git/perf/cache -type f)" ""

    run_ok perf gc --keep-days 0
    assert_output "Dropped 1 old profile of WORK"
    run ! in_store cat-file -e "$id"
    assert_equal "$(profile_ids | wc -l)" 1
    run_ok perf collect WORK
}

@test "--unreachable drops only what no ref, reflog, working tree or tree leads to" {
    measure kept
    git checkout -q --detach main && measure "in a working tree"
    git worktree add -q --detach ../linked HEAD
    git checkout -q --detach main && measure gone
    local gone
    gone=$(git rev-parse HEAD)
    git checkout -q main && measure reworded && git commit -q --amend -m Other

    run_ok perf gc --unreachable --dry-run --json
    assert_json .unreachable '[]'
    git reflog expire --expire=now --all
    run_ok perf gc
    run_ok perf gc --unreachable --dry-run
    assert_output "Would drop 1 profile of" "${gone:0:7}"
    assert_equal "$(profile_ids | wc -l)" 4
    run_ok perf gc --unreachable --json
    assert_json '[.unreachable[].commit]' "[\"$gone\"]"
    assert_equal "$(profile_ids | wc -l)" 3 # and no record

    git rev-parse HEAD >.git/shallow
    run_status 2 perf gc --unreachable
    assert_stderr shallow
}

@test "gc keeps only a remote's latest commit, and sharing goes on" {
    git init -q --bare ../remote.git && git remote add origin ../remote.git
    git init -q --bare ../second.git
    measure 1 && perf push --all >/dev/null
    local first
    first=$(git -C ../remote.git rev-parse refs/perf/store)
    measure 2 && perf push --all >/dev/null
    run_ok perf gc
    run ! in_store cat-file -e "$first"
    run_ok in_store rev-list --count refs/perf/remotes/origin
    assert_equal "$output" 1
    run_ok in_store fsck

    measure 3
    run_ok perf push --all
    run_ok perf push --all ../second.git
    git clone -q . ../clone
    (cd ../clone && perf pull ../remote.git && measure 4 && perf push --all ../remote.git) >/dev/null
    run_ok perf pull
    assert_equal "$(profile_ids | wc -l)" 4
    run_ok git -C ../remote.git fsck

    run_ok perf gc --keep-days 0
    assert_equal "$(in_store for-each-ref refs/perf/remotes)" ""
    run_ok perf pull
    run_ok in_store fsck
}

is_packed() {
    (($(loose_count) == 0))
}

@test "a write starts packing in the background, when it is due" {
    measure 1
    run_ok perf status --wait
    run ! is_packed
    litter
    measure 2 3>&-
    wait_until is_packed
    assert_equal "$(profile_ids | wc -l)" 2
}

@test "a measurement goes ahead of packing in the background" {
    measure 1
    litter
    write_script "$TMPDIR/bin/git" <<EOF
case "\$*" in *pack-objects*) touch "$TMPDIR/packing" && exec sleep 100 ;; esac
exec "$(command -v git)" "\$@"
EOF
    PATH=$TMPDIR/bin:$PATH perf accept >/dev/null 3>&-
    wait_until test -e "$TMPDIR/packing"
    commit_file file 2
    run_ok timeout 60 perf collect HEAD 3>&-
    wait_until is_packed
}

@test "--unreachable says what it dropped, if packing then fails" {
    measure kept
    local kept
    kept=$(profile_ids)
    git checkout -q --detach && measure gone && git checkout -q main
    git reflog expire --expire=now --all
    rm -f ".perf/store/.git/objects/${kept:0:2}/${kept:2}"
    run_status 2 perf gc --unreachable
    assert_stderr "dropped 1 profile, but cannot pack the rest" "perf fsck"
    assert_equal "$(profile_ids)" "$kept"
}

@test "--unreachable drops nothing when it cannot read what it would drop" {
    measure kept
    local kept id path tip
    kept=$(profile_ids)
    git checkout -q --detach && measure gone && git checkout -q main
    git reflog expire --expire=now --all
    tip=$(in_store rev-parse refs/perf/store)
    for id in "$(profile_ids | grep -v "$kept")" "$(in_store ls-tree -d "$tip" | tail -1 | cut -c13-52)"; do
        path=.perf/store/.git/objects/${id:0:2}/${id:2}
        mv "$path" "$TMPDIR/sound"
        run_status 2 perf gc --unreachable
        assert_stderr "is lost or damaged" "perf fsck"
        assert_equal "$(in_store rev-parse refs/perf/store)" "$tip"
        mv "$TMPDIR/sound" "$path"
    done
}
