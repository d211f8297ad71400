# A benchmark keeps its history, whatever else comes into its file.
load helpers

# google NAME=NS...: Google Benchmark's JSON, with three repetitions of each.
google() {
    jq -n '{context: {num_cpus: 2}, benchmarks: [$ARGS.positional[] | split("=") |
        {name: .[0], real_time: ((.[1] | tonumber) * (0.99, 1, 1.01))}]}' --args "$@"
}

# go_bench PACKAGE NS PROCESSORS
go_bench() {
    printf 'pkg: %s\n' "$1"
    printf "BenchmarkRead-$3 100 %s ns/op\n" "$2" "$2.1" "$2.2"
}

# released NAME SIZES VALUES...: a profile as version 0.1.0 stored it.
released() {
    jq -n '{version: 1, profiles: [{job: "b", collector: "import", outcome: "ok", series: [
        $ARGS.positional | range(0; length; 3) as $i | .[$i:$i + 3] |
        {name: .[0], metric: "wall", unit: "ns", sizes: (.[1] | fromjson), values: (.[2] | fromjson)}
        ]}]}' --args "$@"
}

import_next() {
    commit
    perf import - --job b >/dev/null
}

assert_worse() {
    run_status 1 perf check --json
    assert_json '[.changes[] | select(.verdict == "regression") | .name] | unique' "$1"
    run_ok perf log --json
    assert_json '[.commits[0].results[] | select(.ratio > 5) | .name] | unique' "$1"
}

@test "another argument, or a namesake without a size, hides no regression" {
    google Mix/8/1=10 Mix/64/1=80 Sort/8=10 | import_next
    google Mix/8/1=100 Mix/64/1=800 Mix/64/2=5 Mix/64/4=5 Sort=7 Sort/8=100 | import_next
    assert_worse '["Mix/$size/1","Sort/$size"]'
}

@test "a Go benchmark goes on from its released name, past a namesake and other processors" {
    released io.BenchmarkRead null '[10, 10.1, 10.2]' | import_next
    go_bench a/io 100 4 | import_next
    assert_worse '["a/io.BenchmarkRead-4"]'
    go_bench a/io 1000 8 | import_next
    assert_worse '["a/io.BenchmarkRead-8"]'
    { go_bench b/io 90000 8 && go_bench a/io 10000 8; } | import_next
    assert_worse '["a/io.BenchmarkRead-8"]'
}

@test "series that were stored with another number as their size are regrouped" {
    released 'Mix/8/$size' '[1, 1, 1, 2, 4]' '[10, 10, 10, 20, 40]' \
        'Mix/64/$size' '[1, 1, 1, 2, 4]' '[80, 80, 80, 160, 320]' | import_next
    google Mix/8/1=100 Mix/64/1=800 Mix/8/2=20 Mix/64/2=160 | import_next
    assert_worse '["Mix/$size/1"]'
}

@test "a benchmark that reports an error is kept as a failed case" {
    google Read=10 | jq '.benchmarks += [{name: "Verify", error_occurred: true}]' | import_next
    run_ok perf export --format json
    assert_json '.profiles[0] | [.outcome, .failed_cases]' '["ok",["Verify"]]'
}

@test "a released series goes on when its namesake without a size goes" {
    released Sort null '[500, 501, 502]' 'Sort/$size' '[8, 8, 8]' '[10, 10, 10]' | import_next
    google Sort/8=100 | import_next
    assert_worse '["Sort"]'
    run_ok perf site -o "$TMPDIR/site"
}

@test "a released pytest series is regrouped, but not by what may be its threads" {
    released 'test_mix[100-$size]' '[1, 1, 1, 2]' '[10, 10, 10, 20]' \
        'test_run[$size-8]' '[2, 2, 2]' '[10, 10, 10]' | import_next
    jq -n '{machine_info: {}, benchmarks: [
        {name: "test_mix[100-1]", params: {width: 100, depth: 1}},
        {name: "test_run[2-8]", params: {depth: 2, threads: 8}} |
        .fullname = "a.py::" + .name | .stats.data = [1e-7, 1.01e-7, 1.02e-7]]}' | import_next
    assert_worse '["a.py::test_mix[$size-1]","a.py::test_run[$size-8]"]'
}

@test "a benchmark that failed under the released version too is no new failure" {
    google Read=10 | jq '.benchmarks += [{name: "Verify", error_occurred: true}]' >run.json
    perf export run.json | jq 'del(.profiles[0].failed_cases)' | import_next
    import_next <run.json
    run_ok perf check --json
    assert_json '[.jobs, any(.warnings[]; test("on both sides"))]' '[[],true]'
}

@test "--job joins a labelled Perun profile to the history that had no label" {
    local label
    for label in null '"hot"'; do
        jq -n --argjson name "$label" '{collector_info: {name: "time"},
            header: {type: "time", cmd: "app -r", "label": $name, units: {time: "s"}},
            resources: [{uid: "real", amount: ((1, 1.01, 1.02) * if $name then 10 else 1 end)}]}' |
            import_next
    done
    run_status 1 perf check --stored --json
    assert_json '[.changes[].name]' '["app[args=-r]"]'
}
