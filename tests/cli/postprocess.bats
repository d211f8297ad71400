load helpers

WALL='.profiles[0].series[] | select(.metric == "wall")'

# configure CHAIN: a job with twelve samples of each metric.
configure() {
    write_config <<EOF
jobs:
  nothing:
    command: "true \$size"
    matrix: {size: [1, 2, 4, 8]}
    collectors: {time: {runs: 3, warmup: 0}}
    postprocessors: $1
EOF
}

measure() {
    configure "$1"
    commit
    run_ok perf collect
}

@test "postprocessors chain in the config, and --raw reaches the samples as collected" {
    measure '[{filter: {min-size: 2}}, smooth, bin, {normalize: {per-element: true}}, regression]'
    run_ok perf show --json
    assert_json "$WALL | [.count, .unit, .models != []]" '[3,"ns/element",true]'
    run_ok perf show --raw --json
    assert_json "$WALL | [.count, .unit]" '[12,"ns"]'
}

@test "log reads old commits through today's chain" {
    measure '[regression]'
    run_ok perf log --json
    assert_json '.commits[0].results[0].unit' ns
    measure '[{filter: {metric: wall}}, {bin: {statistic: count, buckets: 2}}]'
    run_ok perf log --json
    assert_json '[.commits[].results[] | [.unit, .median]]' '[["count",6],["count",6]]'
}

@test "trials build on each other, and log ignores them" {
    measure '[regression]'
    run_ok perf log --json
    before=$output
    run_ok perf postprocess filter --max-size 2
    run_ok perf postprocess normalize
    run_ok perf show --json
    assert_json "$WALL | [.count, .unit]" '[6,"of range"]'
    run_ok perf log --json
    assert_equal "$output" "$before"
    run_ok perf postprocess --raw bin --json
    assert_json "$WALL | [.count, .unit]" '[4,"ns"]'
}

@test "filtering everything away says what there is" {
    measure '[regression]'
    run_status 2 perf postprocess filter --name other
    assert_stderr 'names: nothing' wall 'sizes: 1 to 8'
}

@test "a file is filtered in its own units" {
    printf '%s\n' size,time_ms 1,1 2,2 3,3 >data.csv
    run_ok perf postprocess data.csv filter --min 2ms --json
    assert_json '.profiles[0].series[0] | [.count, .min]' '[2,2000000]'
}
