#!/usr/bin/env bats
# perf collect: what runs, where, in which order, and under which commit it is stored.
# shellcheck disable=SC2016 # the variables are perf's

load helpers

setup() {
    common_setup
    export SEEN=$BATS_TEST_TMPDIR/seen
}

collect() {
    run_ok perf collect --runs 1 --warmup 0 "$@"
}

# What the jobs have appended to $SEEN, on one line.
assert_seen() {
    assert_equal "$(paste -sd' ' "$SEEN")" "$1"
}

note_version() {
    write_config <<<'jobs: {note: {command: "cat version >>$SEEN"}}'
}

@test "a range is measured oldest first, once, unless forced" {
    note_version
    for version in 1 2 3; do commit_file version $version; done
    collect HEAD~2..HEAD --json
    assert_json '[.profiles[].commit] | join(" ")' "$(git rev-parse HEAD~1) $(git rev-parse HEAD)"
    assert_json '[.profiles[0].series[].metric] | sort' '["cpu","rss","system","user","wall"]'
    collect --json
    assert_json '[.measured, .skipped]' '[0,1]'
    collect --force
    collect HEAD~2
    assert_seen "2 3 3 1"
}

@test "WORK is a copy of uncommitted work, and a commit ignores that work" {
    write_config <<<'jobs: {note: {command: "cat *.txt >>$SEEN; touch litter"}}'
    commit_file a.txt committed
    echo changed >a.txt
    echo untracked >b.txt
    collect
    collect WORK --json
    assert_json '.profiles[0].commit' WORK
    assert_seen "committed changed untracked"
    [[ ! -e litter ]]
}

@test "a run in place is stored under HEAD until a tracked file changes" {
    write_config <<<'jobs: {touch: {command: touch litter}}'
    commit_file version 1
    collect --in-place --json
    assert_json '.profiles[0].commit' "$(git rev-parse HEAD)"
    [[ -e litter ]]
    echo 2 >version
    run_ok perf collect time --runs 2 --size 1,2 --job sized --json -- echo '$size'
    assert_json '.profiles[0] | [.commit, .job, .series[0].count]' '["WORK","sized",4]'
}

@test "a dry run lists the matrix and runs nothing" {
    write_config <<<'jobs: {a: {command: "echo $x $y >>$SEEN", matrix: {x: [1, 2], y: [p, q]}}}'
    commit
    collect --dry-run --json --job 'a[x=2*'
    assert_json '[.. | .job? // empty] | join(" ")' 'a[x=2,y=p] a[x=2,y=q]'
    [[ ! -e $SEEN ]]
}

@test "setup, input, env and root reach the command, and a value stays one argument" {
    write_config <<'END'
jobs:
  a:
    setup: cp $root/untracked in-$size
    input: in-$size
    env: {GREETING: hello-$size}
    command: ./note $word
    matrix: {word: ["two words; *"], size: [7]}
END
    write_script note <<<'echo "$#:$1:$GREETING:$(cat)" >>"$SEEN"'
    commit
    echo data >untracked
    collect
    assert_seen "1:two words; *:hello-7:data"
}

@test "a setup whose files may be replaced by the next size's runs just before its own size" {
    local setup
    for setup in 'cp $input data' 'cp $input copy-$size && cp copy-$size data'; do
        write_config <<END
jobs:
  a:
    input: [{repeat: x}]
    matrix: {size: [1, 2, 3]}
    setup: $setup
    command: echo \$size \$(cat data) >>\$SEEN; test copy-\$size
    collectors: {time: {runs: 1, warmup: 0}}
    pairs: false
END
        commit
        rm -f "$SEEN"
        run_ok perf collect
        assert_equal "$(xargs <"$SEEN")" "1 x 2 xx 3 xxx"
    done
}

@test "an overlay measures a commit that is older than the benchmark" {
    commit_file version old
    commit_file version new
    write_config <<<'{overlay: [bench/], jobs: {a: {command: bench/run}}}'
    write_script bench/run <<<'cat version >>"$SEEN"'
    collect HEAD~1
    assert_seen old
}

@test "each round visits every size, the first in order and the others shuffled" {
    run_ok perf collect time --runs 4 --warmup 1 --size 1..9+1 -- sh -c 'echo $size >>"$SEEN"'
    rounds=$(xargs -n 9 <"$SEEN")
    assert_equal "$(head -n 1 <<<"$rounds")" "1 2 3 4 5 6 7 8 9"
    assert_equal "$(wc -l <<<"$rounds")" 5
    while read -r round; do
        assert_equal "$(tr ' ' '\n' <<<"$round" | sort | xargs)" "1 2 3 4 5 6 7 8 9"
    done <<<"$rounds"
    (($(sort -u <<<"$rounds" | wc -l) > 2))
}

@test "a terminal gets a progress line, and a pipe does not" {
    note_version
    commit_file version 1
    TERM=xterm run_ok script -qec 'perf collect --runs 1' /dev/null </dev/null
    assert_output '[1/1]' 'checking out'
    collect --force
    refute_contains "$output$stderr" '[1/1]'
}

@test "a submodule is checked out at the commit that each revision records" {
    new_repo "$BATS_TEST_TMPDIR/library"
    commit_file version 1
    commit_file version 2
    cd "$REPO"
    commit
    write_config <<<'jobs: {note: {command: "cat library/version >>$SEEN"}}'
    git -c protocol.file.allow=always submodule -q add "$BATS_TEST_TMPDIR/library"
    commit
    git -C library checkout -q HEAD~1
    commit
    collect HEAD~2..
    assert_seen "2 1"
    assert_equal "$(git status --porcelain)" ""

    git submodule -q deinit library
    rm -rf .git/perf/checkouts .git/modules
    run_status 2 perf collect --force
    assert_stderr "git submodule update --init"
    run_status 2 perf collect --force HEAD~2..
    assert_equal "$(grep -c 'is left empty' <<<"$stderr")" 1

    echo 3 >library/version
    write_config <<<'{overlay: [library/version], jobs: {note: {command: "true"}}}'
    run_status 2 perf collect
    assert_stderr "no file of the overlay library/version" submodule

    rm -r .perf/config.yml library/version
    commit_file CMakeLists.txt $'project(p NONE)\nenable_testing()\ninclude(library/a.cmake)'
    run_ok perf init --no-hook
    assert_stderr "could not be configured" "a submodule is empty"
}

@test "--size is refused where no job has sizes" {
    note_version
    run_status 2 perf collect WORK --size 1,2
    assert_stderr "has sizes"
}

@test "a job without a command, and a missing overlay, are named and store nothing" {
    write_config <<<'jobs: {a: {collectors: time}}'
    commit
    run_status 2 perf collect
    assert_stderr "config.yml:1: job 'a' has no 'command'"
    write_config <<<'{overlay: [bench/], jobs: {a: {command: "true"}}}'
    run_status 2 perf collect
    assert_stderr "the overlay bench" "take it out of the config"
    run_ok perf log --json
    assert_json '[.commits[] | .results[], .failures[]?]' '[]'
}
