# The import collector with real benchmark tools.
load helpers

@test "a Google Benchmark program shows up in the log with growth classes" {
    cp "$PROJECT_ROOT/tests/programs/import/steps.cpp" .
    write_config <<'EOF'
build: c++ -o steps steps.cpp -lbenchmark -pthread
jobs:
  micro:
    command: ./steps --benchmark_format=json --benchmark_repetitions=2
    collectors: {import: {runs: 1}}
EOF
    commit
    run_ok perf collect
    run_ok perf log --json
    assert_json '[.commits[0].results[] | select(.metric == "wall")] | sort_by(.name) | map(.class)' \
        '["quadratic","linear"]'
    run_ok perf log
    assert_output BM_scan BM_pairs

    sed -i 's/ --benchmark_format=json//' .perf/config.yml
    run_status 2 perf collect
    assert_stderr "run it with --benchmark_format=json"
}

# hyperfine times for real, so the test asks for a class, and not for which.
@test "a hyperfine scan shows up in the log with a growth class" {
    write_config <<'EOF'
jobs:
  nap:
    command: hyperfine -N --runs 3 -L n 1,2,4,8,16,32,64 --export-json out.json 'sleep {n}e-3'
    collectors: {import: {file: out.json, runs: 1}}
EOF
    commit
    run_ok perf collect
    run_ok perf log --json
    assert_json '[.commits[0].results[] | select(.metric == "wall") | .class | type]' '["string"]'
    run_ok perf show --json
    assert_json '.profiles[0].series[] | select(.metric == "wall") | [.count, .total >= 381e6]' \
        '[21,true]'
}

@test "the events of go test -json are refused with the cure" {
    cat >go.json <<<'{"Time":"2026-01-01T00:00:00Z","Action":"output","Output":"goos: linux\n"}'
    run_status 2 perf show ./go.json
    assert_stderr "go.json has the events of go test -json; run it without -json"
}

@test "data.js brings each suite's past, without the commits that are gone" {
    commit
    commit
    jq -n --arg old "$(git rev-parse HEAD~)" --arg new "$(git rev-parse HEAD)" '
        def run($id; $ns): {commit: {$id}, tool: "cargo",
            benches: [{name: "add", value: $ns, unit: "ns/iter"}]};
        {entries: {sums: [run($old; 10), run("1" * 40; 5), run($new; 100), run($old; 12)]}}' |
        sed '1s/^/window.BENCHMARK_DATA = /' >data.js
    run_ok perf import data.js
    assert_stderr "skipped 1 profile of commits that this repository lacks"
    run_ok perf log --json
    assert_json '[.commits[].results[] | [.job, .name, .median]]' \
        '[["sums","add",100],["sums","add",11]]'
}

@test "the files of valgrind's cachegrind and massif are read" {
    printf '#include <stdlib.h>\nint main(void) { void *p = malloc(123456); free(p); }' >a.c
    cc -g -O0 -w a.c
    valgrind -q --tool=massif --massif-out-file=heap ./a.out
    valgrind -q --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts ./a.out
    run_ok perf show ./heap --json
    assert_json '.profiles[0] | [.series[0].total, .functions[0].name]' '[123456,"main"]'
    run_ok perf show ./counts --json
    assert_json '.profiles[0].series[0].total' "$(sed -n 's/^summary: //p' counts)"
}
