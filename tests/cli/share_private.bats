#!/usr/bin/env bats
# What a push and the site keep back.

load helpers

setup() {
    common_setup
    export PERF_MACHINE=sample
    HUB=$BATS_TEST_TMPDIR/hub.git
    git init -q --bare "$HUB"
    git remote add origin "file://$HUB"
}

# store JOB [REV]
store() {
    printf 'name,ms\nwork,5\nwork,6\n' | perf import - --format csv --job "$1" --rev "${2:-HEAD}" >/dev/null
}

measure() {
    perf collect time --runs 1 --warmup 0 "$@" >/dev/null
}

publish() {
    commit "${1:-Public}" && git push -q origin main
}

# All that the hub has, whether a ref leads to it or not.
hub_text() {
    git -C "$HUB" cat-file --batch-all-objects --batch | tr -cd '[:print:]\n'
}

# assert_push SENT KEPT [ARGUMENT...]
assert_push() {
    run_ok perf push --json "${@:3}"
    assert_json '[.profiles, .kept_back]' "[$1,$2]"
}

own_files() {
    find .git -name .perf -prune -o -type f -exec cksum {} +
}

@test "nothing of an unpushed commit leaves, until the commit does" {
    publish
    store open
    GIT_COMMITTER_DATE='1000000000 +0000' commit Private
    store hidden
    perf accept -m confidential
    run_ok perf push
    assert_output "Pushed 1 profile to origin" "Kept back 1 profile and 1 record of commits that are not on origin"
    refute_contains "$(hub_text)" hidden confidential recorded 1000000000 "$(git rev-parse HEAD | cut -c5-)"
    git push -q origin main
    assert_push 1 0
    assert_json .records 1
    assert_contains "$(hub_text)" hidden confidential "Earliest: 1000000000"
}

@test "a one-off stays with what was derived from it, a named one goes, and --all sends both" {
    publish
    measure -- true --password hunter2
    perf postprocess filter --max 1h >/dev/null
    measure --job echo -- echo named
    run_ok perf push
    assert_output "Pushed 1 profile" "Kept back 2 profiles of one-off commands"
    refute_contains "$(hub_text)" hunter2
    assert_push 2 0 --all
    assert_push 0 0
}

@test "a one-off stays one through an export and an import" {
    publish
    measure -- true --password hunter2
    perf export -o "$TMPDIR/again.perf"
    perf export -o "$TMPDIR/again.csv"
    local file
    for file in "$TMPDIR"/again.{perf,csv}; do
        perf rm HEAD
        perf import "$file"
        assert_push 0 1
    done
    refute_contains "$(hub_text)" hunter2
}

@test "a released store's one-off stays out of the push and the site" {
    local sample=$PROJECT_ROOT/tests/data/store-v1/on-disk
    git fast-import --quiet <"$sample-repository.fast-import"
    git reset -q --hard main
    tar -xzf "$sample-store.tar.gz" --no-same-owner
    git push -q origin main
    run_ok perf push --json
    assert_json '[.kept_back, .kept_back_one_offs]' '[1,1]'
    assert_contains "$(hub_text)" '"job":"named"' '"job":"sum"'
    refute_contains "$(hub_text)" hunter2
    run_ok perf site -o "$TMPDIR/site"
    grep -rq '>named<' "$TMPDIR/site"
    run_status 1 grep -rE '>true<|hunter2' "$TMPDIR/site"
}

@test "a profile without the mark is a one-off if it is named after its command, unless it is configured" {
    write_config <<<'jobs: {kept: {command: ./kept fast}}'
    publish
    store seed
    perf export | jq '.profiles |= [.[0] | del(.one_off) | .kernel = "Linux" | . + (
        {job: "kept", command: "./kept fast"}, {job: "sort", command: "python bench/sort"},
        {job: "made", command: "./made", build: "make"}, {job: "perun", command: "./perun", kernel: null},
        {job: "kept", command: "./kept hunter2", machine: "other"}, {job: "my tool", command: "\"./my tool\" hunter2"},
        {job: "KEY=hunter2", command: "KEY=hunter2 ./tool"}, {job: "tool", command: "$root/tool hunter2"},
        {job: "files", options: {files: "hunter2"}})]' >"$TMPDIR/old.json"
    perf import "$TMPDIR/old.json" >/dev/null
    assert_push 5 5
    refute_contains "$(hub_text)" hunter2
}

@test "the remote is asked, not the tracking refs, and tags and pull requests count" {
    publish
    publish Withdrawn
    store withdrawn
    git -C "$HUB" update-ref refs/heads/main main~
    assert_push 0 1
    git checkout -q --detach main~
    commit Tagged
    store tagged
    git tag -am Release v1
    git push -q origin v1
    git checkout -q --detach main~
    commit Proposed
    store proposed
    git push -q origin HEAD:refs/pull/1/head
    git replace --graft HEAD main
    assert_push 2 1
    refute_contains "$(hub_text)" withdrawn
}

@test "a commit below a tip that the clone lacks is public, and the clone gains nothing" {
    publish
    publish Second
    local options before
    for options in --no-tags --depth=1 --filter=blob:none; do
        git clone -q "$options" "file://$HUB" "$TMPDIR/clone$options"
        cd "$TMPDIR/clone$options"
        store "open$options"
        commit Private
        store hidden
        (cd "$REPO" && commit_file file "$options" && git push -q origin main)
        before=$(own_files)
        assert_push 1 1
        assert_equal "$(own_files)" "$before"
        [[ ! -e .perf/store/commits.git ]]
        git -C "$HUB" config uploadpack.allowFilter true
    done
    refute_contains "$(hub_text)" hidden
}

@test "a commit beyond the edge of a shallow clone is public" {
    publish
    store old
    publish Second
    git clone -q --depth 1 "file://$HUB" ../shallow
    cd ../shallow
    perf pull "$REPO/.perf/store"
    assert_push 1 0
}

@test "each push URL gets what its own refs reach, and one without code is told of --all" {
    publish
    store open
    git init -q --bare ../profiles.git
    git config --add remote.origin.pushurl "$HUB"
    git config --add remote.origin.pushurl ../profiles.git
    run_ok perf push
    assert_output "Pushed 1 profile" "Kept back 1 profile" "perf push --all"
    assert_equal "$(git -C ../profiles.git for-each-ref)" ""
    assert_push 1 0 ../profiles.git --all
    assert_push 0 0
}

@test "a removal of a private commit's profile goes only if the remote has the profile" {
    publish
    commit Private
    store sent
    assert_push 1 0 --all
    store hidden
    perf rm HEAD
    run_ok perf push --json
    assert_json '[.records, .removed, .kept_back_records]' '[1,1,1]'
}

@test "the projects of a monorepo share a remote but not their profiles, and keep what was common" {
    local folder
    for folder in . one "one/é two"; do write_file "$folder/.perf/config.yml" <<<'jobs: {}'; done
    publish
    PERF_STORE=$TMPDIR/common store common
    git -C "$TMPDIR/common" push -q "$HUB" refs/perf/store
    for folder in . one "one/é two"; do
        (cd "$folder" && store "in $folder" && assert_push 1 0)
    done
    git clone -q "$HUB" ../other
    for folder in . one "one/é two"; do
        cd "$REPO/../other/$folder"
        perf pull
        perf gc
        run_ok perf pull
        assert_equal "$output" "Nothing new to pull from origin"
        run_ok perf show --json
        assert_json '[.profiles[].job] | join(",")' "common,in $folder"
        run_ok perf fsck
    done
}

@test "a project in a subfolder is repaired from its own ref, and from a colleague's store" {
    write_file one/.perf/config.yml <<<'jobs: {}'
    publish
    cd one
    store mine
    perf push
    cp -a "$REPO" "$TMPDIR/colleague"
    local id source
    id=$(perf show --json | jq -r '.profiles[0].id')
    for source in origin "$TMPDIR/colleague/one/.perf/store"; do
        perf gc --keep-days 0
        git -C .perf/store rev-list --objects --all | cut -c-40 | grep -v "$id" |
            git -C .perf/store pack-objects -q --stdout >"$TMPDIR/pack"
        rm -f .perf/store/.git/objects/pack/*
        git -C .perf/store unpack-objects -q <"$TMPDIR/pack"
        run_status 2 perf fsck
        run_ok perf fsck --repair "$source"
    done
}
