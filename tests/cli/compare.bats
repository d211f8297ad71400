load helpers

# times_near FILE MILLISECONDS: five samples near that value.
times_near() {
    { echo name,time_ms && printf "parse,$2.%s\n" 0 1 2 3 4; } | write_file "$1"
}

# commit_sleep SECONDS: commits and measures a job that takes that long.
commit_sleep() {
    write_config <<<'jobs: {nap: {command: ./nap, collectors: {time: {runs: 5, warmup: 0}}},
        idle: {command: "true", collectors: {time: {runs: 2}}}}'
    write_script nap <<<"exec sleep $1"
    commit && perf collect >/dev/null 2>&1
}

@test "two files are compared outside a repository, and a regression exits with 0" {
    cd "$TMPDIR"
    times_near old.csv 100
    times_near new.csv 400
    run_ok perf compare old.csv new.csv --json
    assert_json '[.verdict, .compared, .old, .new]' '["regression",1,"old.csv","new.csv"]'
    assert_json '.changes[0] | .low <= .ratio and .ratio <= .high and (.ratio * 100 | round) == 399'
    run_ok perf compare new.csv old.csv --json
    assert_json .verdict improvement
    run_ok perf compare old.csv - --json <<<"$(cat old.csv)"
    assert_json .verdict unchanged
    run_ok perf compare old.csv new.csv --threshold 900% --json
    assert_json .verdict unchanged
}

@test "the table comes as text, Markdown or JUnit, on stdout or in a file" {
    times_near a/times.csv 100
    times_near b/times.csv 400
    run_ok perf compare a/times.csv b/times.csv --input-format csv
    assert_output a/times.csv b/times.csv regression
    run_ok perf compare a/times.csv b/times.csv --format markdown -o -
    assert_output '| **regression** |'
    run_ok perf compare a/times.csv b/times.csv --format junit -o report.xml
    assert_equal "$output" report.xml
    assert_contains "$(cat report.xml)" '<failure'
    run_ok perf compare a/times.csv b/times.csv --format markdown -o report.md --json
    assert_json '[.verdict, .path]' '["regression","report.md"]'
    assert_contains "$(cat report.md)" '**regression**'
}

@test "revisions are compared with each other, and with a file" {
    commit_sleep 0.01
    commit_sleep 0.4
    run_ok perf compare HEAD~ HEAD --job nap --json
    assert_json .old "$(git rev-parse HEAD~)"
    assert_json '[.changes[].job] | unique' '["nap"]'
    assert_json '.changes[] | select(.metric == "wall") | .verdict' regression
    times_near "$TMPDIR/other.csv" 9000
    run_ok perf compare HEAD "$TMPDIR/other.csv" --job nap --json
    assert_json '.changes[] | select(.metric == "wall") | .verdict' regression
}

@test "a view is given both sides" {
    printf 'size,time_ms\n1,1\n2,2\n4,4\n8,8\n' >before.csv
    printf 'size,time_ms\n1,1\n2,4\n4,16\n8,64\n' >after.csv
    run_ok perf compare before.csv after.csv scatter
    assert_equal "$output" perf-before-after-scatter.svg
    assert_contains "$(cat "$output")" before after
    run_ok perf compare before.csv after.csv scatter -o both.svg --json
    assert_json '[.path, .compared]' '["both.svg",1]'
    run_status 2 perf compare before.csv after.csv scater
    assert_stderr scatter
}

@test "a side without a profile is an error that says how to make one" {
    commit_sleep 0
    commit
    run_status 2 perf compare HEAD~ HEAD
    assert_stderr 'perf collect HEAD'
    run_status 2 perf compare WORK HEAD~
    assert_stderr 'perf collect WORK'
}

@test "what cannot be meant is refused" {
    times_near a.csv 1
    run_status 2 perf compare a.csv
    assert_stderr 'two revisions or files'
    run_status 2 perf compare - - <a.csv
    assert_stderr stdin
    run_status 2 perf compare a.csv missing.csv
    assert_stderr missing.csv
    run_status 2 perf compare a.csv a.csv --root main
    assert_stderr '--root is for a view'
    run_status 2 perf compare a.csv a.csv table --format junit
    assert_stderr --input-format
    run_status 2 perf compare a.csv a.csv --job other
    assert_stderr "no job 'other'"
}

@test "a job that only one side has, or has at other sizes, is named and not passed over" {
    local job='{job: $job, collector: "c", outcome: "ok",
        series: [{name: "s", metric: "m", unit: "count", sizes: [$n, $n], values: [1, 1]}]}'
    local profiles="def job(\$job; \$n): $job; {version: 1, profiles: "
    jq -n "$profiles [job(\"same\"; 1), job(\"moved\"; 1), job(\"gone\"; 1)]}" >old.json
    jq -n "$profiles [job(\"same\"; 1), job(\"moved\"; 2), job(\"added\"; 1),
        {job: \"broken\", collector: \"c\", outcome: \"failed\", reason: \"no disk\"}]}" >new.json
    run_ok perf compare old.json new.json
    assert_contains "$output$stderr" "no series with a size in common" "the old side has no profile" \
        "the new side has no profile" "no disk"
}
