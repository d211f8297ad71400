#!/usr/bin/env bats
# Commands that cannot be carried out as given: each says why, and changes nothing.
# shellcheck disable=SC2016 # the variables are perf's

load helpers

setup() {
    common_setup
    write_config <<<'jobs: {a: {command: "true", collectors: {time: {runs: 1, warmup: 0}}}}'
    printf 'name,ms\nwork,5\n' >a.csv
    commit First
    commit Second
    perf import a.csv >/dev/null
}

state() {
    git -C .perf/store for-each-ref && git status --short
}

# Each line of stdin is "ARGUMENTS | part of the message".
assert_refused() {
    local before line words
    before=$(state)
    while IFS= read -r line; do
        read -ra words <<<"${line%% | *}"
        run_status 2 perf "${words[@]}" </dev/null
        assert_stderr "${line#* | }"
    done
    assert_equal "$(state)" "$before"
}

@test "collect refuses what it cannot measure" {
    assert_refused <<'EOF'
collect HEAD~ -- true | 'HEAD~' cannot be a revision
collect --job a[1] -- true | must not be empty, or hold brackets
collect -- echo $size | give the sizes
collect --job b | 'b'
collect memory | uses the collector memory
collect HEAD~ --in-place | leave it out to measure
collect regex --pattern . --better lower --higher-is-better -- true | contradicts
EOF
}

@test "a missing or stray word is named" {
    assert_refused <<'EOF'
zzzzzz | 'perf help' lists them
-C | -C needs a folder
-C absent log | cannot change to absent
log --zzzzzz | 'perf log --help' lists them
export HEAD HEAD~ | unexpected 'HEAD~'
bisect | name a good commit and a bad one
import | name a file
import a.csv --job= | --job needs a name
mark | name the C files
postprocess | regression
site -o - | needs the name of a folder
show HEAD bars --json -o - | both want stdout
show HEAD~..HEAD history --json -o - | both want stdout
show --job b | of a job 'b', only of a
export HEAD~..HEAD --job b | has a profile of that job
rm HEAD --job b --machine c | for the job 'b' from the machine 'c'
EOF
}

@test "a file of several commits is not exported as one, nor are its jobs given one name" {
    commit Third
    perf import a.csv --job c >/dev/null
    perf export HEAD~2..HEAD -o ../two.json
    assert_refused <<'EOF'
export ../two.json -o out.perf | holds one commit, and
import ../two.json --job one | --job
EOF
}

@test "output that cannot be written is an error" {
    run_status 2 sh -c 'perf export >/dev/full'
    assert_stderr "cannot write the output: No space left"
}

@test "outside a repository a command is measured, and nothing is stored" {
    mkdir ../plain && cd ../plain
    run_ok perf collect time --runs 1 --warmup 0 -- true
    assert_stderr "the result is not stored"
    assert_output wall
    assert_equal "$(ls -A)" ""
}

@test "a profile of a commit that the repository lacks goes to HEAD, with a warning" {
    perf export | jq '.profiles[] |= (.commit = "1" * 40 | .job = "far")' >../far.json
    run_ok perf import ../far.json
    assert_stderr "was measured at 111111111111, which this repository lacks"
    run_ok perf show --job far --json
    assert_json '.profiles[0].commit' "$(git rev-parse HEAD)"
}

@test "postprocessors refuse options that make no sense" {
    assert_refused <<'EOF'
postprocess bin --statistic most | expected median, mean, min, max
postprocess normalize --against HEAD~ --per-element | not both
postprocess normalize --per-element | size
EOF
}

@test "files that cannot become one profile are named, and call trees that can are added" {
    printf 'main;parse 3\n' >../one.folded
    printf 'main;parse 4\nmain;print 1\n' >../two.folded
    printf 'name,size,ms\nwork,1,5\n' >../sized.csv
    printf '%s -- time : %ss\n' main 1 END 2 >../calls.log
    perf export | jq '.profiles += .profiles' >../twice.json
    assert_refused <<'EOF'
import ../twice.json | has two profiles of the job a
EOF
    run_status 2 perf import a.csv ../sized.csv --job c
    assert_stderr "sized.csv cannot join a.csv" "a series has sizes in only one of them"
    run_status 2 perf import ../one.folded ../calls.log --job d
    assert_stderr "their call trees have different costs"
    run_ok perf export --job d --format folded
    assert_equal "$output" 'main;parse 3'
    run_ok perf import ../one.folded ../two.folded --job b
    run_ok perf export --job b --format folded
    assert_equal "$output" $'main;parse 7\nmain;print 1'
}
