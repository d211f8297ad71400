#!/usr/bin/env bats
# Options that are given more than once.

load helpers

setup() {
    common_setup
    write_config <<'END'
x-quick: &quick {command: "true", collectors: {time: {runs: 1, warmup: 0}}}
jobs: {a: *quick, b: *quick, c: *quick}
END
    commit First
}

@test "a repeated --job adds up in every command" {
    local both=(--job a --job c)
    run_ok perf collect "${both[@]}" --json
    assert_json '[.profiles[].job]' '["a","c"]'
    perf collect
    commit Second
    perf collect
    for command in show export; do
        run_ok perf "$command" "${both[@]}" --json
        assert_json '[.profiles[].job]' '["a","c"]'
    done
    run_ok perf log -n 1 "${both[@]}" --json
    assert_json '[.commits[0].results[].job] | unique' '["a","c"]'
    run_ok perf compare HEAD~ HEAD "${both[@]}" --json
    assert_json '[.changes[].job] | unique' '["a","c"]'
    run perf check --stored "${both[@]}" --json
    assert_json '[.changes[].job] | unique' '["a","c"]'
    run --separate-stderr perf check --budget 10ms "${both[@]}" --json
    assert_json '[.changes[].job] | unique' '["a","c"]'
    perf site -o all
    perf site -o some "${both[@]}"
    assert_equal "$(grep -lr '>b<' some || true)" ""
    grep -qr '>a<' some && grep -qr '>c<' some && grep -qr '>b<' all
    run_ok perf accept "${both[@]}" --json
    assert_json '[.acceptances[].job] | sort' '["a","c"]'
    run_ok perf accept --undo "${both[@]}" --json
    assert_json .acceptances '[]'
    run_ok perf rm HEAD "${both[@]}" --json
    assert_json '[.removed[].job] | unique' '["a","c"]'
}

@test "one misspelt --job among several is refused" {
    commit Second
    for command in collect check "bisect HEAD~ HEAD" accept; do
        # shellcheck disable=SC2086 # a command with its words
        run_status 2 perf $command --job a --job missing
        assert_stderr "matches 'missing'"
    done
}

@test "--size and --machine add up" {
    # shellcheck disable=SC2016 # perf's variable
    run_ok perf collect time --size 4 --size 1..2 --dry-run --json -- true '$size'
    assert_json '.tasks[0].sizes' '[1,2,4]'
    for machine in one two three; do PERF_MACHINE=$machine perf collect --job a; done
    run_ok perf rm --machine one --machine three --dry-run --json
    assert_json '[.removed[].machine] | unique' '["one","three"]'
}

@test "of any other option the last value counts" {
    run_ok perf collect time --runs 3 --runs 2 --job first --job last --json -- true
    assert_json '.profiles[0] | [.job, .series[0].count]' '["last",2]'
}
