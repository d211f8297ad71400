#!/usr/bin/env bats
# The store on disk: its format version, its locks, and what it survives.

load helpers

in_store() {
    git --git-dir=.perf/store/.git "$@"
}

measure() {
    perf collect time --runs 1 --warmup 0 --job "$1" -- true
}

assert_jobs() {
    run_ok perf show --json
    assert_json '[.profiles[].job] | sort | join(" ")' "$1"
}

# load_sample PREFIX: a repository and its store.
load_sample() {
    git fast-import --quiet <"$1repository.fast-import"
    git init -q .perf/store
    in_store fast-import --quiet <"$1store.fast-import"
}

# assert_recorded FILE: the export in $output has these profiles.
assert_recorded() {
    local changed
    # Later releases may add members, so only those that were recorded are compared.
    changed=$(jq -c --slurpfile old "$1" '.profiles as $new | [$old |
        paths(type != "object" and type != "array") as $path |
        select(getpath($path) != ($new | getpath($path))) | $path]' <<<"$output")
    assert_equal "$changed" '[]'
}

@test "a store of format 1 is read" {
    load_sample "$PROJECT_ROOT/tests/data/store-v1/"
    PERF_MACHINE=sample run_ok perf show main --json
    assert_json '.profiles[0] | [.job, .machine, .series[0].metric, .series[0].count]' \
        '["count","sample","wall",12]'
    assert_json '.profiles[0].series[0] | [.min, .total]' '[1594581,59350378]'
    assert_json '.profiles[0].series[0].models | length > 0'
}

@test "a store of format 1 with every kind of profile and record opens whole" {
    sample=$PROJECT_ROOT/tests/data/store-v1/whole
    load_sample "$sample-"
    run_ok perf fsck --json
    assert_json '[.profiles, .records, .damage]' '[8,4,[]]'
    run_ok perf accept --list main --json
    assert_json '[.acceptances[] | [.job, .reason]]' '[["rate","A slower mode"]]'
    run_ok perf show WORK --json
    assert_json '[.profiles[].job]' '["gone"]'
    run_ok perf export main
    assert_json '[.profiles[].job]' '["broken","calls","graph","heap","rate"]'
    assert_recorded "$sample-profiles.jsonl"
}

@test "a store of format 1 with lines, cases, samples and a pairing opens whole" {
    sample=$PROJECT_ROOT/tests/data/store-v1/lines
    load_sample "$sample-"
    run_ok perf fsck --json
    assert_json '[.profiles, .damage]' '[12,[]]'
    run_ok perf export main
    assert_recorded "$sample-profiles.jsonl"
    run_ok perf show main --json
    assert_json '[.profiles[] | [.job, .method, .lines[0].file]]' \
        '[["counted","compiler","sum.h"],["paired",null,null],["sampled","events","sum.h"],["suite",null,"sum.h"]]'
    assert_json '.profiles[0].lines[0] | [.line, .cost, .class]' '[4,3000004,"linear"]'
    run_ok perf show main lines --job suite --series Sum
    assert_contains "$output" "60.0 k instructions at n = 1000" "total = total + i;"
    run_ok perf log main --job paired --json
    assert_json '.commits[0].results[] | select(.metric == "cpu") | [.basis, .verdict]' '["paired","regression"]'
}

@test "a newer format is refused by name, and left as it is" {
    commit
    measure a
    tree=$(printf '100644 blob %s\tformat\n' "$(in_store hash-object -w --stdin <<<2)" | in_store mktree)
    newer=$(in_store commit-tree -m Newer "$tree")
    in_store update-ref refs/perf/store "$newer"
    run_status 2 perf show
    assert_stderr "has format 2" "upgrade perf"
    run_status 2 measure b
    assert_equal "$(in_store rev-parse refs/perf/store)" "$newer"
}

@test "a store without a readable format says what to do, and is left as it is" {
    commit
    measure a
    local name other
    for name in format other; do
        other=$(printf '100644 blob %s\t%s\n' "$(in_store hash-object -w --stdin <<<junk)" $name |
            in_store mktree)
        other=$(in_store commit-tree -m Other "$other")
        in_store update-ref refs/perf/store "$other"
        run_status 2 perf gc
        assert_stderr "format version; move it aside"
        assert_equal "$(in_store rev-parse refs/perf/store)" "$other"
    done
}

@test "the ref lock of a killed writer does not block the next" {
    commit
    measure a
    touch .perf/store/.git/refs/perf/store.lock
    measure b
    assert_jobs "a b"
}

@test "commands that start together all store their profiles" {
    commit
    writers=()
    for job in a b c d; do
        measure $job 3>&- &
        writers+=($!)
    done
    for writer in "${writers[@]}"; do wait "$writer"; done
    assert_jobs "a b c d"
    in_store fsck --strict
}

@test "git clean -fdx spares the store" {
    commit
    measure a
    git clean -fdx
    assert_jobs a
}
