#!/usr/bin/env bats
# The simulate postprocessor, the timeline view, and a schedule as a Chrome trace.

load helpers

# write_fan FILE COUNT NS [NAME]: 1000 ns of main, COUNT tasks of NS each, and 1000 ns more.
write_fan() {
    jq -nc --argjson count "$2" --arg ns "$3" --arg name "${4:-leaf}" '{version: 1, profiles: [{
        job: "fan", collector: "parallel", outcome: "ok",
        series: [{name: "fan", metric: "work", unit: "ns", values: [2000 + $count * ($ns | tonumber)]}],
        task_graph: {root: 0,
            sites: [{function: "main", file: "fan.c", line: 9}, {function: $name, file: "fan.c", line: 3}],
            vertices: ["segment 0 1000",
                (range($count) | "fork 0 1", "segment 1 \($ns)", "read 1 0 10 8", "end 1"),
                "wait 0", "segment 0 1000", "end 0"]}}]}' >"$1"
}

setup() {
    common_setup
    write_fan fan.json 4 2000
}

RUNS='[.profiles[0].parallel.simulated[] | [.processors, .time]]'

@test "simulate gives time, speed-up and utilisation, and the summary plots them" {
    run_ok perf postprocess fan.json simulate --processors 64,1,2,4,2 --json
    assert_json "$RUNS" '[[1,10000],[2,6000],[4,4000],[64,4000]]'
    assert_json '.profiles[0].parallel.simulated[2] | [.speedup, .utilisation]' '[2.5,0.625]'
    run_ok perf postprocess fan.json simulate --processors 1,4
    assert_matches "$output" ' 4 +4.00 µs +62.5% +2.50  █+[^█·]*·+'
    run_ok perf postprocess fan.json simulate --processors 1,4 --spawn-cost 0.1us --byte-cost 0.5 --json
    assert_json "$RUNS" '[[1,10560],[4,4440]]'
}

@test "simulate says what is wrong with its options or the profile" {
    run_status 2 perf postprocess fan.json simulate --processors 2,0
    assert_stderr "processors" "from 1 to 65536, not '0'"
    run_status 2 perf postprocess fan.json simulate --byte-cost=-1ns
    assert_stderr "byte-cost" "from 0 to 1s"
    printf 'size,time_ns\n1,2\n2,3\n' >plain.csv
    run_status 2 perf postprocess plain.csv simulate
    assert_stderr "needs a task graph" "'parallel'"
}

@test "a simulation is stored, exported and read back" {
    commit
    perf import fan.json --rev HEAD
    perf postprocess simulate --processors 2,3 --spawn-cost 100
    run_ok perf show --json
    assert_json "$RUNS" '[[2,6300],[3,6200]]'
    perf export -o out.json
    jsonschema -i out.json "$PROJECT_ROOT/docs/profiles.schema.json"
    run_ok perf show out.json --json
    assert_json "$RUNS" '[[2,6300],[3,6200]]'
    run_ok perf show timeline -o -
    assert_output "on 3 processors: 6.20 µs" "a spawn costs 100 ns"
    run_ok perf show timeline --spawn-cost 0 -o -
    assert_output "on 3 processors: 6.00 µs" "2 processors: speed-up 1.67"
    jq -c '.profiles[0].simulation.simulated[1].processors = 2' out.json >bad.json
    run_status 2 perf show bad.json
    assert_stderr "bad.json:1" "simulated run 2"
}

@test "a configured simulate passes over the profiles that have no graph" {
    cat >one.c <<'EOF'
#include <perf_parallel.h>
struct Block { int unused; };
parallel(Task, Block) {}
int main(void) { struct Block block = {0}; PCall(Task, &block); Wait(); return 0; }
EOF
    write_config <<'EOF'
build: cc one.c -o one
jobs:
  one:
    command: ./one
    collectors: {time: {runs: 1}, parallel: {runs: 1}}
    postprocessors: [{simulate: {processors: [1, 2]}}]
EOF
    commit
    run_ok perf collect
    refute_contains "$stderr" simulate
    run_ok perf show --json
    assert_json '[.profiles[] | [.collector, .parallel.simulated[]?.processors]] | sort' '[["parallel",1,2],["time"]]'
}

@test "the timeline draws each segment of a small schedule, with no postprocessing" {
    write_fan fan.json 4 2000 '<b>&"'
    sed -i 's/"segment 1 2000","read 1 0 10 8"/"segment 1 500","read 1 0 10 8","segment 1 1500"/' fan.json
    perf show fan.json timeline --processors 2 -o out.svg
    xmllint --noout out.svg
    run_ok grep -o '<title>[^<]* on processor [^<]*' out.svg
    # The three of the critical path are in its own lane too.
    assert_equal "${#lines[@]} $(grep -c 'critical path' <<<"$output")" "9 6"
    assert_output '&lt;b&gt;&amp;' " at fan.c:3: 2.00 µs from 3.00 µs" "main at fan.c:9: 1.00 µs from 5.00 µs"
    assert_contains "$(<out.svg)" "Work 10.0 µs, span 4.00 µs, parallelism 2.5" "64 processors: speed-up 2.50"
    perf show fan.json timeline --processors 2 -o - | cmp - out.svg
}

@test "a large schedule is summed up in the timeline and in the trace" {
    write_fan big.json 102400 10
    perf show big.json timeline --processors 1024 -o out.svg
    assert_contains "$(<out.svg)" "on 1024 processors: 3.00 µs" "A lane is 16 processors" \
        "processors 16 to 31, 1.12 µs to 1.31 µs: 100% busy; 100% leaf"
    (($(stat -c %s out.svg) < 300000))
    run_ok perf export big.json --format chrome
    assert_json '[.traceEvents[] | select(.ph == "X")] | [length < 50000, (map(.args.segments // 1) | add)]' '[true,102402]'
}

@test "the Chrome trace is the simulated schedule" {
    commit
    perf import fan.json --rev HEAD
    perf postprocess simulate --processors 1,2
    run_ok perf export --format chrome
    assert_json '[.traceEvents[] | select(.ph == "M").args.name]' '["fan (simulated on 2 processors)","processor 0","processor 1"]'
    assert_json '[.traceEvents[] | select(.ph == "X") | [.ts, .dur, .name, .args.line]] | sort' \
        '[[0,1,"main",9],[1,2,"leaf",3],[1,2,"leaf",3],[3,2,"leaf",3],[3,2,"leaf",3],[5,1,"main",9]]'
    assert_json '[.traceEvents[] | select(.args.critical).dur] | add' 4
}
