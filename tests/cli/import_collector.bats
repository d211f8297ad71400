# shellcheck disable=SC2016 # the scripts and the config expand their own variables
load helpers

# bench FACTOR [REDIRECTION]: commits a program whose CSV results are linear in size.
bench() {
    write_script bench <<EOF
{
    echo name,size,time_ms
    for n in 10 20 40 80 160 320; do echo sort,\$n,\$((n * $1)); done
} ${2-}
EOF
    commit "Factor $1"
}

# job OPTIONS
job() {
    write_config <<<"jobs: {suite: {command: ./bench, collectors: {import: {runs: 2, $1}}}}"
}

assert_failure() {
    assert_contains "$output$stderr" "$@"
}

@test "results come from stdout, and stderr is left out" {
    job ""
    bench 1 "; echo warming up >&2"
    run_ok perf collect
    run_ok perf log --json
    assert_json '.commits[0].results | map([.job, .collector, .name, .unit, .class])' \
        '[["suite","import","sort","ns","linear"]]'
}

@test "check and bisect work on a results file" {
    job "file: out.csv"
    bench 1 ">out.csv"
    commit Same
    bench 4 ">out.csv"
    commit Later
    run_ok perf check
    run_status 1 perf check HEAD~2 HEAD~1 --json
    assert_json '.changes | map([.name, .ratio, .size])' '[["sort",4,320]]'
    run_ok perf bisect HEAD~3 HEAD --json
    assert_json .commit "$(git rev-parse HEAD~1)"
    [[ ! -e out.csv ]]
}

@test "a file from an earlier commit, or a tracked one, is no result" {
    job "file: out.csv"
    bench 1 ">out.csv"
    run_ok perf collect
    bench 1 ">/dev/null"
    run_status 2 perf collect
    assert_failure "did not write out.csv"
    commit_file out.csv $'name,time_ms\nsort,1'
    run_status 2 perf collect
    assert_failure "did not write out.csv"
    bench 1 ">>out.csv"
    run_ok perf collect
    run_ok perf show --json
    assert_json '.profiles[0].series[0].count' 12
}

@test "the user's own file is never removed, and counts only if rewritten" {
    job 'file: $root/out.csv'
    bench 1 ">$PWD/out.csv"
    run_ok perf collect
    cp out.csv kept
    bench 1 ">/dev/null"
    run_status 2 perf collect
    assert_failure "is from before"
    run_status 2 perf collect import --file out.csv -- true
    assert_failure "is from before"
    cmp out.csv kept
    run_status 2 perf collect import --file out.csv -- sh -c 'echo sort,640,640 >>out.csv'
    assert_failure "added to out.csv"
    run_ok perf collect import --runs 5 --file out.csv -- cp kept out.csv
}

@test "the file's name may use variables, and results without a size take the job's" {
    write_script bench <<<'printf "name,time_ms\nsort,%d\n" $(($1 * $1)) >"out-$1.csv"'
    write_config <<'EOF'
jobs:
  suite:
    command: ./bench $size
    matrix: {size: [10, 20, 40, 80, 160, 320]}
    collectors: {import: {file: out-$size.csv, runs: 1}}
EOF
    commit
    run_ok perf collect
    run_ok perf show --json
    assert_json '.profiles[0].series[0].class' quadratic
}

@test "a call tree is kept, and check names the function that grew" {
    write_config <<<'jobs: {stacks: {command: cat stacks, collectors: import}}'
    commit_file stacks $'main;parse 10\nmain;print 10'
    commit_file stacks $'main;parse 70\nmain;print 10'
    run_ok perf collect
    run_ok perf show --json
    assert_json '.profiles[0] | [.series[0].median, .functions[0].total]' '[80,80]'
    run_status 1 perf check --json
    assert_json '.changes[0].functions[0].name' parse
}

@test "results that cannot be read fail the run, with their place" {
    commit
    run_status 2 perf collect import -- true
    assert_failure "stdout is empty" "name the 'file'"
    run_status 2 perf collect import --file out -- sh -c 'printf "name,time_ms\na,1\n\0" >out'
    assert_failure "out:3:"
    run_status 2 perf collect import --file . -- true
    assert_failure "not a plain file"
    run_status 2 perf collect import --format cvs -- true
    assert_stderr "unknown format 'cvs'"
}

@test "results that are added to old ones or report a failure are not samples" {
    commit
    printf 'name,time_ms\na,1\n' >mine.csv
    run_status 2 perf collect import --in-place --file mine.csv -- sh -c 'echo a,2 >>mine.csv'
    assert_failure "added to mine.csv, which holds earlier results"
    assert_equal "$(cat mine.csv)" $'name,time_ms\na,1\na,2\na,2' # a failure runs twice
    run_status 2 perf collect import --file out -- mkdir -p out
    assert_failure "out is not a plain file"
    echo '{"version": 1, "profiles": [{"job": "j", "collector": "c", "outcome": "failed",
        "reason": "no disk"}]}' >"$TMPDIR/failed.json"
    run_status 2 perf collect import -- cat "$TMPDIR/failed.json"
    assert_failure "report a failure: no disk"
    run_status 2 perf collect import --file - -- true
    assert_stderr "leave it out to read stdout"
}
