load helpers

setup() {
    common_setup
    write_config <<'END'
jobs:
  nothing:
    command: true $size
    matrix: {size: [1, 2, 4, 8, 16, 32]}
    collectors: {time: {runs: 2, warmup: 0}}
END
    commit First
}

@test "show names the command that makes a missing profile" {
    run perf show
    assert_output "perf collect"
}

@test "show summarises and draws, and postprocess fits again" {
    run_ok perf collect
    run_ok perf show
    assert_output nothing wall
    run_ok perf show -o - HEAD scatter
    assert_output "<svg" nothing
    run_ok perf postprocess regression --json
    assert_json '.profiles[0].series[0] | .count == 12 and .models != []'
}
