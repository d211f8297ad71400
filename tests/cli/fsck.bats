#!/usr/bin/env bats
# perf fsck, and what the other commands do with a damaged store.

load helpers

STORE=.perf/store/.git

# Two commits, each with profiles of the jobs a and b.
setup() {
    common_setup
    write_config <<<'jobs:
  a: {command: "true", collectors: {time: {runs: 3, warmup: 0}}}
  b: {command: "true", collectors: {time: {runs: 3, warmup: 0}}}'
    commit First
    commit Second
    perf collect HEAD~1 &>/dev/null
    perf collect &>/dev/null
}

in_store() {
    git --git-dir=$STORE "$@"
}

id_of() {
    perf show "$1" --job "$2" --json | jq -r '.profiles[0].id'
}

folder_of() {
    git rev-parse "$1" | sed -E 's,(..)(..),\1/\2/,'
}

cut_short() {
    local file=$STORE/objects/${1:0:2}/${1:2}
    chmod u+w "$file" && truncate -s -9 "$file"
}

add_origin() {
    git init -q --bare ../origin
    git remote add origin ../origin
    git push -q origin main
    perf push >/dev/null
}

assert_jobs() {
    run_ok perf show "$1" --json
    assert_json '[.profiles[].job] | join(" ")' "$2"
}

@test "one bad profile hides no other, and is measured again" {
    id=$(id_of HEAD a)
    cut_short "$id"
    for command in "log" "show" "compare HEAD~1 HEAD" "export --format json -o -" "status" \
        "show HEAD~1..HEAD history -o ../history.svg" "site -o ../site"; do
        # shellcheck disable=SC2086
        run_ok perf $command
        assert_stderr "the profile ${id:0:12}" "perf fsck --repair"
    done
    assert_jobs HEAD b
    run_ok perf log --json
    assert_json '[.commits[] | [.results[].job] | unique]' '[["b"],["a","b"]]'
    run_status 2 perf check --stored --threshold 1000 --memory-threshold 1000 --json
    assert_stderr "the profile ${id:0:12}"
    assert_output "a was not compared"
    assert_json '[.changes[].job] | unique' '["b"]'
    run_ok perf collect
    assert_jobs HEAD "a b"
}

@test "fsck names a damaged profile, and restores it from origin" {
    run_ok perf fsck
    assert_output "4 sound profiles and 0 records; no damage"
    add_origin
    id=$(id_of HEAD a)
    cut_short "$id"
    run_status 2 perf fsck
    assert_output "the profile ${id:0:12} of $(git rev-parse --short=7 HEAD)" "perf fsck --repair"
    run_status 2 perf fsck origin
    assert_stderr "add --repair"
    run_status 2 perf fsck --repair orign
    assert_stderr "no remote 'orign'"
    run_ok perf fsck --repair --json
    assert_json '[.profiles, (.damage[] | .kind, .state)]' '[4,"object","repaired","profile","repaired"]'
    assert_equal "$(id_of HEAD a)" "$id"
    assert_equal "$(ls .perf/store/damaged)" "${id:2}"
    run_ok perf pull
}

@test "what cannot be restored is dropped only on request, and not while the remote is away" {
    cut_short "$(id_of HEAD a)"
    run_status 2 perf fsck --repair
    assert_output "3 sound profiles" "perf fsck --drop"
    git remote add origin ../gone
    run_status 2 perf fsck --drop
    assert_stderr "cannot fetch from origin"
    git remote remove origin
    run_ok perf fsck --drop --json
    assert_json '.damage[0] | [.kind, .state]' '["profile","dropped"]'
    assert_jobs HEAD b
    assert_equal "$stderr" ""
    run_ok perf gc
}

@test "a lost folder hides no other commit, and is rebuilt exactly" {
    perf accept >/dev/null
    cut_short "$(in_store rev-parse "refs/perf/store:$(folder_of HEAD)")"
    run_ok perf log --json
    assert_json '[.commits[].results != []]' '[false,true]'
    assert_stderr "lost a folder" "perf fsck --repair"
    run_status 2 perf gc
    assert_stderr "perf fsck --repair"
    run_ok perf fsck --repair --json
    assert_json '[.records, (.damage[] | select(.kind == "folder") | .state)]' '[1,"repaired"]'
    assert_jobs HEAD "a b"
}

@test "lost refs are noticed and rebuilt, and removed profiles stay removed" {
    echo change >file && git add file
    perf collect WORK &>/dev/null
    perf rm HEAD --job a >/dev/null
    perf rm WORK --job b >/dev/null
    rm $STORE/refs/perf/{store,local}
    run_status 2 perf log
    assert_stderr "has lost refs/perf/store" "perf fsck --repair"
    run_ok perf fsck --repair
    assert_output "rebuilt   the ref refs/perf/store" "rebuilt   the ref refs/perf/local"
    assert_jobs HEAD b
    assert_jobs HEAD~1 "a b"
    assert_jobs WORK a
}

@test "junk in locks, the cache and the queue does no harm" {
    perf gc >/dev/null
    expected=$(perf log)
    for file in .perf/store/*lock .git/perf/*.lock .git/perf/cache/* $STORE/refs/perf/store.lock; do
        [[ -d $file ]] || echo junk >"$file"
    done
    assert_equal "$(perf log)" "$expected"
    mkdir -p ".git/perf/queue/$(printf '%061d' 0)"
    commit Third
    : >".git/perf/queue/$(printf '%020d' 1)-$(git rev-parse HEAD)"
    run_ok perf status --wait
    assert_jobs HEAD "a b"
    run_ok perf fsck
    rm .perf/store/lock && mkdir .perf/store/lock
    run_status 2 perf accept
    assert_stderr ".perf/store/lock" "delete it"
}

@test "commits stay queued until the store is repaired" {
    perf init >/dev/null
    : >$STORE/refs/perf/store
    commit_file file text
    run_status 2 perf status --wait
    assert_stderr "perf fsck --repair" "stay queued"
    run_ok perf fsck --repair
    run_ok perf status --wait
    assert_jobs HEAD "a b"
}
