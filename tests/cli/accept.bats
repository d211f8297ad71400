load helpers

# The jobs sort and parse report the seconds in the files of those names.
setup() {
    common_setup
    write_config <<'END'
jobs:
  sort: {command: cat sort, collectors: {regex: {pattern: '(.+)', unit: s, runs: 5, warmup: 0}}}
  parse: {command: cat parse, collectors: {regex: {pattern: '(.+)', unit: s, runs: 5, warmup: 0}}}
END
    echo 0.01 | tee sort >parse
    commit Base
}

# check_stored STATUS JOB BASE REV
check_stored() {
    perf collect --job "$2" "$3" &>/dev/null
    perf collect --job "$2" "$4" &>/dev/null
    run_status "$1" perf check --stored --job "${@:2}"
}

assert_listed() {
    run_ok perf accept --list --json "${@:2}"
    assert_json '[.acceptances[] | [.job, .reason]]' "$1"
}

@test "an accepted regression passes, with its reason, until it is undone" {
    commit_file sort 0.2
    check_stored 1 sort HEAD~ HEAD
    run_ok perf accept --job parse
    check_stored 1 sort HEAD~ HEAD
    run_ok perf accept --job 'so*' -m 'new index'
    check_stored 0 sort HEAD~ HEAD
    assert_output 'accepted: new index'
    run_ok perf compare HEAD~ HEAD --json
    assert_json '.changes[] | select(.metric == "wall") | .accepted' 'new index'
    run_ok perf accept --undo --job 'so*'
    assert_listed '[["parse",null]]'
    check_stored 1 sort HEAD~ HEAD
    assert_equal "$(git status --porcelain)" ''
}

@test "a later regression outside the range still fails" {
    commit_file sort 0.1
    perf accept
    commit_file sort 0.8
    check_stored 1 sort HEAD~ HEAD
}

@test "a trailer on a merged branch passes a live check" {
    git checkout -q -b topic
    commit_file sort 0.2 $'Index\n\nperf-accept: sort* -- new index'
    git checkout -q main
    git merge -q --no-ff -m Merge topic
    run_ok perf check --job sort
    assert_output 'accepted: new index'
}

@test "a misspelt trailer is pointed out" {
    commit_file sort 0.2 $'Index\n\nPerf-Accept: srot'
    check_stored 1 sort HEAD~ HEAD
    assert_output "accepts 'srot', which matches no job"
}

@test "trailers are read as people write them" {
    local line expected
    while IFS='|' read -r line expected; do
        git commit -q --allow-empty --cleanup=verbatim -m "$(printf 'Subject\n\n%b' "$line")"
        assert_listed "$expected" HEAD
    done <<'END'
Perf-Accept: sort|[["sort",null]]
PERF-ACCEPT :sort\r\n|[["sort",null]]
Perf-Accept: sort* a new index|[["sort*","a new index"]]
Perf-Accept: sort: -O0 now|[["sort","-O0 now"]]
Perf-Accept: sort -- a long\n  reason\nOther: x|[["sort","a long reason"]]
Perf-Accept: a, b -- why\n\nProse\nPerf-Accept: c|[["a","why"],["b","why"],["c",null]]
Perf-Accept: sort[a=1,b=x y] why|[["sort[a=1,b=x y]","why"]]
Perf-Accept: "my job" why|[["my job","why"]]
Perf-Accept:|[]
Perf-Accepted: sort|[]
Write this:\n    Perf-Accept: sort|[]
END
}

@test "accepting again replaces the reason, and rewrites nothing in the store" {
    perf accept -m first
    before=$(git -C .perf/store rev-parse refs/perf/store)
    perf accept
    assert_equal "$(git -C .perf/store rev-parse refs/perf/store)" "$before"
    perf accept -m $'"second"\n=2'
    assert_listed '[["*","\"second\"\n=2"]]'
    perf accept --undo
    assert_listed '[]'
    perf accept -m first
    assert_listed '[["*","first"]]'
    assert_equal "$(git -C .perf/store diff --name-status "$before" refs/perf/store | cut -c1 | uniq)" A
    run_ok git -C .perf/store fsck --strict
}

@test "--list takes the history, a range or a commit" {
    perf accept --job sort
    commit $'Next\n\nPerf-Accept: parse'
    commit
    assert_listed '[["parse",null],["sort",null]]'
    assert_json '[.acceptances[].source]' '["trailer","record"]'
    assert_listed '[["parse",null]]' HEAD~2..
    assert_listed '[["sort",null]]' --job sort
    assert_listed '[]' HEAD
}

@test "an acceptance follows an amend only if that keeps the tree" {
    perf init --hook >/dev/null
    perf accept -m replaced
    perf accept -m intended
    git commit -q --amend -m Reworded 3>&- 4>&-
    perf status --wait >/dev/null
    assert_listed '[["*","intended"]]' HEAD
    write_file sort <<<0.02
    git commit -qa --amend -m Changed 3>&- 4>&-
    perf status --wait >/dev/null
    assert_listed '[]' HEAD
}

@test "what cannot be accepted or undone is an error" {
    run_status 2 perf accept --job srot
    assert_stderr "no job matches 'srot'" "'sort'"
    run_status 2 perf accept WORK
    assert_stderr Perf-Accept
    run_status 2 perf accept HEAD..HEAD
    assert_stderr range
    run_status 2 perf accept --undo
    assert_stderr 'no acceptance'
    run_status 2 perf accept --undo --list
    assert_listed '[]'
    commit $'Next\n\nPerf-Accept: parse'
    run_status 2 perf accept --undo
    assert_stderr reword
}
