#!/usr/bin/env bats
# What shapes a measurement from outside its commit is recorded, and never blamed on a commit.
# shellcheck disable=SC2016 # the variables are perf's

load helpers

# configure COMMAND [JOB'S KEYS] [TOP-LEVEL LINE]: the job's result is the number that it prints.
# It is not paired, so that only the stored profiles can be compared.
configure() {
    write_config <<END
${3-}
jobs:
  a: {command: '$1', collectors: {regex: {pattern: '(?<steps>\d+)', runs: 1}}, pairs: false, ${2-}}
END
}

first_commit() {
    commit First
    perf collect
    FIRST=$(git rev-parse --short=7 HEAD)
}

# assert_not_blamed WHAT: after a change of WHAT that made the number nine times as large.
assert_not_blamed() {
    git commit -q --allow-empty -m 'Add nothing'
    run_ok perf collect
    assert_stderr "$1 changed since $FIRST was measured" "perf collect --force $FIRST"
    run_ok perf log --json
    assert_json '.commits[0].results[0] | [.median, .ratio, .step]' '[90,null,null]'
    assert_json '.commits[0].notes | any(startswith("'"$1"' changed since"))'
    run_ok perf log --oneline
    assert_output "not compared: $1 changed"
    run_ok perf show history -o -
    assert_output "${1##*\'} changed" # SVG escapes an apostrophe
    refute_output 9.0x
    run_status 3 perf check --stored
    assert_contains "$output$stderr" "a change of $1"
    perf site -o "$BATS_TEST_TMPDIR/site"
    assert_equal "$(grep -rlF 9.0x "$BATS_TEST_TMPDIR/site" || true)" ""

    perf collect --force "$FIRST"
    run_ok perf log --json
    assert_json '.commits[0] | [.results[0].ratio, .notes]' '[1,[]]'
    run_ok perf check --stored
}

@test "an edited overlay" {
    echo bench >.gitignore
    echo 10 >bench
    configure 'cat bench' '' 'overlay: bench'
    first_commit
    echo 90 >bench
    assert_not_blamed "the overlay"
}

@test "a paired commit is compared across a change of conditions" {
    configure 'echo $STEPS'
    sed -i 's/pairs: false/pairs: true/' .perf/config.yml
    STEPS=10 first_commit
    commit
    STEPS=90 perf collect
    run_ok perf log --json
    assert_json '.commits[0].results[0] | [.median, .ratio, .step]' '[90,1,null]'
}

@test "an untracked input" {
    echo 'my data' >.gitignore
    echo 10 >'my data'
    configure cat 'input: $root/my data'
    first_commit
    echo 90 >'my data'
    assert_not_blamed 'the file $root/my data'
}

@test "an untracked folder that the command names" {
    echo data >.gitignore
    write_file data/a/b <<<10
    configure 'grep -rh . $root/data'
    first_commit
    write_file data/a/b <<<90
    assert_not_blamed 'the file $root/data'
}

@test "the log says that a changed command starts a new history" {
    configure 'echo 10'
    first_commit
    configure 'echo 90'
    commit
    run_ok perf collect
    assert_stderr "the job's definition changed since $FIRST was measured"
    run_ok perf log --oneline
    assert_output "90 (not compared: the job's definition changed)"
    perf collect "$FIRST"
    run_ok perf log --oneline
    assert_output "90 unchanged"
}

@test "flags in the environment" {
    configure 'cat out' '' 'build: echo ${CFLAGS:-10} >out'
    first_commit
    export CFLAGS=90
    assert_not_blamed '$CFLAGS'
}

@test "a variable that the command uses" {
    configure 'echo $STEPS'
    export STEPS=10
    first_commit
    STEPS=90
    assert_not_blamed '$STEPS'
}

@test "an upgraded compiler" {
    PATH=$BATS_TEST_TMPDIR/bin:$PATH
    write_script "$BATS_TEST_TMPDIR/bin/c++" <<<'echo 10'
    configure 'cat out' '' 'build: c++ >out'
    first_commit
    write_script "$BATS_TEST_TMPDIR/bin/c++" <<<'echo 90'
    assert_not_blamed 'the compiler'
}

@test "a changed option of the collector" {
    configure 'echo 10 and 90'
    sed -i 's/(?<steps>/^&/' .perf/config.yml
    first_commit
    sed -i 's/^\(.*\)^(?<steps>/\1and (?<steps>/' .perf/config.yml
    assert_not_blamed "the collector's options"
}

@test "a tracked input, a generated one and the job's own output are no conditions" {
    configure 'cat - made; echo >>$root/.git/runs' 'input: data, setup: date +%N >made'
    commit_file data 10
    perf collect
    commit_file data 90
    perf collect
    run_ok perf log --json
    assert_json '.commits[0] | [(.results[0].ratio | . != null), .notes]' '[true,[]]'
}

@test "a profile of the first release is compared as before" {
    sample=$PROJECT_ROOT/tests/data/store-v1/on-disk
    git fast-import --quiet <"$sample-repository.fast-import"
    git reset -q --hard
    tar -xzf "$sample-store.tar.gz"
    commit Third
    export PERF_MACHINE=sample CFLAGS=-DUNUSED PATH=$BATS_TEST_TMPDIR/bin:$PATH
    compiler=$(jq -rs '[.[].profiles[].compiler | values][0]' "$sample-profiles.jsonl")
    write_script "$BATS_TEST_TMPDIR/bin/cc" <<<"[ \$1 = --version ] && echo '$compiler' || gcc \"\$@\""
    perf collect memory
    run_ok perf log -n 1 --metric bytes --json
    assert_json '.commits[0].results[0].ratio' 1
}

@test "no value from the environment is stored" {
    export WORD=first-value OTHER=second-value API_TOKEN=third-value CFLAGS=-Dfourth-value
    write_config <<'END'
jobs:
  echo: {command: "echo $WORD $$OTHER >&2; printenv API_TOKEN >&2; false", env: {COPY: $WORD}}
  missing: {command: ./$WORD}
  build: {command: "true", build: "echo $CFLAGS; false"}
END
    commit
    run_status 2 perf collect
    perf collect time --runs 1 --job named -- true "--token=$API_TOKEN"
    run_ok perf export
    assert_output '${WORD} ${OTHER}' './${WORD}' '--token=${API_TOKEN}'
    git -C .perf/store cat-file --batch-all-objects --batch >"$BATS_TEST_TMPDIR/objects"
    assert_equal "$(grep -ac -e -value "$BATS_TEST_TMPDIR/objects")" 0
}
