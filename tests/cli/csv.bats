load helpers

setup() {
    common_setup
    mkdir "$BATS_TEST_TMPDIR/plain" && cd "$BATS_TEST_TMPDIR/plain" || return
    echo size,time_ms >data.csv
    for n in 10 20 40 80 160 320 640; do
        echo "$n,$((n * n))" >>data.csv
    done
}

@test "postprocess fits a file without a repository, and stores nothing" {
    run_ok perf postprocess data.csv regression --json
    assert_json '.profiles[0] | .job == "data" and .collector == "import" and .commit == null
        and .machine == null and .series[0].class == "quadratic" and .series[0].min == 1e8'
    assert_equal "$(ls -A)" data.csv
}

@test "show fits stdin unless --raw" {
    run_ok perf show - --json < <(sed 's/$/\r/' data.csv | iconv -t UTF-16)
    assert_json '.profiles[0].series[0].class == "quadratic"'
    run_ok perf show - --raw --json <data.csv
    assert_json '.profiles[0].series[0] | .class == null and .count == 7'
}

@test "a picture is named after the file" {
    run_ok perf show "$PWD/data.csv" scatter
    assert_equal "$output" perf-data-scatter.svg
    assert_contains "$(<"$output")" "<svg"
}

@test "options say what the content does not" {
    printf '1;10;1.500\n2;20;2.500\n' >bare.txt
    run_ok perf show bare.txt --columns skip,size,time_ns --decimal comma --format csv --json
    assert_json '.profiles[0].series[0] | .total == 4000 and .unit == "ns"'
    run_status 2 perf show bare.txt --format cvs
    assert_contains "$stderr" "did you mean 'csv'"
}

@test "missing values are reported once" {
    echo 1280,NA >>data.csv
    run perf show data.csv
    assert_equal "$(grep -c 'data.csv:9: skipped 1 missing value' <<<"$output")" 1
}

@test "files and revisions are told apart" {
    run_status 2 perf show missing.csv
    assert_contains "$stderr" "cannot read missing.csv"
    new_repo .
    commit
    git tag data.csv
    run_status 2 perf show data.csv
    assert_contains "$stderr" "both a file and a revision" ./data.csv
    run_ok perf postprocess ./data.csv regression
    assert_equal "$(git status --porcelain --ignored)" ""
}
